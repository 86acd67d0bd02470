"""What a review keeps.

Approved reviews hold these as JSON and must open in every later version. So they are made of text, numbers and dates,
they name no row by its id alone, a new field needs a default, and no field may change its type.
"""

from dataclasses import dataclass, field, fields
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from capacity.display.blocks import Section
from capacity.results import load
from planning.plan.calc.decisions import PlanDecision

TOPICS = {"service": "Service", "infrastructure": "Infrastructure", "finance": "Finance"}
REMEDIES = ("tuning", "replica", "hardware", "follow-up")  # in the order in which they are proposed, after the plan's


@dataclass(frozen=True)
class ReviewContent:
    """What drafting found, as the page and the report show it."""

    summary: list[Section] = field(default_factory=list)  # the headline and its figures
    answers: list[Section] = field(default_factory=list)  # a question as the title, and its answer
    changes: list[Section] = field(default_factory=list)
    service: list[Section] = field(default_factory=list)
    infrastructure: list[Section] = field(default_factory=list)
    finance: list[Section] = field(default_factory=list)
    cases: list[Section] = field(default_factory=list)
    track_record: list[Section] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ReviewProposal:
    key: str  # the same in every draft that proposes the same thing
    topic: str
    remedy: str
    title: str
    reason: str
    metric: str = "manual"
    metric_name: str = ""  # for a metric outside Loadline
    goal: float | None = None
    direction: str = "at_most"
    class_: str | None = None
    pool: str | None = None
    risk_margin: float | None = None
    chance_short: float | None = None
    replicas: int | None = None  # capacity to add
    machines: int | None = None
    monthly_cost: Decimal | None = None
    order_by: date | None = None
    lead_days: int = 0
    deferred_in: str = ""  # the month of the last review, if that put it off
    upfront: Decimal | None = None  # the cash for machines that are bought; `monthly_cost` spreads it over their life
    advice: PlanDecision | None = None  # if it is one of the plan's decisions
    saving: Decimal | None = None  # a month, by a change to the set-up that no order makes

    @property
    def horizon(self) -> str:
        return "long" if self.remedy == "hardware" else "short"


@dataclass(frozen=True)
class ReviewDecision:
    id: int
    proposal: ReviewProposal
    status: str  # open, accepted, changed or deferred
    title: str = ""  # as decided
    replicas: int | None = None
    arrives_on: date | None = None
    monthly_cost: Decimal | None = None
    note: str = ""
    decided_by: str | None = None
    decided_at: datetime | None = None
    action: int | None = None
    version: int = 0
    upfront: Decimal | None = None
    order: int | None = None
    agreed: PlanDecision | None = None  # the advice at its order's size, unless that is cancelled


@dataclass(frozen=True)
class ActionOutcome:
    status: str = "open"  # open, too early, met, missed or dropped
    text: str = "Not done yet."
    before: float | None = None  # over a window of the same length, up to the day on which it was done
    after: float | None = None
    first_day: date | None = None  # of the window after
    last_day: date | None = None
    days: list[date] = field(default_factory=list)
    values: list[float | None] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_settled(self) -> bool:
        return self.status in ("met", "missed", "dropped")


@dataclass(frozen=True)
class ReviewAction:
    id: int
    title: str
    owner: str
    due_on: date
    horizon: str
    metric: str
    metric_label: str
    unit: str
    direction: str  # at_most or at_least
    goal: float
    baseline: float | None
    window_days: int
    outcome: ActionOutcome
    by_hand: bool = False
    is_overdue: bool = False
    detail: str = ""
    class_: str | None = None
    pool: str | None = None
    done_on: date | None = None
    review: str | None = None  # the month of the review that agreed it
    currency: str = ""
    version: int = 0
    order: int | None = None  # that it carries out


@dataclass(frozen=True)
class ReviewTrigger:
    id: int
    kind: str
    text: str
    owner: str
    fired_on: date
    ended_on: date | None = None
    url: str = ""


@dataclass(frozen=True)
class ReviewNote:
    id: int
    by: str
    at: datetime
    text: str


@dataclass(frozen=True)
class ReviewPart:
    topic: str
    owner: str | None = None
    notes: list[ReviewNote] = field(default_factory=list)
    signed_by: str | None = None
    signed_at: datetime | None = None
    version: int = 0


@dataclass(frozen=True)
class NextDecision:
    on: date | None = None
    owner: str | None = None
    evidence: str = ""


@dataclass(frozen=True)
class ReviewMinutes:
    """What people made of the evidence."""

    month: str
    status: str  # draft or approved
    as_of: date
    currency: str
    drafted_at: datetime
    owner: str | None = None
    approved_by: str | None = None
    approved_at: datetime | None = None
    decisions: list[ReviewDecision] = field(default_factory=list)
    triggers: list[ReviewTrigger] = field(default_factory=list)
    sections: list[ReviewPart] = field(default_factory=list)
    actions: list[ReviewAction] = field(default_factory=list)  # agreed in this review
    earlier_actions: list[ReviewAction] = field(default_factory=list)
    next_decision: NextDecision = NextDecision()
    version: int = 0


@dataclass(frozen=True)
class ReviewAddendum:
    by: str
    at: datetime
    text: str


@dataclass(frozen=True)
class OrderOutcome:
    """What has become of a decision's order. It is read afresh, and never frozen."""

    decision: int
    order: int
    title: str
    status: str  # proposed, approved, ordered, overdue, done or cancelled
    on: date  # on which it is due, or was done
    text: str
    url: str


def load_content(stored: dict[str, Any]) -> ReviewContent:
    chapters = (each.name for each in fields(ReviewContent) if each.name != "missing")
    sections = {name: [_load_section(section) for section in stored.get(name, [])] for name in chapters}
    return ReviewContent(**sections, missing=stored.get("missing", []))


def _load_section(stored: dict[str, Any]) -> Section:
    """Blocks belong to the whole site and may change shape. One that no longer loads must not shut the review."""
    try:
        return load(Section, stored)
    except ValidationError:
        lost = "The detail of this part was saved in a form that cannot be shown. It is in the review's JSON."
        return Section(stored.get("title", ""), stored.get("answer", ""), warnings=[lost])
