"""What the evidence calls for, cheapest remedy first."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import partial

from capacity.display.units import long_day, plural, show
from planning.forecast.calc.results import Plan
from planning.forecast.pool_plan import SOON_DAYS
from planning.review.calc.records import REMEDIES, ReviewProposal, capacity_title
from planning.review.evidence.gathering import Evidence
from planning.review.evidence.wording import some
from planning.review.metrics import METRICS
from planning.review.models import ReviewSettings
from telemetry.calc.service_units import TargetResult
from telemetry.calc.targets import METRICS as LATENCIES
from telemetry.calc.targets import parse_targets

STILL_FAULTY = timedelta(days=2)


def proposals_of(evidence: Evidence, under_way: Collection[str], deferred: Mapping[str, str]) -> list[ReviewProposal]:
    """Leaves out what an action is already working on. Capacity on order is in the plan, so a new order stands."""
    found = [*_missed_targets(evidence), *_capacity(evidence), *_quality(evidence), *_upkeep(evidence)]
    proposals = [
        _with_margin(replace(each, deferred_in=deferred.get(each.key, "")), evidence.plan)
        for each in found
        if each.replicas or each.key not in under_way
    ]
    return sorted(proposals, key=lambda each: (REMEDIES.index(each.remedy), each.order_by or date.max))


def _with_margin(proposal: ReviewProposal, plan: Plan) -> ReviewProposal:
    """That of its pool, or of its class's tightest."""
    pools = [p for p in plan.pools if p.name == proposal.pool or (not proposal.pool and proposal.class_ in p.classes)]
    if (pool := min(pools, key=lambda pool: pool.risk_margin or 0, default=None)) is None:
        return proposal
    return replace(proposal, pool=pool.name, risk_margin=pool.risk_margin, chance_short=pool.chance_short)


def _missed_targets(evidence: Evidence) -> Iterator[ReviewProposal]:
    for summary in evidence.summary.classes:
        speed = (target for target in summary.targets if target.met is False and target.metric != "quality")
        if (missed := next(speed, None)) is None:
            continue
        metric, goal = _goal_of(missed)
        value = show(missed.value, "duration" if missed.metric in LATENCIES else "share")
        measured = "" if missed.value is None else f", at {value}"
        yield ReviewProposal(
            key=f"target:{summary.name}",
            topic="service",
            remedy="tuning",
            title=f"Bring {summary.name} back inside its targets",
            reason=f"It missed {missed.target} over the month{measured}. Try routing, limits and tuning first.",
            metric=metric,
            goal=goal,
            direction=METRICS[metric].direction,
            class_=summary.name,
        )


def _goal_of(missed: TargetResult) -> tuple[str, float]:
    """A target as an action's metric and goal."""
    if missed.metric == "deadline":
        return "deadline_share", 1
    targets = parse_targets([missed.target])
    if targets.max_error_share is not None:
        return "error_share", targets.max_error_share
    target = targets.latency[0]
    metric = f"{target.metric}_{target.statistic}"
    return (metric, target.limit_s) if metric in METRICS else ("in_target_share", target.quantile or 1)


def _quality(evidence: Evidence) -> Iterator[ReviewProposal]:
    for summary in evidence.summary.classes:
        if below := [each.reason for each in summary.quality if each.verdict == "below"]:
            yield ReviewProposal(
                key=f"quality:{summary.name}",
                topic="service",
                remedy="follow-up",
                title=f"Serve {summary.name} from a release that meets its quality floor",
                reason=" ".join(below),
                metric_name="Releases below the floor",
                goal=0,
                class_=summary.name,
            )


def _upkeep(evidence: Evidence) -> Iterator[ReviewProposal]:
    follow_up = partial(ReviewProposal, topic="infrastructure", remedy="follow-up", goal=0)
    for pool in evidence.fleet.pools:
        lasting = [each for each in pool.faults if each.last_seen > evidence.fleet.to - STILL_FAULTY]
        if lasting:
            yield follow_up(
                key=f"devices:{pool.name}",
                title=f"Repair or replace the unhealthy devices of {pool.name}",
                reason=f"At the month's end: {some([f'{each.device} ({each.fault})' for each in lasting])}.",
                metric="unhealthy_devices",
                pool=pool.name,
            )
        if pool.drift:
            yield follow_up(
                key=f"drift:{pool.name}",
                title=f"Make {pool.name} and its set-up agree",
                reason=" ".join(["The plan rests on the set-up.", *pool.drift]),
                metric="drifted_aspects",
                pool=pool.name,
            )
    for stale in evidence.stale_benchmarks:
        title = f"Repeat the load test of {stale.profile}"
        yield follow_up(key=f"test:{stale.profile}", title=title, reason=stale.text, metric_name="Stale load tests")


def _capacity(evidence: Evidence) -> Iterator[ReviewProposal]:
    """Every order that cannot wait for the next review."""
    last_day = evidence.as_of + timedelta(days=SOON_DAYS + ReviewSettings.current().day - 1)
    for pool in evidence.plan.pools:
        if not (due := [each for each in pool.purchases if each.order_by <= last_day]):
            continue
        first, replicas, machines = due[0], sum(e.replicas for e in due), sum(e.machines for e in due)
        costs = [each.monthly_cost for each in due]
        when = "now" if first.needed_on <= evidence.as_of else f"on {long_day(first.needed_on)}"
        reason = [f"In the high case, demand passes what {pool.name} holds {when}."]
        if machines:
            reason.append(f"This takes {plural(machines, 'machine')}{f' of {pool.offer}' if pool.offer else ''}.")
        if pool.days_late:
            reason += [f"The order is {plural(pool.days_late, 'day')} late.", *pool.bridges[:1]]
        yield ReviewProposal(
            key=f"capacity:{pool.name}",
            topic="infrastructure",
            remedy="hardware" if machines else "replica",
            title=capacity_title(pool.name, replicas),
            reason=" ".join(reason),
            metric="peak_use",
            goal=1,
            pool=pool.name,
            replicas=replicas,
            machines=machines,
            monthly_cost=None if None in costs else sum(filter(None, costs), Decimal()),
            order_by=first.order_by,
            lead_days=pool.lead_days,
        )
