"""A review's minutes: gathered from its rows while it is a draft, and read back once it is frozen."""

from datetime import date

from django.db.models import Q, QuerySet

from capacity.accounts.models import User
from capacity.results import load
from capacity.times import add_months
from planning.review import actions
from planning.review.calc.records import (
    NextDecision,
    ReviewDecision,
    ReviewMinutes,
    ReviewNote,
    ReviewPart,
    ReviewTrigger,
)
from planning.review.models import Action, Decision, Firing, Review, Topic


def minutes_of(review: Review, today: date) -> ReviewMinutes:
    if review.approved_at:
        return load(ReviewMinutes, review.minutes)
    records = [actions.as_record(action, today, review.currency) for action in actions_on_agenda(review)]
    topics = review.topics.select_related("owner", "signed_by").prefetch_related("notes__by")
    return ReviewMinutes(
        month=review.key,
        status=review.status,
        as_of=review.as_of,
        currency=review.currency,
        drafted_at=review.drafted_at,
        owner=_name(review.owner),
        decisions=[decision_record(each) for each in review.decisions.select_related("decided_by", "action")],
        triggers=[firing_record(firing) for firing in firings_on_agenda(review)],
        sections=[_part(topic) for topic in topics],
        actions=[record for record in records if record.review == review.key],
        earlier_actions=[record for record in records if record.review != review.key],
        next_decision=NextDecision(review.next_on, _name(review.next_owner), review.next_evidence),
        version=review.version,
    )


def actions_on_agenda(review: Review) -> QuerySet[Action]:
    """Its own, and every earlier one whose end no approved review has reported."""
    between_reviews = Q(review=None, created_on__lt=_next_month_ends(review))
    carried = Q(reported_in=None) & (Q(review__month__lt=review.month) | between_reviews)
    return Action.listed().filter(Q(review=review) | carried)


def firings_on_agenda(review: Review) -> QuerySet[Firing]:
    return Firing.objects.filter(reported_in=None, fired_on__lt=_next_month_ends(review)).select_related("owner")


def decision_record(decision: Decision) -> ReviewDecision:
    proposal = decision.proposal
    return ReviewDecision(
        id=decision.pk,
        proposal=proposal,
        status=decision.status,
        title=decision.action.title if decision.action else proposal.title,
        replicas=decision.replicas,
        arrives_on=decision.arrives_on,
        monthly_cost=decision.monthly_cost,
        note=decision.note,
        decided_by=_name(decision.decided_by),
        decided_at=decision.decided_at,
        action=decision.action_id,
        version=decision.version,
        upfront=decision.upfront,
    )


def firing_record(firing: Firing) -> ReviewTrigger:
    owner = _name(firing.owner) or "nobody yet"
    return ReviewTrigger(firing.pk, firing.kind, firing.text, owner, firing.fired_on, firing.ended_on, firing.url)


def _next_month_ends(review: Review) -> date:
    """What happens after this belongs to a later review."""
    return add_months(review.month, 2)


def _part(topic: Topic) -> ReviewPart:
    notes = [ReviewNote(note.pk, str(note.by), note.at, note.text) for note in topic.notes.all()]
    return ReviewPart(topic.name, _name(topic.owner), notes, _name(topic.signed_by), topic.signed_at, topic.version)


def _name(user: User | None) -> str | None:
    return str(user) if user else None
