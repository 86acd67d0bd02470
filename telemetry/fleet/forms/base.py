from collections.abc import Iterator
from datetime import date
from typing import Any, ClassVar

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from capacity.models import Installation
from capacity.web.fields import DayField
from telemetry.fleet.fields import NameChoiceField, NamesField
from telemetry.fleet.models import Dated, in_effect

CHANGE_FIELDS = ("effective", "archived")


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


def _tidy(value: Any) -> Any:
    """A decimal without the zeros that the database pads it with."""
    return type(value)(f"{value.normalize():f}") if hasattr(value, "normalize") else value


def _is_stated(field: forms.BoundField) -> bool:
    return bool(field.value()) and str(field.value()) != str(field.field.initial)


class SetupForm(forms.ModelForm):
    """`initial` holds what the set-up file would say: names in place of ids, and the dated fields of today."""

    role = "editor"
    versions: ClassVar[str] = ""  # the relation to its Dated model, if it has one
    dated_fields: ClassVar[tuple[str, ...]] = ()
    groups: ClassVar[dict[str, tuple[str, ...]]] = {}  # fields that the page folds away, by heading
    open_groups: ClassVar[tuple[str, ...]] = ()  # the headings that a new entry starts with unfolded

    class Meta:
        exclude: list[str] = []
        formfield_callback = form_field

    def __init__(self, *args: Any, today: date | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.today = today or Installation.current().today()
        for name, field in self.fields.items():
            if isinstance(field, NamesField):
                self.initial[name] = [item.name for item in self.initial.get(name, [])]
            elif isinstance(field, NameChoiceField) and self.instance.pk:
                self.initial[name] = getattr(getattr(self.instance, name), "name", None)
        if current := in_effect(self.history(), self.today):
            self.initial.update(self.dated_values(current))
        if self.versions:
            self.fields["effective"] = DayField(
                required=False,
                label="A change applies from",
                help_text="Today if empty. The first version applies to all history.",
            )
        self.fields["archived"] = self.fields.pop("archived")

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

    def history(self) -> list[Any]:
        return list(getattr(self.instance, self.versions).all()) if self.versions and self.instance.pk else []

    def dated_values(self, version: Dated) -> dict[str, Any]:
        return {name: _tidy(getattr(version, name)) for name in self.dated_fields}

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        for field in self.instance._meta.fields:
            if field.has_default() and field.name in data and data[field.name] in (None, ""):
                data[field.name] = field.get_default()
        if not self.errors:
            self.check(data)
        return data

    def check(self, data: dict[str, Any]) -> None:
        """Checks that span fields, made once each field is valid."""

    def save(self, commit: bool = True) -> Any:
        instance = super().save()
        if self.versions:
            self._save_version(
                {name: self.cleaned_data[name] for name in self.dated_fields}, self.cleaned_data["effective"]
            )
        return instance

    def _save_version(self, values: dict[str, Any], effective: date | None) -> None:
        versions, history = getattr(self.instance, self.versions), self.history()
        current = in_effect(history, effective or self.today)
        if current is None:
            if any(value not in (None, [], "") for value in values.values()):
                versions.create(**values)
        elif self.dated_values(current) != values:
            versions.update_or_create(effective=effective or self.today, defaults=values)
