"""What must be decided now, for the overview."""

from django.urls import reverse

from capacity.display.blocks import Link, Section
from capacity.display.units import listed, long_day, plural
from capacity.models import Installation
from planning.review.models import Action, Decision, Firing, Review

MOST_LINES = 3


def to_decide() -> Section:
    today = Installation.current().today()
    newest = Review.brief().first()
    firings = list(Firing.objects.filter(ended_on=None, reported_in=None).select_related("owner"))
    overdue = Action.overdue(today).count()
    sentences, links = [], []
    if newest and not newest.approved_at:
        waiting = newest.decisions.filter(status=Decision.Status.OPEN).count()
        needs = plural(waiting, "decision") if waiting else "approval"
        sentences.append(f"The review of {newest.month_name} is waiting for {needs}.")
        links.append(Link("Open the review", newest.get_absolute_url()))
    elif newest and newest.next_on and newest.next_on <= today:
        sentences.append(f"The decision that {newest.next_owner} owns was due on {long_day(newest.next_on)}.")
        links.append(Link("The last review", newest.get_absolute_url()))
    events = [plural(len(firings), "trigger has fired", "triggers have fired")] if firings else []
    events += [plural(overdue, "action is overdue", "actions are overdue")] if overdue else []
    sentences += [f"{listed(events)}."] if events else []
    links += [Link("Triggers", reverse("triggers"))] if firings else []
    links += [Link("Actions", reverse("actions"))] if overdue else []
    if not sentences:
        reviews = Link("Reviews", reverse("reviews"))
        return Section(answer="No review, trigger or overdue action is waiting.", tone="good", links=[reviews])
    lines = [f"{firing.text} Owner: {firing.owner or 'nobody yet'}." for firing in firings[:MOST_LINES]]
    return Section(answer=" ".join(sentences), tone="warn", method=lines, links=links)
