"""Drafting a month's review from what is stored."""

from datetime import date

from django.db import transaction

from capacity.accounts.models import Role, User
from capacity.errors import InputError
from capacity.jobs.models import Job
from capacity.models import Installation
from capacity.results import plain
from capacity.times import add_months, midnight
from planning.cost.compare import compare
from planning.cost.present import comparison_section
from planning.forecast import present as plans
from planning.forecast.plan import current_plan
from planning.review.models import Decision, Review
from telemetry.fleet.models import Workload
from telemetry.models import DailyDemand
from telemetry.traffic.present import summary_section
from telemetry.traffic.summary import summarise


def draft(month: date) -> Review:
    """The month's review. A draft is brought up to date; an approved review never changes."""
    if approved := Review.objects.filter(month=month, approved_at__isnull=False).first():
        return approved
    installation = Installation.current()
    if month > installation.today():
        raise InputError(f"{month:%B %Y} has not begun.")
    end = add_months(month, 1)
    summary = summarise(midnight(month, installation.zone), midnight(end, installation.zone))
    plan = current_plan(min(end, installation.today()))
    comparisons = [compare(workload, as_of=plan.as_of) for workload in Workload.active()]
    sections = [
        summary_section(summary, {}),
        plans.plan_section(plan, {}, "Capacity"),
        *(plans.pool_section(pool, plan.as_of, f"Pool {pool.name}") for pool in plan.pools),
        *(comparison_section(each, f"Cost of {each.class_}") for each in comparisons),
    ]
    answers = {pool.name: plans.pool_answer(pool, plan.as_of) for pool in plan.pools}
    proposals = {name: answer for name, (answer, tone) in answers.items() if tone in ("warn", "bad")}

    with transaction.atomic():
        owner = User.objects.filter(role__in=[Role.APPROVER, Role.ADMIN], is_active=True).order_by("pk").first()
        review, _ = Review.objects.select_for_update().get_or_create(month=month, defaults={"owner": owner})
        if review.approved_at is None:
            review.evidence = plain({"summary": summary, "plan": plan, "comparisons": comparisons})
            review.sections = plain(sections)
            review.save()
            review.decisions.filter(status=Decision.Status.OPEN).exclude(subject__in=proposals).delete()
            for subject, proposal in proposals.items():
                review.decisions.get_or_create(subject=subject, defaults={"proposal": proposal})
                review.decisions.filter(subject=subject, status=Decision.Status.OPEN).update(proposal=proposal)
    return review


def draft_due(job: Job) -> None:
    """Drafts last month's review, once, if there was traffic in it."""
    month = add_months(Installation.current().today(), -1)
    has_traffic = DailyDemand.objects.filter(day__gte=month, day__lt=add_months(month, 1)).exists()
    if has_traffic and not Review.objects.filter(month=month).exists():
        draft(month)
