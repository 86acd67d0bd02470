"""Results kept in the database, until something that they read is written, the day ends or the code changes.

No writer has anything to call: see capacity.inputs.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import date, datetime
from functools import lru_cache
from typing import Any, TypeVar, cast

from django.db.models import QuerySet

from capacity.inputs.code import code_version
from capacity.inputs.counts import are_unchanged
from capacity.inputs.reads import noting_reads, pass_up, unnoted
from capacity.models import Installation, StoredResult
from capacity.results import load, plain

T = TypeVar("T")
_may_compute = ContextVar("may_compute", default=True)


class NotStoredError(Exception):
    """Raised in place of computing, under `without_computing`."""

    def __init__(self, kind: type, outdated: StoredResult | None) -> None:
        self.kind, self.outdated = kind, outdated


def stored(key: str, kind: type[T], compute: Callable[[], T], *, before: date | None = None) -> T:
    """`compute()`, or its stored result while that is current.

    `key` must hold every argument. A record of the set-up needs only its id.
    `before` says that of the history only the days before it are used, so later rows outdate nothing.
    """
    row = find(key)
    return load(kind, row.value) if row and _is_usable(row) else _anew(key, kind, compute, before, row)


def stored_and_shared(key: str, kind: type[T], compute: Callable[[], T], *, before: date | None = None) -> T:
    """For a large result that is asked for again and again. Its callers share one object, and must not change it."""
    row = _rows(key).defer("value").first()
    if row and _is_usable(row):
        with suppress(StoredResult.DoesNotExist):  # it has just been replaced
            return cast(T, _shared(cast(type, kind), key, row.computed_at, tuple(row.reads.items())))
    return _anew(key, kind, compute, before, row)


def _is_usable(row: StoredResult) -> bool:
    """If so, the caller comes to depend on what it read."""
    if usable := is_current(row):
        pass_up(row.reads)
    return usable


def _anew(key: str, kind: type[T], compute: Callable[[], T], before: date | None, outdated: StoredResult | None) -> T:
    if not _may_compute.get():
        raise NotStoredError(kind, outdated)
    return compute_and_keep(key, compute, before)


@lru_cache(maxsize=8)
def _shared(kind: type, key: str, computed_at: datetime, reads: tuple[tuple[str, int], ...]) -> object:
    """`reads` tells two results apart even if the clock does not."""
    return load(kind, _rows(key).get(computed_at=computed_at).value)


def stored_by_content(key: str, kind: type[T], compute: Callable[[], T]) -> T:
    """For slow work whose `key` is a digest of all that it reads. Only a change of code outdates it."""
    if row := find(key):
        return load(kind, row.value)
    with unnoted():
        result = compute()
    _keep(key, value=plain(result))
    return result


def find(key: str) -> StoredResult | None:
    """Current or not. What other code has stored is never read."""
    return _rows(key).first()


def _rows(key: str) -> QuerySet[StoredResult]:
    return StoredResult.objects.filter(key=key, code=code_version())


def is_current(row: StoredResult) -> bool:
    return row.day == Installation.current().today() and are_unchanged(row.reads)


def compute_and_keep(key: str, compute: Callable[[], T], before: date | None = None) -> T:
    day = Installation.current().today()
    with noting_reads(before) as reads:
        result = compute()
    _keep(key, value=plain(result), day=day, reads=reads)
    return result


@contextmanager
def without_computing() -> Iterator[None]:
    token = _may_compute.set(False)
    try:
        yield
    finally:
        _may_compute.reset(token)


def _keep(key: str, **fields: Any) -> None:
    StoredResult.objects.update_or_create(key=key, defaults={"code": code_version(), **fields})
