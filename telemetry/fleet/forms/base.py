from collections.abc import Iterator
from copy import copy
from datetime import date
from typing import Any, ClassVar, Self

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from capacity.models import Installation
from capacity.records.forms import RecordForm
from capacity.results import plain
from capacity.web.fields import DayField
from telemetry.fleet import dating
from telemetry.fleet.fields import NameChoiceField, NamesField
from telemetry.fleet.models import EVER, Changing, Dated, Pool, in_effect
from telemetry.models import DailyDemand

CHANGE_FIELDS = ("effective", "all_history", "archived", "added_on")


def form_field(field: models.Field, **options: Any) -> forms.Field | None:
    if isinstance(field, models.ManyToManyField):
        return field.formfield(form_class=NamesField, to_field_name="name", **options)
    if isinstance(field, models.ForeignKey):
        return field.formfield(form_class=NameChoiceField, to_field_name="name", **options)
    if isinstance(field, models.DateField):
        return field.formfield(form_class=DayField, **options)
    # A dated model's fields are on its owner's form, where no model validation would reach them.
    ranges = [check for check in field.validators if isinstance(check, MinValueValidator | MaxValueValidator)]
    return field.formfield(validators=ranges if issubclass(field.model, Dated) else [], **options)


def tidy(value: Any) -> Any:
    """A decimal without the zeros that the database pads it with."""
    return type(value)(f"{value.normalize():f}") if hasattr(value, "normalize") else value


def _is_stated(field: forms.BoundField) -> bool:
    return bool(field.value()) and str(field.value()) != str(field.field.initial)


class SetupForm(RecordForm):
    """`initial` holds what the set-up file would say: names in place of ids, and the dated fields of today."""

    versions: ClassVar[str] = ""  # the relation to its Dated model, if it has one
    dated_fields: ClassVar[tuple[str, ...]] = ()
    groups: ClassVar[dict[str, tuple[str, ...]]] = {}  # fields that the page folds away, by heading
    open_groups: ClassVar[tuple[str, ...]] = ()  # the headings that a new entry starts with unfolded

    class Meta:
        exclude: list[str] = []
        formfield_callback = form_field

    def __init__(
        self, *args: Any, instance: Any = None, today: date | None = None, on: date | None = None, **kwargs: Any
    ) -> None:
        """`on` is the day whose values it starts from."""
        self.today = today or Installation.current().today()
        self.shown: dict[str, Any] = {}
        self.is_first_set_up: bool | None = None  # for a caller that adds several entries at once
        self.may_take_back_orders = True
        self.kept: dict[str, Any] = {}  # stated, and left as orders made them
        if isinstance(instance, Changing) and instance.pk:
            self.shown, instance = instance.values_on(on or self.today), copy(instance)
            instance.take(self.shown)
        super().__init__(*args, instance=instance, **kwargs)
        if current := in_effect(self.history_of(self.instance), on or self.today):
            self.initial.update(self.dated_values(current))
        if self.is_dated:
            self.fields["effective"] = DayField(
                required=False,
                label="A change applies from",
                help_text="Today if empty. The first version applies to all history.",
            )
            self.fields["all_history"] = forms.BooleanField(
                required=False, label="It was a mistake: correct it for all history"
            )
        self.fields["archived"] = self.fields.pop("archived")

    @property
    def is_dated(self) -> bool:
        return bool(self.versions) or isinstance(self.instance, Changing)

    @property
    def version_keys(self) -> list[str]:
        """Those of an item of the file's `history`."""
        own = [name.removesuffix("_ids").removesuffix("_id") for name in getattr(self.instance, "dated", ())]
        return [*self.dated_fields, *own, "effective"] if self.is_dated else []

    def reopened(self, record: models.Model) -> Self:
        return type(self)(instance=record, today=self.today, on=self._day())

    def when(self) -> str:
        if getattr(self, "cleaned_data", {}).get("all_history"):
            return " for all history"
        return f" from {day}" if (day := self._day()) not in (None, EVER) else ""

    def _day(self) -> date | None:
        """The day on which a valid edit first shows, if it is stated. A holding to come shows on its first."""
        data = getattr(self, "cleaned_data", {})
        is_to_come = (data.get("starts_on") or EVER) > self.today and "starts_on" in self.changed_data
        return data.get("effective") or (data["starts_on"] if is_to_come else None)

    def leading_fields(self) -> list[forms.BoundField]:
        placed = {*CHANGE_FIELDS, *(name for names in self.groups.values() for name in names)}
        return [field for field in self.visible_fields() if field.name not in placed]

    def change_fields(self) -> list[forms.BoundField]:
        """A new entry has no earlier version, and no reason to be archived."""
        fields = [self[name] for name in CHANGE_FIELDS if name in self.fields]
        return [field for field in fields if self.instance.pk or field.errors]

    def folds(self) -> Iterator[tuple[str, list[forms.BoundField], bool]]:
        """Each group's heading, its fields, and whether it is open. No value or error is ever folded away."""
        for heading, names in self.groups.items():
            fields = [self[name] for name in names]
            is_usual = heading in self.open_groups and not self.instance.pk
            yield heading, fields, is_usual or any(field.errors or _is_stated(field) for field in fields)

    @classmethod
    def history_of(cls, entry: models.Model) -> list[Any]:
        return list(getattr(entry, cls.versions).all()) if cls.versions and entry.pk else []

    def dated_values(self, version: Dated) -> dict[str, Any]:
        return {name: tidy(getattr(version, name)) for name in self.dated_fields}

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        for field in self.instance._meta.fields:
            if field.has_default() and field.name in data and data[field.name] in (None, ""):
                data[field.name] = field.get_default()
        if data.get("all_history") and data.get("effective"):
            self.add_error("effective", "A correction for all history has no date. Give one or the other.")
        if not self.errors:
            self.check(data)
        return data

    def check(self, data: dict[str, Any]) -> None:
        """Checks that span fields, made once each field is valid."""

    def save(self, commit: bool = True) -> Any:
        data, entry = self.cleaned_data, self.instance
        edit = dating.Edit(self.today, data.get("effective"), bool(data.get("all_history")))
        if not self.shown and hasattr(entry, "added_on") and not entry.added_on and not edit.effective:
            is_first = is_first_set_up() if self.is_first_set_up is None else self.is_first_set_up
            entry.added_on = None if is_first else self.today
        super().save()
        if self.shown:
            changed = self._changed()
            entry.take(self.shown)
            dating.record(entry, changed, edit)
        elif isinstance(entry, Changing):
            dating.begin(entry, edit)
        if self.versions:
            self._save_version({name: data[name] for name in self.dated_fields}, edit)
        return entry

    def _changed(self) -> dict[str, Any]:
        """Of the entry's own dated fields."""
        entry = self.instance
        vars(entry).pop("pool_ids", None)
        typed = plain({name: getattr(entry, name) for name in entry.dated})
        stale = {} if self.may_take_back_orders else entry.before_orders
        self.kept = {name: typed[name] for name, old in stale.items() if self.shown[name] != typed[name] in old}
        return {name: value for name, value in typed.items() if value != self.shown[name] and name not in self.kept}

    def _save_version(self, values: dict[str, Any], edit: dating.Edit) -> None:
        versions, history = getattr(self.instance, self.versions), self.history_of(self.instance)
        current = in_effect(history, edit.day)
        if current is None:
            if any(value not in (None, [], "") for value in values.values()):
                versions.create(**values)
        elif changed := {name: value for name, value in values.items() if value != self.dated_values(current)[name]}:
            if edit.is_correction or edit.effective == EVER:
                last = self.today if edit.is_correction else EVER
                past = [each.pk for each in history if each == current or (each.effective or EVER) <= last]
                versions.filter(pk__in=past).update(**changed)
            else:
                versions.update_or_create(effective=edit.day, defaults=values)


def is_first_set_up() -> bool:
    """Until there are both pools and traffic, no day has a cost that an addition could change."""
    return not (Pool.objects.exists() and DailyDemand.objects.exists())
