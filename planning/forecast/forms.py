from typing import Any

from django import forms

from capacity.web.fields import DayField
from capacity.web.pages import valid
from planning.forecast.calc.results import Plan
from planning.forecast.plan import MAX_MONTHS, current_plan


class PlanForm(forms.Form):
    as_of = DayField(required=False, help_text="Only data before this day is used. Today if empty.")
    months = forms.IntegerField(required=False, min_value=1, max_value=MAX_MONTHS, help_text="12 if empty.")


def asked_plan(query: Any) -> Plan:
    fields = valid(PlanForm(query))
    return current_plan(fields["as_of"], fields["months"] or 12)
