"""A comparison as a section."""

import numpy as np

from capacity.display.blocks import Block, Cell, Chart, Rule, Section, Series, table
from capacity.display.units import money, rate
from planning.cost.compare import Comparison, Option


def cheapest(comparison: Comparison) -> Option | None:
    costed = [option for option in comparison.options if option.monthly_cost is not None]
    return min(costed, key=lambda option: option.monthly_cost or 0, default=None)


def comparison_answer(comparison: Comparison) -> str:
    best = cheapest(comparison)
    if best is None or best.monthly_cost is None or comparison.rate is None:
        return f"No way of serving {comparison.class_} can be priced yet."
    caveat = "" if best.verified else ", though its latency is unverified"
    cost = money(best.monthly_cost, comparison.currency)
    return f"At {rate(comparison.rate)}, {comparison.class_} is cheapest on {best.offer}: {cost} a month{caveat}."


def comparison_section(comparison: Comparison, title: str = "") -> Section:
    rows = [
        [Cell(o.offer, note=o.profile or ""), o.kind.upper(), _verdict(o), o.replica_rate, o.nodes, o.monthly_cost]
        for o in sorted(comparison.options, key=lambda option: (option.monthly_cost is None, option.monthly_cost))
    ]
    columns = ["Offer", "Kind", "Targets", ("One replica holds", "rate"), ("Machines", "count"), ("A month", "money")]
    crossings = [[b.rate, b.below, b.above] for b in comparison.breakevens]
    blocks: list[Block] = [
        table("Options", columns, rows, currency=comparison.currency),
        *filter(None, [_chart(comparison)]),
        table(
            "Breakevens",
            [("Mean rate", "rate"), "Cheaper below", "Cheaper above"],
            crossings,
            empty="No two options change places.",
        ),
    ]
    reasons = dict.fromkeys(option.reason for option in comparison.options if option.reason and not option.feasible)
    return Section(
        title,
        comparison_answer(comparison),
        blocks=blocks,
        warnings=[*comparison.warnings, *reasons],
        method=comparison.assumptions,
    )


def _verdict(option: Option) -> Cell:
    if option.feasible:
        return Cell("holds", tone="good") if option.verified else Cell("unverified", tone="warn")
    return Cell("unknown", tone="quiet") if option.feasible is None else Cell("infeasible", tone="bad")


def _chart(comparison: Comparison) -> Chart | None:
    if not comparison.rate:
        return None
    near = [crossing.rate for crossing in comparison.breakevens if crossing.rate < 20 * comparison.rate]
    rates = np.linspace(0, 1.5 * max([comparison.rate, *near]), 201)[1:].tolist()
    series = [
        Series(
            option.offer,
            rates,
            [float(option.curve.cost(at)) for at in rates],
            "line" if option.kind == "api" else "step",
        )
        for option in comparison.options
        if option.curve
    ]
    labels = "mean requests a second", f"{comparison.currency} a month"
    return (
        Chart("Cost against demand", series, *labels, "linear", rules=[Rule("today", x=comparison.rate)])
        if series
        else None
    )
