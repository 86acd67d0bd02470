"""The audit trail, and edits that lose nothing.

An edit names the version that its author saw. The trail gives what each field held at that version, so the edit is
merged field by field with whatever was saved since. Only two different values for one field are a conflict.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, TypeVar

from django.db import models, transaction
from django.utils import timezone

from capacity.accounts.models import User
from capacity.errors import InputError
from capacity.models import Installation
from capacity.results import plain
from planning.review.models import Change, Versioned

V = TypeVar("V", bound=Versioned)


@dataclass(frozen=True)
class Stamp:
    """Who acts, and when. Without a person it is Loadline itself."""

    by: User | None = None
    at: datetime = field(default_factory=timezone.now)

    @classmethod
    def of_user(cls, pk: int | None) -> "Stamp":
        return cls(User.objects.get(pk=pk) if pk else None)

    @property
    def name(self) -> str:
        return str(self.by) if self.by else "Loadline"

    @property
    def today(self) -> date:
        return timezone.localdate(self.at, Installation.current().zone)


@dataclass(frozen=True)
class Seen:
    """What an edit's author had in front of them."""

    version: int | None = None  # None: whatever is there now
    overrules: int = 0  # they were told of the conflicts up to this version, and saved again


UNVERSIONED = Seen()


class ConflictError(InputError):
    """Someone else changed the same thing first. Nothing was saved."""

    def __init__(self, message: str, version: int) -> None:
        super().__init__(message)
        self.version = version


def record(row: Versioned, stamp: Stamp, text: str, fields: Mapping[str, Any] | None = None) -> None:
    Change.objects.create(
        at=stamp.at,
        by=stamp.name,
        month=row.trail_month,
        subject=row.subject,
        version=row.version,
        text=text,
        fields=fields or {},
    )


def locked(row: V) -> V:
    """The row as it is now, held until the transaction ends."""
    return type(row)._default_manager.select_for_update().get(pk=row.pk)


@transaction.atomic
def edit(row: V, stamp: Stamp, values: Mapping[str, Any], seen: Seen = UNVERSIONED, text: str = "") -> V:
    """Saves the values that their author changed, and returns the row as it now is."""
    row = locked(row)
    changed = {name: value for name, value in values.items() if _kept(value) != _kept(getattr(row, name))}
    if seen.version is not None:
        changed = _merged(row, changed, seen)
    if not changed:
        return row
    fields = {name: [_kept(getattr(row, name)), _kept(value)] for name, value in changed.items()}
    text = text or f"Changed {row}: {'; '.join(_described(row, name, *pair) for name, pair in fields.items())}."
    for name, value in changed.items():
        setattr(row, name, value)
    row.version += 1
    row.save(update_fields=[*changed, "version"])
    record(row, stamp, text, fields)
    return row


def _merged(row: Versioned, values: dict[str, Any], seen: Seen) -> dict[str, Any]:
    """`values`, less those that are only stale."""
    since = list(Change.objects.filter(subject=row.subject, version__gt=seen.version).order_by("pk"))
    mine, conflicts = {}, []
    for name, value in values.items():
        theirs = [change for change in since if name in change.fields]
        if theirs and _kept(value) == theirs[0].fields[name][0]:
            continue
        mine[name] = value
        if theirs and (last := theirs[-1]).version > seen.overrules:
            conflicts.append(f"{last.by} set the {_label(row, name)} to {_quoted(last.fields[name][1])}")
    if conflicts:
        raise ConflictError(f"While you were editing, {' and '.join(conflicts)}. Nothing was saved.", row.version)
    return mine


def _kept(value: Any) -> Any:
    """A value as the trail keeps it: another row by its unique name."""
    if isinstance(value, models.Model):
        return getattr(value, "username", None) or str(value)
    return plain(value)


def _described(row: Versioned, name: str, before: Any, after: Any) -> str:
    return f"{_label(row, name)} from {_quoted(before)} to {_quoted(after)}"


def _label(row: Versioned, name: str) -> str:
    return str(getattr(row._meta.get_field(name), "verbose_name", name))


def _quoted(value: Any) -> str:
    if isinstance(value, list):
        value = ", ".join(value)
    return "nothing" if value in (None, "") else f"“{value}”"
