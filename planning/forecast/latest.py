"""Results for pages, which never wait: the last one that was worked out, and the job that is refreshing it."""

from dataclasses import dataclass
from datetime import date
from typing import Any, Generic, TypeVar

from capacity.jobs.models import Job
from capacity.jobs.running import enqueue
from capacity.models import Installation, StoredResult
from capacity.results import load
from capacity.stored import stored
from planning.forecast.calc.results import Plan
from planning.forecast.models import Scenario
from planning.forecast.plan import current_plan, plan_key
from planning.forecast.record import TrackRecord, track_record

T = TypeVar("T")


@dataclass(frozen=True)
class Latest(Generic[T]):
    result: T | None  # None until the first has been worked out
    job: Job | None  # None if the result is current


def latest_plan(as_of: date | None = None, months: int = 12, scenario: Scenario | None = None) -> Latest[Plan]:
    day = as_of or Installation.current().today()
    arguments = {"months": months, "scenario": scenario.pk if scenario else None}
    key = plan_key(day, months, scenario)
    return latest(key, Plan, day, "planning.forecast.latest.refresh_plan", "Work out the plan", **arguments)


def refresh_plan(job: Job, as_of: str, months: int, scenario: int | None) -> None:
    current_plan(date.fromisoformat(as_of), months, Scenario.objects.filter(pk=scenario or 0).first())


def current_record(as_of: date) -> TrackRecord:
    return stored(f"track-record:{as_of}", TrackRecord, lambda: track_record(as_of))


def latest_record(as_of: date) -> Latest[TrackRecord]:
    handler = "planning.forecast.latest.refresh_record"
    return latest(f"track-record:{as_of}", TrackRecord, as_of, handler, "Score the forecasts")


def refresh_record(job: Job, as_of: str) -> None:
    current_record(date.fromisoformat(as_of))


def latest(key: str, kind: type[T], as_of: date, handler: str, title: str, **arguments: Any) -> Latest[T]:
    """`key` ends in the day. Until today has a result, that of the last week will do."""
    installation = Installation.current()
    days = [as_of.toordinal() - back for back in range(8 if as_of == installation.today() else 1)]
    keys = [key.removesuffix(str(as_of)) + str(date.fromordinal(day)) for day in days]
    row = StoredResult.objects.filter(key__in=keys).order_by("-key").first()
    result = load(kind, row.value) if row else None
    if row and (row.key, row.revision) == (key, installation.revision):
        return Latest(result, None)
    job = Job.objects.filter(key__startswith=f"{key}:", finished_at=None).first()
    job_key = f"{key}:{installation.revision}"
    job = job or enqueue(handler, title=title, lock="plan", key=job_key, as_of=str(as_of), **arguments)
    return Latest(result, job)
