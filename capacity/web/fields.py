"""Form fields that several apps use."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from capacity.errors import InputError
from capacity.times import YEARS, parse_zone


class DayField(forms.DateField):
    """ISO dates only, so that 01/02 is never guessed at."""

    input_formats = ["%Y-%m-%d"]
    default_error_messages = {"invalid": "Enter a date such as 2026-03-01."}
    widget = forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")

    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and value.year not in YEARS:
            raise ValidationError(f"Enter a date in the years {YEARS[0]} to {YEARS[-1]}.")


class ZoneField(forms.CharField):
    def to_python(self, value: Any) -> str:
        name = super().to_python(value)
        try:
            return parse_zone(name).key if name else ""
        except InputError as error:
            raise ValidationError(str(error)) from None
