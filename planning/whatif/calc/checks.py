"""Policies that cannot work, each refused with its reason before anything is simulated."""

from collections.abc import Iterator

from capacity.display.units import listed, plural
from capacity.errors import InputError
from planning.whatif.calc.setup import MAX_REPLICAS, STATES, Service, Setup, TenantLimits


def check(setup: Setup, replicas: int | None) -> None:
    if problem := next(problems(setup, replicas), None):
        raise InputError(problem)


def problems(setup: Setup, replicas: int | None) -> Iterator[str]:
    if replicas is not None:
        yield from _room(setup, replicas)
    backgrounds = {service.is_background for service in setup.own}
    if setup.policy == "backfill" and len(backgrounds) < 2:
        yield (
            "Backfill needs a background class and one that it yields to. Make a class a batch class, "
            "or give it the lowest priority."
        )
    if setup.policy == "separate" and setup.burst:
        yield "Separate pools cannot share burst replicas. Reserve replicas in a shared pool instead."
    for signal, threshold in setup.peak.items():
        if setup.policy == "states" and threshold < setup.elevated.get(signal, 0):
            yield f"Peak would begin before elevated: its {signal} is {threshold:g}, under {setup.elevated[signal]:g}."
    for service in setup.own:
        yield from _class_problems(setup, service)


def _room(setup: Setup, replicas: int) -> Iterator[str]:
    reserved, others = sum(s.reserved for s in setup.own), [s.name for s in setup.own if not s.reserved]
    has = f"the pool has {plural(replicas, 'replica')}"
    if replicas > MAX_REPLICAS:
        yield f"At most {MAX_REPLICAS:,} replicas are simulated, and {has}. Try fewer, with the traffic scaled down."
    if reserved > replicas:
        yield f"{reserved} replicas are reserved, but {has}."
    if setup.policy == "separate" and reserved + len(others) > replicas:
        yield f"Separate pools need at least {reserved + len(others)} replicas here, but {has}."
    if setup.policy == "separate" and not others and reserved < replicas:
        yield f"The separate pools add up to {reserved} replicas, but {has}."
    if others and reserved == replicas:
        yield f"Every replica is reserved, which leaves none for {listed(others)}."


def _class_problems(setup: Setup, service: Service) -> Iterator[str]:
    if service.rules and setup.policy != "states":
        yield f"{service.name} has a rule for a capacity state, which needs the policy 'states'."
    for state in ("normal", "recovery"):
        if setup.rule(service, state) == "hold":
            yield f"{service.name} cannot be held in the {state} state: its backlog would never be served."
    is_limited = (
        service.max_queue is not None or service.max_wait_s is not None or setup.tenant_limits != TenantLimits()
    )
    if (
        service.fallback.kind != "shed"
        and not is_limited
        and "fallback" not in (setup.rule(service, s) for s in STATES)
    ):
        yield (
            f"{service.name}'s fallback would never be used. Give the class a longest queue or a longest wait, "
            "limit its tenants, or have a capacity state use the fallback."
        )
