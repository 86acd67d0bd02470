"""The filters of the curve pages, which the API shares."""

from typing import Any

from django import forms

from planning.performance.overlay import CurveOverlay, overlay
from telemetry.fleet.models import Profile, Workload

MOST_OVERLAID = 8  # the palette's colours


class CurveForm(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["class"] = forms.ModelChoiceField(
            Workload.active(),
            to_field_name="name",
            required=False,
            label="Targets of",
            empty_label="The classes served",
            help_text="The class whose targets judge the curves.",
        )


class OverlayForm(CurveForm):
    profile = forms.ModelMultipleChoiceField(
        Profile.active().select_related("hardware"),
        to_field_name="name",
        required=False,
        label="Profiles",
        help_text="Repeat it for each. If left out, those with a load test of the most tested model.",
    )
    input_tokens = forms.FloatField(required=False, min_value=0, max_value=10**8, label="Tokens in")
    output_tokens = forms.FloatField(required=False, min_value=0, max_value=10**8, label="Tokens out")

    def clean_profile(self) -> list[Profile]:
        chosen = list(self.cleaned_data["profile"])
        if len(chosen) > MOST_OVERLAID:
            raise forms.ValidationError(f"Choose at most {MOST_OVERLAID}.")
        return chosen or _most_tested()


def asked_overlay(asked: dict[str, Any]) -> CurveOverlay:
    return overlay(asked["profile"], asked["class"], asked["input_tokens"], asked["output_tokens"])


def _most_tested() -> list[Profile]:
    tested = list(Profile.active().filter(points__upload__published=True).distinct().select_related("hardware"))
    models = [profile.model for profile in tested]
    commonest = max(models, key=models.count, default=None)
    return [profile for profile in tested if profile.model == commonest][:MOST_OVERLAID]
