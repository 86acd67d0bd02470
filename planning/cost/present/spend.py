"""Spend, and the price of targets, as sections."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from decimal import Decimal

from capacity.display.blocks import Block, Cell, Chart, Figure, Section, Series, Table, table
from capacity.display.units import day, money, share
from planning.cost.calc.allocation import UnitCost
from planning.cost.present.tables import ledger_table
from planning.cost.spend import Spend
from planning.cost.target_prices import TargetPrices

PARTS = {
    "in_target": "Served in target",
    "failed_or_late": "Failed or late",
    "unjudged": "Served, outcome unknown",
    "headroom": "Headroom",
    "reserve": "Failure reserve",
    "waste": "Waste",
    "unsplit": "Not split",
}
HEADLINES = {
    "in_target": "work done on time",
    "headroom": "kept for peaks and latency",
    "reserve": "kept for failures",
    "waste": "more than was needed",
}


def spend_section(spend: Spend, title: str = "") -> Section:
    days = f"From {day(spend.from_)} to {day(spend.to - timedelta(days=1))}"
    if spend.total is None:
        return Section(
            title, "No pool has a cost yet. Give one an offer, or import an invoice.", warnings=spend.warnings
        )
    whole, parts, currency = spend.total, asdict(spend.split), spend.currency
    answer = f"{days} the fleet cost {money(whole, currency)}"
    figures = [Figure("Total", money(whole, currency))]
    if whole > 0 and parts["unsplit"] < whole:
        spare = [money(parts[name], currency) for name in ("headroom", "reserve", "waste")]
        answer += ", of which {} bought headroom, {} the failure reserve, and {} was waste".format(*spare)
        figures += [
            Figure(PARTS[name], money(parts[name], currency), f"{share(float(parts[name] / whole))}: {note}")
            for name, note in HEADLINES.items()
            if parts[name] or name != "in_target"
        ]
    shown = [name for name in PARTS if parts[name]]
    blocks: list[Block] = [_chart(spend, shown), _pools_table(spend, shown)] if shown else []
    for label, costs in (("Class", spend.classes), ("Owner", spend.owners), ("Tenant", spend.tenants)):
        blocks += [_unit_table(label, costs, spend.unallocated, currency)] if costs else []
    return Section(title, f"{answer}.", "", figures, blocks, spend.warnings, spend.assumptions)


def _chart(spend: Spend, parts: Sequence[str]) -> Chart:
    pools = [pool for pool in spend.pools if pool.total is not None]
    names = [pool.name for pool in pools]
    series = [
        Series(PARTS[part], names, [float(getattr(pool.split, part)) for pool in pools], "bars") for part in parts
    ]
    return Chart("What the money bought", series, "pool", spend.currency, "category", stacked=True)


def _pools_table(spend: Spend, parts: Sequence[str]) -> Table:
    rows = [
        [p.name, p.basis, *(None if p.total is None else getattr(p.split, part) for part in parts), p.total]
        for p in spend.pools
    ]
    rows.append(["All pools", "", *(getattr(spend.split, part) for part in parts), spend.total])
    columns = ["Pool", "Basis", *((PARTS[part], "money") for part in parts), ("Total", "money")]
    return ledger_table("Spend by pool", columns, rows, spend.currency)


def _unit_table(label: str, costs: Sequence[UnitCost], unallocated: Decimal, currency: str) -> Table:
    columns = [label, ("Cost", "money"), ("Service units", "compact"), ("Per service unit", "money")]
    columns += [("Per million input tokens", "money"), ("Per million output tokens", "money")]
    rows = [
        [c.name, c.cost, c.service_units, c.per_service_unit, c.per_million_input, c.per_million_output] for c in costs
    ]
    note = "A service unit is a request, or another unit of work, that met its targets."
    note += f" A further {money(unallocated, currency)} went on pools that no class uses." if unallocated else ""
    return table(f"Unit cost by {label.lower()}", columns, rows, note=note, currency=currency)


def target_prices_section(prices: TargetPrices) -> Section:
    rows, changes = [], {0.5: Decimal(), 2: Decimal()}
    for pool in prices.pools:
        now = next(step.monthly_cost for step in pool.steps if step.factor == 1)
        for step in pool.steps:
            change = None if now is None or step.monthly_cost is None else step.monthly_cost - now
            if step.factor in changes:
                changes[step.factor] += change or 0
            targets = Cell(", ".join(step.targets), note="today's" if step.factor == 1 else step.reason or "")
            rows.append([pool.name, targets, step.replica_rate, step.nodes, step.monthly_cost, change])
    columns = ["Pool", "Latency targets", ("One replica holds", "rate"), ("Machines", "count")]
    columns += [("A month", "money"), ("Against today's", "money")]
    tighter, looser = (money(abs(amount), prices.currency) for amount in changes.values())
    unmet = any(step.monthly_cost is None for pool in prices.pools for step in pool.steps if step.factor == 0.5)
    answer = f"Halving the latency limits would add {tighter} a month{' where it can be done' if unmet else ''}"
    if all(row[4] is None for row in rows):
        return Section(
            answer="Pricing the targets needs a pool with an offer, demand, a load test and a latency target."
        )
    return Section(
        "",
        f"{answer}, and doubling them would save {looser}.",
        blocks=[table("Tighter and looser targets", columns, rows, currency=prices.currency)],
        method=[
            "Each pool is sized afresh for the peaks of the last 28 days, in whole machines, with its reserve.",
            "A measured replica rate moves only from one tested load to the next, so small changes may show nothing.",
        ],
    )
