"""Results kept in the database so that pages need not compute them again.

Whatever writes something that a result depends on calls `inputs_changed`, which outdates them all.
"""

from collections.abc import Callable
from typing import TypeVar

from django.db.models import F

from capacity.models import Installation, StoredResult
from capacity.results import load, plain

T = TypeVar("T")


def inputs_changed() -> None:
    Installation.objects.update(revision=F("revision") + 1)


def stored(key: str, kind: type[T], compute: Callable[[], T]) -> T:
    """`compute()`, or its stored result while the inputs are unchanged. `key` must hold every argument."""
    revision = Installation.current().revision  # read first: a change during the work outdates its result
    if row := StoredResult.objects.filter(key=key, revision=revision).first():
        return load(kind, row.value)
    result = compute()
    StoredResult.objects.update_or_create(key=key, defaults={"revision": revision, "value": plain(result)})
    return result
