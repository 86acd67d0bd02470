"""Results for pages, which never wait long: the last one that was worked out, and the job that is refreshing it."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Generic, TypeVar, get_type_hints

from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from capacity.jobs.models import Job
from capacity.jobs.running import enqueue
from capacity.models import Installation, StoredResult
from capacity.results import load, plain

T = TypeVar("T")
RETRY_AFTER = timedelta(minutes=1)
LATE = timedelta(seconds=30)
OLDEST_DAYS = 7  # an outdated result is shown for this long
QUICK_S = 0.12  # a page waits for work that last took less
# A result that is outdated at once means that data is streaming in. A page then reloads less often.
AT_ONCE, CALM_POLL_S = timedelta(seconds=3), 20


@dataclass(frozen=True)
class Latest(Generic[T]):
    result: T | None  # None until the first has been worked out
    job: Job | None  # None if the result is current
    poll_s: int = 1  # how often a page asks whether the job is done

    @property
    def late_in_s(self) -> int:
        """How soon a page says that the job is taking long."""
        return max(0, round((self.job.created_at + LATE - timezone.now()).total_seconds())) if self.job else 0


def latest(key: str, kind: type[T], as_of: date, handler: str, title: str, **arguments: Any) -> Latest[T]:
    """Of what `handler` stores under `key`, which ends in the day. Until today has a result, an earlier one will do."""
    installation = Installation.current()
    days = [as_of - timedelta(days=back) for back in range(1 + OLDEST_DAYS * (as_of == installation.today()))]
    keys = [key.removesuffix(str(as_of)) + str(day) for day in days]
    row = StoredResult.objects.filter(key__in=keys).order_by("-key").first()
    result = load(kind, row.value) if row else None
    if row and (row.key, row.revision) == (key, installation.revision):
        return Latest(result, None)
    job = _job(key, installation.revision, handler, title=title, lock="plan", as_of=str(as_of), **arguments)
    return Latest(result, job, _poll_s(row))


def latest_of(work: Callable[..., T], asked: object, title: str, *, waits: bool, **arguments: Any) -> Latest[T]:
    """Of `work(**arguments)`, a module's function. The page does it if it is quick, and the first time if it `waits`.

    `asked` is what the page was asked for, such as a class's last week, whichever days that now means.
    """
    name, given = f"{work.__module__}.{work.__name__}", plain(arguments)
    key, revision = f"page:{hashlib.sha256(repr((name, asked)).encode()).hexdigest()}", Installation.current().revision
    row = StoredResult.objects.filter(key=key, computed_at__gt=timezone.now() - timedelta(days=OLDEST_DAYS)).first()
    is_current = row and (row.revision, row.value["arguments"]) == (revision, given)
    if not is_current and (row.value["took_s"] < QUICK_S if row else waits):
        return Latest(_work_out(key, work, arguments), None)
    result = load(get_type_hints(work)["return"], row.value["result"]) if row else None
    if is_current:
        return Latest(result, None)
    job = _job(key, revision, f"{__name__}.refresh", title=title, lock="pages", result_key=key, work=name, given=given)
    return Latest(result, job, _poll_s(row))


def refresh(job: Job, result_key: str, work: str, given: dict[str, Any]) -> None:
    function = import_string(work)
    kinds = get_type_hints(function)
    _work_out(result_key, function, {name: load(kinds[name], value) for name, value in given.items()})


def _work_out(key: str, work: Callable[..., T], arguments: dict[str, Any]) -> T:
    revision, started_s = Installation.current().revision, time.monotonic()
    result = work(**arguments)
    value = {"arguments": plain(arguments), "result": plain(result), "took_s": time.monotonic() - started_s}
    StoredResult.objects.update_or_create(key=key, defaults={"revision": revision, "value": value})
    return result


def _job(key: str, revision: int, handler: str, **options: Any) -> Job:
    """One job at a time for each result. One that left no current result is run again, after a pause if it failed."""
    if job := Job.objects.filter(key__startswith=f"{key}:", finished_at=None).first():
        return job
    job_key = f"{key}:{revision}"
    is_spent = Q(status=Job.Status.DONE) | Q(finished_at__lt=timezone.now() - RETRY_AFTER)
    Job.objects.filter(is_spent, key=job_key).update(key=None)
    return enqueue(handler, key=job_key, **options)


def _poll_s(row: StoredResult | None) -> int:
    return CALM_POLL_S if row and timezone.now() - row.computed_at < AT_ONCE else 1
