"""The plan as sections."""

from collections.abc import Mapping
from datetime import date

from capacity.display.blocks import Block, Cell, Chart, Figure, Rule, Section, Series, Table, Tone, table
from capacity.display.units import count, long_day, plural, show
from planning.forecast.calc.results import Plan, PoolPlan
from planning.performance.rates import FAILURE_MODES

SOON_DAYS = 45  # an order this near cannot wait for the next review


def pool_answer(pool: PoolPlan, as_of: date) -> tuple[str, Tone]:
    passes, size = pool.high.passes_firm_on, plural(pool.replicas, "replica")
    if not pool.is_sized:
        return f"{pool.name} cannot be planned yet. {pool.warnings[0]}", "quiet"
    if passes is None:
        return (
            f"{pool.name} fits its {size} through {show(pool.high.months[-1].month, 'month')}, even in the high case.",
            "good",
        )
    if pool.order_by is None:
        return f"{pool.name} fits its {size} for the next three months. Its history is too short to say more.", "quiet"
    when = "now" if passes <= as_of else f"on {long_day(passes)}"
    outgrows = f"{pool.name} outgrows its {size} {when} in the high case."
    if pool.order_by < as_of:
        return f"{outgrows} The order is {plural((as_of - pool.order_by).days, 'day')} late.", "bad"
    return f"{outgrows} Order by {long_day(pool.order_by)}.", "warn" if (
        pool.order_by - as_of
    ).days <= SOON_DAYS else ""


def most_urgent(plan: Plan) -> PoolPlan | None:
    return min(plan.pools, key=lambda pool: (pool.order_by or date.max, pool.is_sized), default=None)


def plan_answer(plan: Plan) -> tuple[str, Tone]:
    if (pool := most_urgent(plan)) is None:
        return "There is no pool to plan yet.", "quiet"
    if len(plan.pools) > 1 and all(each.is_sized and each.high.passes_firm_on is None for each in plan.pools):
        return f"Every pool fits through {show(pool.high.months[-1].month, 'month')}, even in the high case.", "good"
    return pool_answer(pool, plan.as_of)


def pools_table(plan: Plan, urls: Mapping[str, str]) -> Table:
    rows = [
        [
            *(
                Cell(pool.name, url=urls.get(pool.name, "")),
                pool.replicas,
                Cell(pool.replica_rate, note=pool.basis or ""),
            ),
            *(pool.firm_rate, pool.normal.months[0].peak_rate, pool.normal.passes_firm_on, pool.high.passes_firm_on),
            Cell(pool.order_by, tone=pool_answer(pool, plan.as_of)[1] if pool.order_by else ""),
        ]
        for pool in plan.pools
    ]
    columns = [
        "Pool",
        ("Replicas", "count"),
        ("Each holds", "rate"),
        ("Firm rate", "rate"),
        ("Peak this month", "rate"),
    ]
    dates = [("Full, normal case", "date"), ("Full, high case", "date"), ("Order by", "date")]
    note = "The firm rate is what a pool holds with its reserve set aside. A pool is full when demand passes it."
    return table("Pools", [*columns, *dates], rows, empty="No pools yet.", note=note)


def plan_section(plan: Plan, urls: Mapping[str, str], title: str = "") -> Section:
    rows = [
        [
            normal.month,
            offer.offer,
            offer.nodes,
            normal.nodes_needed,
            high.nodes_needed,
            normal.monthly_cost,
            high.monthly_cost,
        ]
        for offer in plan.fleet
        for normal, high in zip(offer.normal.months, offer.high.months, strict=True)
    ]
    columns = [
        ("Machines now", "count"),
        ("Needed, normal", "count"),
        ("Needed, high", "count"),
        ("Cost, normal", "money"),
        ("Cost, high", "money"),
    ]
    blocks: list[Block] = [pools_table(plan, urls)]
    if rows:
        blocks.append(
            table(
                "Machines and monthly cost",
                [("Month", "month"), "Offer", *columns],
                sorted(rows, key=lambda row: str(row[0])),
                currency=plan.currency,
            )
        )
    return Section(title, *plan_answer(plan), blocks=blocks, warnings=plan.warnings)


def pool_chart(pool: PoolPlan) -> Chart:
    weekly = pool.weekly
    coming = [week.isoformat() for week in weekly.coming]
    series = [
        Series("Actual", [week.isoformat() for week in weekly.past], weekly.actual, colour=7),
        Series("Low to high", coming, [*weekly.high], "band", 0, [*weekly.low]),
        Series("Normal case", coming, [*weekly.normal], colour=0),
        Series("High case", coming, [*weekly.high], "dashed", 1),
    ]
    rules = [Rule("limit", y=pool.limit_rate, tone="bad")] if pool.limit_rate else []
    rules += [Rule("firm rate", y=pool.firm_rate, tone="warn")] if pool.firm_rate and pool.reserve else []
    rules += [Rule("order by", x=pool.order_by.isoformat())] if pool.order_by else []
    return Chart(
        f"{pool.name}: weekly peak demand", [s for s in series if s.x], y_label="requests a second", rules=rules
    )


def pool_section(pool: PoolPlan, as_of: date, title: str = "") -> Section:
    figures = [
        Figure("Replicas", count(pool.replicas), f"{count(pool.reserve)} in reserve"),
        Figure(
            "One replica holds", f"{'≥ ' * pool.at_least}{show(pool.replica_rate, 'rate')}", pool.basis or "unknown"
        ),
        Figure("Firm rate", show(pool.firm_rate, "rate"), "with the reserve set aside"),
        Figure("Order by", show(pool.order_by, "date"), f"{plural(pool.lead_days, 'day')} of lead time"),
    ]
    failure = table(
        "Failure case",
        ["Fleet", ("Targets fail above", "rate"), ("Reached, normal case", "date"), ("Reached, high case", "date")],
        [
            ["With the reserve gone", pool.firm_rate, pool.normal.passes_firm_on, pool.high.passes_firm_on],
            ["Whole", pool.limit_rate, pool.normal.fails_on, pool.high.fails_on],
        ],
        note=f"What goes first: {FAILURE_MODES[pool.limited_by]}." if pool.limited_by else "",
    )
    months = table(
        "Replicas needed, reserve included",
        [
            ("Month", "month"),
            ("Peak, normal", "rate"),
            ("Peak, high", "rate"),
            ("Normal case", "count"),
            ("High case", "count"),
        ],
        [
            [normal.month, normal.peak_rate, high.peak_rate, normal.replicas_needed, high.replicas_needed]
            for normal, high in zip(pool.normal.months, pool.high.months, strict=True)
        ],
    )
    chart = pool_chart(pool)
    blocks: list[Block] = [chart] if chart.series else []
    method = [
        "The normal case is the median forecast of the busiest hour, times the burst ratio.",
        "The high case is exceeded about one time in ten.",
        *pool.assumptions,
    ]
    blocks += [failure, months] if pool.is_sized else []
    return Section(
        title, *pool_answer(pool, as_of), figures, blocks, pool.warnings[0 if pool.is_sized else 1 :], method
    )
