"""A set-up's policy as the engine's tables: lanes, and what each may do in each capacity state."""

from dataclasses import dataclass

import numpy as np

from planning.whatif.calc.engine import records
from planning.whatif.calc.engine.records import CLOSED, LANE, NONE, OPEN, SPARE, Records
from planning.whatif.calc.setup import STATES, Service, Setup

GATES = {"serve": OPEN, "fallback": OPEN, "spare": SPARE, "hold": CLOSED}


@dataclass(frozen=True)
class Lanes:
    """The first lanes are the services' own, in their order."""

    table: Records
    gates: Records
    diverts: Records
    cache: int  # the lane of requests that the response cache answers
    smaller: Records  # for each service, its lane on the smaller model


def lanes_of(setup: Setup) -> Lanes:
    ranks = _ranks(setup)
    rows: list[dict[str, float]] = []
    gates: list[list[int]] = []

    def add(gate: int = OPEN, **fields: float) -> int:
        rows.append({"max_queue": np.inf, "max_input": 2**31 - 1, "overflow": NONE, "group": NONE} | fields)
        gates.append([gate] * len(STATES))
        return len(rows) - 1

    def add_for(number: int, service: Service, gate: int = OPEN, **fields: float) -> int:
        own = {"workload": number, "rank": ranks[number], "group": service.group}
        return add(gate, **own | {"is_background": service.is_background} | fields)

    def overflow(number: int, service: Service) -> int:
        match service.fallback.kind:
            case "queue":
                return add_for(number, service, SPARE, rank=-1, is_background=True)
            case "shorten":
                return add_for(number, service, max_input=service.fallback.max_input)
            case "annex":
                return add_for(number, service, group=service.fallback.group, rank=0)
            case "api":
                return add(outcome=records.SENT_TO_API)
        return shed

    for number, service in enumerate(setup.services):
        add_for(number, service, max_queue=np.inf if service.max_queue is None else service.max_queue)
        gates[number] = [GATES[setup.rule(service, state)] for state in STATES]
    shed, cache = add(outcome=records.SHED), add(outcome=records.FROM_CACHE)
    smaller = np.arange(len(setup.services))
    for number, service in enumerate(setup.services):
        rows[number]["overflow"] = overflow(number, service)
        if setup.smaller_share and service.group == 0:
            smaller[number] = add_for(number, service, group=setup.smaller_group, overflow=rows[number]["overflow"])

    table = _table(rows)
    return Lanes(table, np.array(gates, np.int8).T.copy(), _diverts(setup, table), cache, smaller)


def _table(rows: list[dict[str, float]]) -> Records:
    table = np.zeros(len(rows), LANE)
    groups = [row["group"] for row in rows]
    for lane, row in zip(table, rows, strict=True):
        for name, value in row.items():
            lane[name] = value
        lane["turns"], lane["turn"] = groups.index(row["group"]), NONE
    return table


def _diverts(setup: Setup, table: Records) -> Records:
    diverts = np.tile(np.arange(len(table), dtype=np.int32), (len(STATES), 1))
    for row, state in enumerate(STATES):
        for number, service in enumerate(setup.services):
            if setup.rule(service, state) == "fallback":
                diverts[row, number] = table[number]["overflow"]
    return diverts


def _ranks(setup: Setup) -> list[int]:
    """From 0 up. Background work that yields comes below all the rest, whatever its priority."""
    if setup.policy in ("shared", "separate"):
        return [0] * len(setup.services)
    yields = setup.policy in ("backfill", "states")
    keys = [(not (yields and service.is_background), service.priority) for service in setup.own]
    order = sorted(set(keys))
    return [order.index(key) for key in keys] + [0] * (len(setup.services) - len(keys))
