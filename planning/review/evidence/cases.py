"""The normal, high and failure cases, with their assumptions."""

from dataclasses import replace
from datetime import date

from capacity.display.blocks import Block, Cell, Section, Table, Tone, table
from capacity.display.units import show
from capacity.display.wording import grouped, some
from planning.performance.rates import FAILURE_MODES
from planning.plan import present, present_tables
from planning.plan.calc.results import Plan, PoolPlan
from planning.plan.present_decisions import savings_in
from planning.plan.present_timeline import pool_chart
from planning.plan.views import pool_urls
from planning.review.present import signed_share

MOST_CHARTS = 4


def by_urgency(plan: Plan) -> list[PoolPlan]:
    return sorted(plan.pools, key=lambda p: (p.order_by or date.max, not p.is_sized, p.risk_margin or 0))


def capacity_answer(plan: Plan) -> tuple[str, Tone]:
    """Decisions that only save money lead the review, and do not answer this."""
    sized = [pool for pool in plan.pools if pool.is_sized]
    savings_only = savings_in(plan)
    answer, tone = present.plan_answer(replace(plan, decisions=[d for d in plan.decisions if d not in savings_only]))
    if savings_only == plan.decisions and sized and tone in ("", "good"):
        first = min(sized, key=lambda pool: pool.high.passes_firm_on or date.max)
        answer, tone = "No pool is full within the plan, even in the high case.", "good"
        if full_on := first.high.passes_firm_on:
            answer = f"In the high case {first.name} is full first, {present.when(full_on, plan.as_of)}."
            answer, tone = f"{answer} No capacity needs ordering before the next review.", ""
    pressed = [pool for pool in plan.pools if present.pool_answer(pool, plan.as_of)[1] in ("warn", "bad")]
    if others := [pool.name for pool in pressed if pool is not present.most_urgent(plan)]:
        answer += f" {some(others)} cannot wait for the next review{' either' * (tone in ('warn', 'bad'))}."
    return answer, tone


def case_sections(plan: Plan) -> list[Section]:
    pools = by_urgency(plan)
    sized = [pool for pool in pools if pool.is_sized]
    whole = present.plan_section(plan, {})
    blocks: list[Block] = [pool_chart(pool, plan.decisions) for pool in sized[:MOST_CHARTS]]
    blocks += [_normal_and_high(pools)] if pools else []
    blocks += [orders] if (orders := present_tables.purchases(pools, plan.as_of, plan.currency)).rows else []
    warnings = [f"{each.title}. {each.reason}" for each in plan.decisions if each.kind == "wait" and each.offer]
    warnings += grouped((pool.name, text) for pool in sized for text in pool.warnings)
    forecast = replace(whole, title="Normal and high", blocks=blocks, warnings=warnings)
    dated = [pool for pool in pools if pool.is_sized or pool.high.fails_on]
    return [forecast, _failure(dated), _assumptions(plan, dated)] if dated else [forecast]


def _normal_and_high(pools: list[PoolPlan]) -> Table:
    urls = pool_urls()
    rows = [
        [
            Cell(pool.name, url=urls.get(pool.name, ""), note="provisional" if pool.provisional else ""),
            pool.replicas,
            Cell(pool.replica_rate, note=pool.basis or ""),
            Cell(pool.risk_margin, "" if pool.risk_margin is None else signed_share(pool.risk_margin)),
            *(case.months[-1].replicas_needed for case in (pool.normal, pool.high)),
            *(pool.normal.passes_firm_on, pool.high.passes_firm_on),
        ]
        for pool in pools
    ]
    last = show(pools[0].high.months[-1].month, "month")
    columns = [
        *("Pool", ("Replicas", "count"), ("Each holds", "rate"), ("Risk margin", "share")),
        *((f"Needed {last}, {case}", "count") for case in ("normal", "high")),
        *((f"Full, {case} case", "date") for case in ("normal", "high")),
    ]
    note = (
        "A pool is full when demand passes its firm rate: what it holds with its reserve set aside. The risk margin "
        "is how far the firm rate stays above the high case until an order placed now could arrive."
    )
    return table("Pools", columns, rows, note=note)


def _failure(pools: list[PoolPlan]) -> Section:
    rows = [
        [
            *(pool.name, FAILURE_MODES[pool.limited_by] if pool.limited_by else None, pool.firm_rate),
            *(pool.limit_rate, pool.normal.fails_on, pool.high.fails_on),
        ]
        for pool in pools
    ]
    columns = [
        *("Pool", "What goes first", ("Fails above, reserve gone", "rate"), ("Fails above, fleet whole", "rate")),
        *(("Whole fleet fails, normal", "date"), ("Whole fleet fails, high", "date")),
    ]
    failing = [pool.name for pool in pools if pool.high.fails_on]
    answer = (
        f"In the high case, {some(failing)} would fail targets within the plan even with every replica up."
        if failing
        else "With every replica up, no pool fails its targets within the plan, even in the high case."
    )
    return Section("Failure", answer, "warn" if failing else "good", blocks=[table("Failure case", columns, rows)])


def _assumptions(plan: Plan, pools: list[PoolPlan]) -> Section:
    lines = [*plan.growth_plan, *grouped((pool.name, text) for pool in pools for text in pool.assumptions)]
    answer = (
        f"The cases follow each class's history, and the growth plan {plan.scenario}."
        if plan.scenario
        else "The cases follow each class's history. No growth plan adds to it."
    )
    return Section("Assumptions", answer, blocks=[table("What the cases assume", ["Assumption"], [[x] for x in lines])])
