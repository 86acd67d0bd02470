"""Results for pages, which never wait long: the last one that was worked out, and the job that is refreshing it."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, TypeVar, get_type_hints

from django.apps import apps
from django.db.models import Model, Q
from django.utils import timezone
from django.utils.module_loading import import_string

from capacity.inputs.counts import counts_now
from capacity.jobs.models import Job
from capacity.jobs.running import enqueue
from capacity.models import Installation, StoredResult
from capacity.results import load, plain
from capacity.stored import NotStoredError, compute_and_keep, find, is_current, without_computing

T = TypeVar("T")
RETRY_AFTER = timedelta(minutes=1)
LATE = timedelta(seconds=30)
OLDEST = timedelta(days=7)  # an outdated result is shown for this long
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


def latest(
    work: Callable[..., T], title: str, *, stores: bool = False, waits: bool = False, asked: object = None, **given: Any
) -> Latest[T]:
    """Of `work(**given)`, an annotated function of a module. Its arguments are plain values or saved records.

    `stores` says that `work` is a call of `stored`, so whoever computes that result computes it for the page too.
    Other work is done by the page itself if it was quick last time, and the stored results that it uses are current.
    With `waits`, the page waits for a first result, and for those stored results too.
    `asked` is the question, such as a class's last week, where its arguments move from one day to the next.
    """
    name, kind = f"{work.__module__}.{work.__name__}", get_type_hints(work)["return"]
    arguments = {each: _pack(value) for each, value in given.items()}
    key = _key(name, arguments, asked)
    row = find(key)
    if row and row.value["arguments"] == arguments and is_current(row):
        return Latest(load(kind, row.value["result"]), None)
    shown = (row, row.value["result"]) if row and row.computed_at > timezone.now() - OLDEST else None
    was_quick = not stores and shown and shown[0].value["took_s"] < QUICK_S
    if stores or (was_quick and not waits):  # it may have been quick only because what it uses was stored
        try:
            with without_computing():
                return Latest(_work_out(key, work, given), None)
        except NotStoredError as missing:
            if stores and missing.outdated and missing.kind == kind:
                shown = missing.outdated, missing.outdated.value
    if waits and (was_quick or not shown):
        return Latest(_work_out(key, work, given), None)
    job = _job(key, title=title, lock="plan" if stores else "pages", result_key=key, work=name, given=arguments)
    return Latest(load(kind, shown[1]), job, _poll_s(shown[0])) if shown else Latest(None, job)


def refresh(job: Job, result_key: str, work: str, given: dict[str, Any]) -> None:
    function = import_string(work)
    kinds = get_type_hints(function)
    _work_out(result_key, function, {name: _unpack(kinds[name], value) for name, value in given.items()})


def _work_out(key: str, work: Callable[..., T], given: dict[str, Any]) -> T:
    def timed() -> dict[str, Any]:
        started_s, result = time.monotonic(), work(**given)
        arguments = {name: _pack(value) for name, value in given.items()}
        return {"arguments": arguments, "result": result, "took_s": time.monotonic() - started_s}

    result: T = compute_and_keep(key, timed)["result"]
    return result


def _key(name: str, arguments: dict[str, Any], asked: object) -> str:
    """Yesterday's answer about its own day is the last answer about today."""
    today = str(Installation.current().today())
    question = asked or [(each, "today" if value == today else value) for each, value in sorted(arguments.items())]
    return f"page:{hashlib.sha256(repr((name, question)).encode()).hexdigest()}"


def _pack(value: Any) -> Any:
    return {"record": [value._meta.label, value.pk]} if isinstance(value, Model) else plain(value)


def _unpack(kind: type, value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"record"}:
        label, pk = value["record"]
        return apps.get_model(label)._default_manager.get(pk=pk)
    return None if value is None else load(kind, value)


def _job(key: str, **options: Any) -> Job:
    """One job at a time for each result. One that failed is run again after a pause, or after an edit."""
    if job := Job.objects.filter(key__startswith=f"{key}:", finished_at=None).first():
        return job
    job_key = f"{key}:{sum(count for name, count in counts_now().items() if not name.startswith('capacity_'))}"
    is_spent = Q(status=Job.Status.DONE) | Q(finished_at__lt=timezone.now() - RETRY_AFTER)
    Job.objects.filter(is_spent, key=job_key).update(key=None)
    return enqueue(f"{__name__}.refresh", key=job_key, **options)


def _poll_s(row: StoredResult) -> int:
    return CALM_POLL_S if timezone.now() - row.computed_at < AT_ONCE else 1
