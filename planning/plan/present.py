"""The plan as sections."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal

from capacity.display.blocks import Block, Cell, Chart, Figure, Section, Table, Tone, table
from capacity.display.units import about, count, long_day, plural, share, show
from planning.forecast.outlook import signed
from planning.plan import present_tables as tables
from planning.plan.calc.results import Caveat, Plan, PoolPlan
from planning.plan.present_decisions import decisions_answer, decisions_table, safety_blocks, to_sign
from planning.plan.present_timeline import pool_chart

METHOD = [
    "The normal case is the median forecast of each day's busiest hour, times the burst ratio.",
    "The high case is exceeded about one time in ten.",
    "The limit rate is replicas times the replica rate. The firm rate leaves out the reserve.",
    "An order is the size with the least expected cost, counting what a shortfall would cost. Its date is the day on "
    "which it is worth having, less the lead time.",
]
MOST_DECISIONS, MOST_WARNINGS, MOST_TIMELINES = 10, 3, 3
STAKE_DIGITS = 2  # to which a stake is known


def pool_answer(pool: PoolPlan, as_of: date) -> tuple[str, Tone]:
    passes = pool.high.passes_firm_on
    size = plural(pool.replicas, "replica")
    if moves := [each for each in pool.supply if not each.is_overdue and each.on <= (passes or date.max)]:
        size += f" ({count(pool.replicas + sum(each.replicas for each in moves))} after planned changes)"
    if pool.replica_rate == 0 and pool.classes:
        return f"No number of replicas is known to hold the targets of {pool.name}. {pool.warnings[0]}", "bad"
    if pool.is_given_up:
        return f"{pool.name} keeps no classes and no replicas. Archive it once it is empty.", "quiet"
    if not pool.is_sized:
        return f"{pool.name} cannot be planned yet. {pool.warnings[0]}", "quiet"
    if pool.shortage and not any(each.needed_on < pool.shortage.needed_on for each in pool.purchases):
        more, needed_on = plural(pool.shortage.machines, "more machine"), pool.shortage.needed_on
        answer = f"{pool.name} needs {more} {when(needed_on, as_of)}, which no offer can supply."
        return answer, "bad" if needed_on <= as_of else "warn"
    if not pool.purchases:
        return _without_orders(pool, size, as_of)
    first = pool.purchases[0]
    outgrows = f"{pool.name} needs more than its {size} {when(first.needed_on, as_of)}."
    order = f"Order {plural(first.machines, 'machine')}"
    if not first.machines:
        order = f"Add {plural(first.replicas, 'replica')} on spare machines"
    if pool.days_late:
        return f"{outgrows} {order} now: it is {plural(pool.days_late, 'day')} late.", "bad"
    if first.is_due:
        return f"{outgrows} {order} by {long_day(first.order_by)}.", "warn"
    return f"{pool.name} needs nothing signed yet. Its next order is expected by {long_day(first.order_by)}.", ""


def _without_orders(pool: PoolPlan, size: str, as_of: date) -> tuple[str, Tone]:
    passes = pool.high.passes_firm_on
    if passes is None:
        last = show(pool.high.months[-1].month, "month")
        answer = f"{pool.name} fits its {size} through {last}, even in the high case."
    elif pool.normal.passes_firm_on == as_of:
        cure = "What is on order will cure that." if pool.supply else "Covering that costs less than more machines."
        return f"{pool.name} is short with its {size} now. {cure}", "warn"
    elif pool.provisional:
        return f"{pool.name} needs no order yet. Its history is too short to say more.", "quiet"
    else:
        answer = f"{pool.name} needs no order. In the high case it would outgrow its {size} {when(passes, as_of)}."
    if pool.releases:
        answer += f" It can release {plural(pool.releases[0].machines, 'machine')} {when(pool.releases[0].on, as_of)}."
    return answer, "good"


def most_urgent(plan: Plan) -> PoolPlan | None:
    kept = (pool for pool in plan.pools if not pool.is_given_up)
    return min(kept, key=lambda pool: (pool.order_by or date.max, pool.is_sized), default=None)


def plan_answer(plan: Plan) -> tuple[str, Tone]:
    answer, tone = decisions_answer(plan)
    failing = next((pool for pool in plan.pools if pool.replica_rate == 0 and pool.classes), None)
    if failing and tone != "bad":
        return pool_answer(failing, plan.as_of)
    if answer:
        return answer, tone
    if pool := most_urgent(plan):
        return pool_answer(pool, plan.as_of)
    is_all_api = any(month.normal for month in plan.spend)
    return (
        "APIs serve everything: nothing to order." if is_all_api else "There is no pool to plan yet.",
        "quiet",
    )


def caveat_text(caveat: Caveat, currency: str) -> str:
    stake = caveat.monthly_stake
    return f"{caveat.text} Up to {about(stake, currency, STAKE_DIGITS)} a month hangs on it." if stake else caveat.text


def pools_table(plan: Plan, urls: Mapping[str, str]) -> Table:
    rows = [
        [
            Cell(pool.name, url=urls.get(pool.name, ""), note="provisional" if pool.provisional else ""),
            pool.replicas,
            Cell(pool.replica_rate, note=pool.basis or ""),
            pool.firm_rate,
            pool.normal.months[0].peak_rate,
            pool.normal.passes_firm_on,
            pool.high.passes_firm_on,
            Cell(pool.order_by, tone=pool_answer(pool, plan.as_of)[1] if pool.order_by else ""),
        ]
        for pool in plan.pools
    ]
    rates = [("Each holds", "rate"), ("Firm rate", "rate"), ("Peak this month", "rate")]
    dates = [("Full, normal case", "date"), ("Full, high case", "date"), ("Order by", "date")]
    note = "The firm rate is what a pool holds with its reserve set aside. Demand passes the high case one time in ten."
    return table("Pools", ["Pool", ("Replicas", "count"), *rates, *dates], rows, empty="No pools yet.", note=note)


def decisions_section(plan: Plan, urls: Mapping[str, str], title: str = "") -> Section:
    """`urls` are by the key of each decision."""
    blocks: list[Block] = [decisions_table(plan, urls, MOST_DECISIONS)] if to_sign(plan) or plan.decisions[1:] else []
    return Section(title, *plan_answer(plan), blocks=blocks)


def plan_section(plan: Plan, urls: Mapping[str, str], title: str = "") -> Section:
    """The short answer, for a terminal. `urls` are by the name of each pool and the key of each decision."""
    lead = decisions_section(plan, urls, title)
    blocks = [*lead.blocks, *([pools_table(plan, urls)] if plan.pools else [])]
    return replace(lead, figures=_plan_figures(plan), blocks=blocks, warnings=_caveats(plan)[:MOST_WARNINGS])


def details_section(plan: Plan) -> Section:
    """What the short answer leaves out."""
    expected = _expected(plan)
    blocks = [*safety_blocks(plan.choices, plan.currency), *expected.blocks]
    return replace(expected, figures=[], blocks=blocks, warnings=_caveats(plan)[MOST_WARNINGS:])


def plan_sections(plan: Plan, urls: Mapping[str, str]) -> list[Section]:
    """The page: the decisions, the pictures behind them and the dearest caveats, with the rest folded."""
    lead, safety = decisions_section(plan, urls), safety_blocks(plan.choices, plan.currency)
    expected = _expected(plan)
    return [
        replace(lead, blocks=[*lead.blocks, *timelines(plan, MOST_TIMELINES), *safety[:1]]),
        *([Section("What could change this", warnings=_caveats(plan))] if plan.caveats else []),
        Section("Every pool", blocks=[pools_table(plan, urls)], folded=True),
        replace(expected, blocks=[*safety[1:], *expected.blocks], folded=True),
    ]


def timelines(plan: Plan, most: int) -> list[Chart]:
    """Of the pool that needs an order first, and then of those that the decisions are about."""
    pools, urgent = {pool.name: pool for pool in plan.pools}, most_urgent(plan)
    names = [*([urgent.name] if urgent else []), *(name for each in to_sign(plan) for name in each.pools)]
    charts = [pool_chart(pools[name], plan.decisions) for name in dict.fromkeys(names) if name in pools]
    return [chart for chart in charts if chart.series][:most]


def _caveats(plan: Plan) -> list[str]:
    return [caveat_text(each, plan.currency) for each in plan.caveats]


def _expected(plan: Plan) -> Section:
    details = [
        tables.purchases(plan.pools, plan.as_of, plan.currency),
        tables.releases(plan.pools, plan.currency),
        tables.spend_months(plan),
    ]
    blocks: list[Block] = [each for each in details if each.rows]
    scenario = [f"The growth plan is {plan.scenario}."] if plan.scenario else ["No growth plan adds to the history."]
    method = [f"It uses the data before {long_day(plan.as_of)}.", *METHOD, *scenario, *plan.growth_plan]
    return Section("Orders and spend to expect", figures=_plan_figures(plan), blocks=blocks, method=method)


def pool_sections(pool: PoolPlan, plan: Plan, title: str = "") -> list[Section]:
    chart, safety = pool_chart(pool, plan.decisions), safety_blocks(pool.choices, plan.currency)
    changes = [
        tables.bridges(pool),
        tables.purchases([pool], plan.as_of, plan.currency),
        tables.releases([pool], plan.currency),
        tables.supply(pool),
        tables.batch(pool),
    ]
    blocks: list[Block] = [*([chart] if chart.series else []), *safety[:1], *(each for each in changes if each.rows)]
    warnings, method = pool.warnings[0 if pool.is_sized else 1 :], METHOD + pool.assumptions
    answer = Section(title, *pool_answer(pool, plan.as_of), _pool_figures(pool), blocks, warnings, method)
    if not pool.is_sized:
        return [answer]
    details = [*safety[1:], tables.failure(pool), tables.months(pool)]
    return [answer, Section(f"{pool.name} by month, and its failure case", blocks=details, folded=True)]


def when(day: date, as_of: date) -> str:
    return "now" if day <= as_of else f"on {long_day(day)}"


def _plan_figures(plan: Plan) -> list[Figure]:
    figures = []
    for case in ("normal", "high"):
        costs = [getattr(month, case) for month in plan.spend]
        if costs and None not in costs:
            note = f"over {plural(len(costs), 'month')}" + (", before these decisions' savings" * bool(to_sign(plan)))
            figures.append(Figure(f"Spend, {case} case", about(sum(costs, Decimal()), plan.currency), note))
    if machines := sum(offer.nodes for offer in plan.fleet):
        figures.append(Figure("Machines now", count(machines)))
    return figures


def _pool_figures(pool: PoolPlan) -> list[Figure]:
    basis, lead = pool.basis or "unknown", f"{plural(pool.lead_days, 'day')} of lead time"
    if pool.replica_rate_range:
        basis += ", {} to {}".format(*(show(rate, "rate") for rate in pool.replica_rate_range))
    if pool.order_by and pool.order_by_range and pool.order_by_range[0] != pool.order_by_range[1]:
        earliest, latest = (show(day, "date") if day else "after the plan" for day in pool.order_by_range)
        lead += f". Range: {earliest} to {latest}"
    figures = [
        Figure("Replicas", count(pool.replicas), f"{count(pool.reserve)} in reserve"),
        Figure("One replica holds", f"{'≥ ' * pool.at_least}{show(pool.replica_rate, 'rate')}", basis),
        Figure("Firm rate", show(pool.firm_rate, "rate"), "with the reserve set aside"),
        Figure("Order by", show(pool.order_by, "date"), lead),
    ]
    if pool.risk_margin is not None:
        note = "firm rate over the high case, until an order could arrive"
        tone: Tone = "bad" if pool.risk_margin < 0 else ""
        figures.append(Figure("Risk margin", signed(round(pool.risk_margin, 2)), note, tone))
    if (chance := pool.chance_short) is not None:
        text = "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else share(round(chance, 2))
        figures.append(Figure("Chance of running short", text, "of passing the firm rate before an order could arrive"))
    return figures
