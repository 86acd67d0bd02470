"""Results for pages, which never wait: the last one that was worked out, and the job that is refreshing it."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Generic, TypeVar

from django.utils import timezone

from capacity.jobs.models import Job
from capacity.jobs.running import enqueue
from capacity.models import Installation, StoredResult
from capacity.results import load

T = TypeVar("T")
RETRY_AFTER = timedelta(minutes=1)
# A result that is outdated at once means that data is streaming in. A page then reloads less often.
AT_ONCE, CALM_POLL_S = timedelta(seconds=3), 20


@dataclass(frozen=True)
class Latest(Generic[T]):
    result: T | None  # None until the first has been worked out
    job: Job | None  # None if the result is current
    poll_s: int = 1  # how often a page asks whether the job is done


def latest(key: str, kind: type[T], as_of: date, handler: str, title: str, **arguments: Any) -> Latest[T]:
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
    return Latest(result, refresh_job(key, handler, title, lock="plan", as_of=str(as_of), **arguments), poll_s)


def refresh_job(key: str, handler: str, title: str, **options: Any) -> Job:
    """One job for each result and revision. One that ended a while ago, and left no current result, is tried again."""
    job_key = f"{key}:{Installation.current().revision}"
    Job.objects.filter(key=job_key, finished_at__lt=timezone.now() - RETRY_AFTER).update(key=None)
    return enqueue(handler, title=title, key=job_key, **options)
