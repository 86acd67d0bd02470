"""What people do in a review. Approval freezes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta

from django.db import transaction
from django.utils import timezone

from capacity.accounts.models import User
from capacity.errors import InputError
from capacity.models import Installation
from capacity.times import add_months, midnight
from planning.review.models import Action, Decision, Review
from telemetry.traffic.summary import summarise_class

WINDOW = timedelta(days=7)  # over which an action is measured


@contextmanager
def editing(review: Review) -> Iterator[None]:
    with transaction.atomic():
        if Review.objects.select_for_update().get(pk=review.pk).approved_at:
            raise InputError(f"The review of {review} is approved, and can no longer change.")
        yield


def decide(decision: Decision, status: str) -> None:
    if status not in Decision.Status.values:
        raise InputError(f"{status!r} is not a decision.")
    with editing(decision.review):
        Decision.objects.filter(pk=decision.pk).update(status=status)


def add_action(action: Action) -> None:
    """Its baseline is the review's month."""
    action.baseline = measure(action, action.review.month, add_months(action.review.month, 1))
    with editing(action.review):
        action.save()


def approve(review: Review, *, by: User) -> None:
    with editing(review):
        if review.decisions.filter(status=Decision.Status.OPEN).exists():
            raise InputError("Accept or defer each proposal before approving.")
        Review.objects.filter(pk=review.pk).update(approved_by=by, approved_at=timezone.now())


def measure(action: Action, first: date, end: date) -> float | None:
    zone = Installation.current().zone
    return summarise_class(action.workload, midnight(first, zone), midnight(end, zone), zone).latency[action.metric].p95


def outcome(action: Action) -> tuple[str, float | None]:
    """Open, too early, met or missed, with the value over the week after it was done."""
    if action.done_on is None:
        return "open", None
    first = action.done_on + timedelta(days=1)
    value = measure(action, first, first + WINDOW) if first + WINDOW <= Installation.current().today() else None
    return "too early" if value is None else "met" if value <= action.goal else "missed", value
