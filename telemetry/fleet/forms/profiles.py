from typing import Any

from django.utils import timezone

from telemetry.fleet.fields import ConfigField, LinesField, PairsField
from telemetry.fleet.forms.base import SetupForm
from telemetry.fleet.models import Hardware, Profile


class HardwareForm(SetupForm):
    class Meta(SetupForm.Meta):
        model = Hardware


class ProfileForm(SetupForm):
    model_aliases = LinesField(
        required=False, label="Other names of the model", help_text="What load tests call it, one a line."
    )
    settings = PairsField(required=False, help_text="The runtime's, one a line: enable_prefix_caching = true")
    config = ConfigField(
        label="config.json",
        required=False,
        help_text="Its text, for a model that the calculator does not know by name.",
    )
    groups = {
        "The runtime's limits and settings": ("max_batch", "token_budget", "kv_tokens", "settings"),
        "Load tests that call the model something else": ("model_aliases",),
        "The model's size, for estimates": ("config", "parameters_b", "active_parameters_b", "kv_kb_per_token"),
    }

    class Meta(SetupForm.Meta):
        model = Profile

    def save(self, commit: bool = True) -> Any:
        before = Profile.objects.filter(pk=self.instance.pk).first()
        profile = super().save(commit)
        if before and before.kind != profile.kind:
            change = before.kind | {"until": timezone.now().isoformat(), "then": profile.kind}
            profile.changes = [*before.changes, change | {"is_correction": bool(self.cleaned_data.get("all_history"))}]
            profile.save(update_fields=["changes"])
        return profile
