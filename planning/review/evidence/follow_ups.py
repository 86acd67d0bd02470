"""Proposals from the state of the fleet, and from its cost."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from capacity.display.wording import some
from planning.cost.present import budget_section
from planning.review.calc.amounts import rounded
from planning.review.calc.records import ReviewProposal
from planning.review.evidence.finance import per_thousand_units
from planning.review.evidence.gathering import Evidence

STILL_FAULTY = timedelta(days=2)


def follow_ups(evidence: Evidence) -> list[ReviewProposal]:
    return [*_upkeep(evidence), *_moves_to_gpu(evidence), *_left_to_people(evidence), *_overrun(evidence)]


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


def _moves_to_gpu(evidence: Evidence) -> Iterator[ReviewProposal]:
    for trigger in (each for each in evidence.gpu_triggers if each.reached):
        cost = per_thousand_units(evidence.spend, [trigger.class_])
        yield ReviewProposal(
            key=f"gpu:{trigger.class_}",
            topic="infrastructure",
            remedy="hardware",
            title=f"Move {trigger.class_} from CPU to GPU",
            reason=trigger.sentence,
            metric="cost_per_thousand_units",
            goal=cost and rounded(cost),
            class_=trigger.class_,
        )


def _left_to_people(evidence: Evidence) -> Iterator[ReviewProposal]:
    """What the plan advises that no order can do: a change to the set-up, or finding machines that no offer has."""
    triggered = {each.class_ for each in evidence.gpu_triggers if each.reached}
    proposed = {pool.name for pool in evidence.plan.pools if triggered & {*pool.classes}}
    for advice in evidence.plan.decisions:
        if advice.kind == "wait" and (advice.machines_lacking or (advice.moved and advice.donor not in proposed)):
            yield ReviewProposal(
                key=f"place:{advice.moved or advice.pools[0]}",
                topic="infrastructure",
                remedy="follow-up",
                title=advice.title,
                reason=advice.reason,
                metric_name="Work that is not where the plan would have it",
                goal=0,
                order_by=advice.by,
                saving=advice.saving,
            )


def _overrun(evidence: Evidence) -> Iterator[ReviewProposal]:
    if evidence.budget.overrun and evidence.budget.overrun.case != "high":
        yield ReviewProposal(
            key="budget",
            topic="finance",
            remedy="follow-up",
            title="Raise the budget, or cut spend to meet it",
            reason=budget_section(evidence.budget).answer,
            metric_name=f"Overrun for the year, in {evidence.budget.currency}",
            goal=0,
        )
