from typing import Any

from django import forms

from capacity.models import Installation
from capacity.web.fields import DayField
from telemetry.fleet.fields import NameChoiceField
from telemetry.fleet.models import Pool, Profile


class ComparisonForm(forms.Form):
    baseline = NameChoiceField(Profile.objects.all(), to_field_name="name", help_text="The name of a profile.")
    candidate = NameChoiceField(Profile.objects.all(), to_field_name="name", help_text="The profile to judge by it.")


class ScoreForm(forms.Form):
    profile = NameChoiceField(Profile.active(), to_field_name="name")
    task = forms.CharField(max_length=200, help_text="As a floor names it, such as gsm8k or support-answers.")
    score = forms.FloatField(min_value=-1e9, max_value=1e9)
    stderr = forms.FloatField(label="Standard error", required=False, min_value=0, max_value=1e9)


class ReleaseForm(forms.Form):
    pool = NameChoiceField(Pool.active(), to_field_name="name")
    before = NameChoiceField(Profile.objects.all(), to_field_name="name", label="Ran this profile")
    until = DayField(label="Until", help_text="The first day of the release that followed.")

    def clean_until(self) -> Any:
        if self.cleaned_data["until"] > Installation.current().today():
            raise forms.ValidationError("Enter today or an earlier day.")
        return self.cleaned_data["until"]
