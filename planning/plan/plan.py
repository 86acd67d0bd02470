"""The plan: every pool and class under one scenario, and the machines that the fleet needs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from capacity.calendar import Span
from capacity.display.units import long_day
from capacity.errors import InputError
from capacity.models import Installation
from capacity.stored import stored
from planning.forecast.calc.paths import per_month
from planning.forecast.models import Scenario
from planning.forecast.outlook import MAX_MONTHS, Outlook
from planning.forecast.wording import sentence
from planning.ledger.calc.money import ZERO, total
from planning.ledger.holdings import Group
from planning.plan.bridges import bridges
from planning.plan.calc.decisions import GroupTerms, PlanDecision, SafetyChoice, ranked
from planning.plan.calc.results import Caveat, ClassPlan, Plan, PoolPlan, SpendMonth
from planning.plan.caveats import Caveats, of_ending_commitments, of_overdue_savings
from planning.plan.decisions import GroupDecisions
from planning.plan.group_plan import GroupPlan, groups_of
from planning.plan.moves import with_moves
from planning.plan.offer_plans import offer_plans
from planning.plan.pool_plan import plan_pool
from planning.sizing.needs import PoolNeed, replicas_observed
from planning.sizing.planner import Planner
from planning.sizing.spend_forecast import spend_forecast
from telemetry.fleet.models import Pool


def current_plan(
    as_of: date | None = None, months: int = 12, scenario: Scenario | None = None, known_on: date | None = None
) -> Plan:
    """Under the plan of record, unless another scenario is given. Uses only the data before `as_of`.

    It knows the changes to pools and classes that had been stated by `known_on`, by default that same day.
    """
    if not 1 <= months <= MAX_MONTHS:
        raise InputError(f"months: {months} is not between 1 and {MAX_MONTHS}.")
    day = as_of or Installation.current().today()
    key = f"plan:{months}:{scenario.pk if scenario else 'record'}:{day}:{known_on or day}"
    return stored(key, Plan, lambda: plan_of(Planner(day, scenario, known_on=known_on), months), before=day)


def plan_at_rates(factors: Mapping[Pool, float], as_of: date | None = None, months: int = 12) -> Plan:
    """As if each of those pools' replicas held that many times as much. It is not stored."""
    planner = Planner(as_of or Installation.current().today())
    return plan_of(planner.at_rates({pool.pk: factor for pool, factor in factors.items()}), months)


def order_by_at(pool: Pool, factors: Sequence[float], as_of: date | None = None, months: int = 12) -> list[date | None]:
    """The pool's order-by date if its replica rate were multiplied by each factor."""
    planner = Planner(as_of or Installation.current().today())
    for group, pools in groups_of(planner).items():
        if pool in pools:
            own = GroupPlan(planner, group, pools, Span.of_months(planner.as_of, months))
            return [own.order_by(pool.name, own.schedule_at({pool.name: f})) if f > 0 else None for f in factors]
    return [None] * len(factors)


@dataclass(frozen=True)
class GroupResult:
    """All that is kept of a group once its paths are dropped."""

    pools: dict[Pool, PoolPlan]
    needs: list[PoolNeed]
    decisions: list[PlanDecision]
    terms: GroupTerms
    rate_warnings: list[tuple[str, str]]  # each after its pool's name


def plan_group(planner: Planner, group: Group, pools: Sequence[Pool], horizon: Span) -> GroupResult:
    own, currency = GroupPlan(planner, group, pools, horizon), Installation.current().currency
    decided, observed = GroupDecisions(own, currency), replicas_observed(pools, planner.as_of)
    plans = {}
    for name, position in own.positions.items():
        plan = plan_pool(own, position, observed.get(position.pool))
        ways = bridges(position, plan, currency)
        plans[position.pool] = replace(plan, bridges=ways, choices=decided.choices.get(name, []))
    needs = [position.need for position in own.positions.values()]
    doubts = [(name, text) for name, position in own.positions.items() for text in position.load.rate.warnings]
    return GroupResult(plans, needs, decided.decisions, decided.explained(), doubts)


def plan_of(planner: Planner, months: int, plan_one: Callable[..., GroupResult] = plan_group) -> Plan:
    horizon = Span.of_months(planner.as_of, months)
    groups = [plan_one(planner, group, pools, horizon) for group, pools in groups_of(planner).items()]
    found = {pool: plan for group in groups for pool, plan in group.pools.items()}
    plans, needs = {pool: found[pool] for pool in planner.pools}, [need for group in groups for need in group.needs]
    outlooks, spend = [planner.outlook(traffic) for traffic in planner.traffic], spend_forecast(planner, needs, horizon)
    decisions = [decision for group in groups for decision in group.decisions]
    caveats = Caveats(planner, plans)
    gaps = caveats.ranked([*caveats.of_gaps(outlooks), *map(Caveat, spend.warnings)])
    evidence = caveats.of_evidence(each for group in groups for each in group.rate_warnings)
    currency = Installation.current().currency
    of_ledger = [*of_ending_commitments(planner), *of_overdue_savings(planner)]
    plan = Plan(
        as_of=planner.as_of,
        currency=currency,
        pools=list(plans.values()),
        fleet=offer_plans(planner, needs, spend, horizon),
        warnings=[each.text for each in gaps],
        scenario=planner.scenario.name if planner.scenario else None,
        growth_plan=[f"{sentence(each)} {each.owner}: {each.reason}" for each in planner.assumptions],
        classes=[_plan_class(outlook, horizon) for outlook in outlooks],
        decisions=decisions,
        spend=[SpendMonth(month.month, month.spend("normal"), month.spend("high")) for month in spend.months],
        terms=[group.terms for group in groups],
        caveats=caveats.ranked([*caveats.of_rates(), *gaps, *evidence, *of_ledger]),
    )
    plan = with_moves(plan, planner)
    decisions = ranked([*_nothing_to_sign(plan.pools, plan.decisions), *plan.decisions])
    return replace(plan, decisions=decisions, choices=_fleet_choices(plan.pools))


def _nothing_to_sign(plans: Sequence[PoolPlan], decisions: Sequence[PlanDecision]) -> list[PlanDecision]:
    if any(each.by for each in decisions) or not (sized := [plan for plan in plans if plan.is_sized]):
        return []
    pool = min(sized, key=lambda plan: plan.order_by or date.max)
    reason = "No order is expected within the plan."
    if pool.order_by:
        reason = f"The next order is expected for {pool.name}, by {long_day(pool.order_by)}."
    if pool.shortage:
        reason += f" No offer can supply what it needs from {long_day(pool.shortage.needed_on)}."
    names = [pool.name] if pool.order_by else [plan.name for plan in sized]
    return [PlanDecision("wait", None, 0, names, pool.order_by, ZERO, None, None, "Sign nothing this month", reason)]


def _fleet_choices(plans: Sequence[PoolPlan]) -> list[SafetyChoice]:
    """Days at risk are added over the pools."""
    return [
        SafetyChoice(
            name=same[0].name,
            machines=sum(each.machines for each in same),
            replicas=sum(each.replicas for each in same),
            monthly_cost=None
            if any(c.monthly_cost is None and c.machines for c in same)
            else _sum(same, "monthly_cost"),
            days_at_risk=round(sum(each.days_at_risk for each in same), 2),
            upfront=_sum(same, "upfront") or None,
        )
        for same in zip(*(plan.choices for plan in plans if plan.choices), strict=True)
    ]


def _sum(choices: Sequence[SafetyChoice], amount: str) -> Decimal:
    return total(getattr(each, amount) or ZERO for each in choices)


def _plan_class(outlook: Outlook, horizon: Span) -> ClassPlan:
    traffic, inputs, last = outlook.traffic, outlook.inputs, outlook.last_month_peak(horizon)
    drift = {tokens: per_month(rate) for tokens, rate in outlook.drift_per_week.items()}
    return ClassPlan(
        name=traffic.workload.name,
        basis=None if inputs is None else "history" if inputs.peaks_per_s else "stated",
        provisional=outlook.is_provisional,
        history_days=len(outlook.history),
        growth_per_month=outlook.growth_per_month,
        input_drift_per_month=drift.get("input_tokens"),
        output_drift_per_month=drift.get("output_tokens"),
        peak_rate=traffic.peak_per_s,
        normal_peak_rate=last.get("normal"),
        high_peak_rate=last.get("high"),
        warnings=outlook.warnings,
    )
