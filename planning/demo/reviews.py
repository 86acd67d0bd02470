"""The demo's two past reviews, and the draft of the last month."""

from datetime import date, timedelta

from capacity.accounts.models import Role, User
from capacity.times import add_months
from planning.review import meeting
from planning.review.drafting import draft
from planning.review.models import Action
from telemetry.fleet.models import Workload


def tuned_on(today: date) -> date:
    """When the action that worked was done."""
    return add_months(today, -2) + timedelta(days=9)


def hold_reviews(today: date) -> None:
    approver = User.objects.create_user("finance-lead", first_name="Finance lead", role=Role.APPROVER)
    engineer = User.objects.create_user("platform-engineer", first_name="Platform engineer", role=Role.EDITOR)
    actions = [("Turn on prefix caching", "coding", 0.3), ("Raise the batch limit", "rag", 0.8)]
    for back, (title, name, goal_s) in zip((3, 2), actions, strict=True):
        review = draft(add_months(today, -back))
        done_on = add_months(review.month, 1) + timedelta(days=9)
        action = Action(
            review=review, title=title, owner=engineer, due_on=done_on, done_on=done_on, metric="ttft", goal=goal_s
        )
        action.workload = Workload.named(name)
        meeting.add_action(action)
        for decision in review.decisions.all():
            meeting.decide(decision, "deferred")
        meeting.approve(review, by=approver)
    draft(add_months(today, -1))
