"""Results for pages, which never wait: the last one that was worked out, and the job that is refreshing it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Generic, TypeVar

from django.utils import timezone

from capacity.jobs.models import Job
from capacity.jobs.running import enqueue
from capacity.models import Installation, StoredResult
from capacity.results import load
from planning.forecast.calc.results import Plan
from planning.forecast.models import Scenario
from planning.forecast.plan import plan_key
from planning.forecast.record import TrackRecord
from planning.forecast.scenarios import ScenarioComparison, ScenarioEffects

T = TypeVar("T")
RETRY_AFTER = timedelta(minutes=1)
# A result that is outdated at once means that data is streaming in. A page then reloads less often.
AT_ONCE, CALM_POLL_S = timedelta(seconds=3), 20


@dataclass(frozen=True)
class Latest(Generic[T]):
    result: T | None  # None until the first has been worked out
    job: Job | None  # None if the result is current
    poll_s: int = 1  # how often a page asks whether the job is done


def latest_plan(as_of: date | None = None, months: int = 12, scenario: Scenario | None = None) -> Latest[Plan]:
    day, pk = as_of or Installation.current().today(), scenario.pk if scenario else None
    return _latest(plan_key(day, months, scenario), Plan, day, "plan", "Work out the plan", months=months, scenario=pk)


def latest_record(as_of: date) -> Latest[TrackRecord]:
    return _latest(f"track-record:{as_of}", TrackRecord, as_of, "record", "Score the forecasts")


def latest_comparison(as_of: date) -> Latest[ScenarioComparison]:
    return _latest(f"scenarios:{as_of}", ScenarioComparison, as_of, "comparison", "Compare the scenarios")


def latest_effects(scenario: Scenario, as_of: date) -> Latest[ScenarioEffects]:
    key, title = f"scenario:{scenario.pk}:{as_of}", f"Weigh the assumptions of {scenario}"
    return _latest(key, ScenarioEffects, as_of, "effects", title, scenario=scenario.pk)


def _latest(key: str, kind: type[T], as_of: date, name: str, title: str, **arguments: Any) -> Latest[T]:
    """`key` ends in the day. Until today has a result, one of the last week will do."""
    installation = Installation.current()
    days = [as_of - timedelta(days=back) for back in range(8 if as_of == installation.today() else 1)]
    keys = [key.removesuffix(str(as_of)) + str(day) for day in days]
    row = StoredResult.objects.filter(key__in=keys).order_by("-key").first()
    result = load(kind, row.value) if row else None
    if row and (row.key, row.revision) == (key, installation.revision):
        return Latest(result, None)
    poll_s = CALM_POLL_S if row and timezone.now() - row.computed_at < AT_ONCE else 1
    if job := Job.objects.filter(key__startswith=f"{key}:", finished_at=None).first():
        return Latest(result, job, poll_s)
    job_key = f"{key}:{installation.revision}"
    Job.objects.filter(key=job_key, finished_at__lt=timezone.now() - RETRY_AFTER).update(key=None)
    handler = f"planning.forecast.jobs.refresh_{name}"
    job = enqueue(handler, title=title, lock="plan", key=job_key, as_of=str(as_of), **arguments)
    return Latest(result, job, poll_s)
