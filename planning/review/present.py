"""A review as the page, the report and the API show it."""

from typing import Any

from capacity.display.blocks import Cell, Section, Tone, table
from capacity.display.units import plural
from capacity.results import load
from planning.review.meeting import outcome
from planning.review.models import Action, Review

TONES: dict[str, Tone] = {"met": "good", "accepted": "good", "missed": "bad", "open": "warn"}


def sections(review: Review) -> list[Section]:
    decisions = list(review.decisions.all())
    waiting = sum(decision.status == "open" for decision in decisions)
    answer = (
        f"Approved by {review.approved_by}."
        if review.approved_at
        else f"{plural(waiting, 'decision is', 'decisions are')} needed."
    )
    rows = [
        [decision.proposal, Cell(decision.status, tone=TONES.get(decision.status, "quiet"))] for decision in decisions
    ]
    actions = [
        [
            a.title,
            str(a.owner),
            a.due_on,
            f"{a.workload}: {a.get_metric_display()}",
            a.baseline,
            a.goal,
            value,
            Cell(word, tone=TONES.get(word, "quiet")),
        ]
        for a in review.actions.all()
        for word, value in [outcome(a)]
    ]
    columns = [
        "Action",
        "Owner",
        ("Due", "date"),
        "Metric",
        ("Baseline", "duration"),
        ("Goal", "duration"),
        ("After", "duration"),
        "Outcome",
    ]
    blocks = [
        table("Decisions", ["Proposal", "Decision"], rows, empty="Nothing needs deciding."),
        table("Actions", columns, actions, empty="No actions."),
    ]
    return [
        Section(answer=answer, blocks=[*blocks], method=[review.notes] if review.notes else []),
        *load(list[Section], review.sections),
    ]


def as_json(review: Review) -> dict[str, Any]:
    return {
        "month": f"{review.month:%Y-%m}",
        "status": "approved" if review.approved_at else "draft",
        "owner": review.owner and review.owner.username,
        "notes": review.notes,
        "approved_at": review.approved_at,
        "decisions": list(review.decisions.values("id", "proposal", "status")),
        "actions": [_action(action) for action in review.actions.all()],
        **review.evidence,
    }


def _action(action: Action) -> dict[str, Any]:
    own = {
        name: getattr(action, name)
        for name in ("id", "title", "due_on", "horizon", "metric", "baseline", "goal", "done_on")
    }
    return own | {"owner": action.owner.username, **dict(zip(("outcome", "value"), outcome(action), strict=True))}
