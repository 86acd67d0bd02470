from telemetry.fleet.fields import PairsField
from telemetry.fleet.forms.base import SetupForm
from telemetry.fleet.models import Hardware, Profile


class HardwareForm(SetupForm):
    class Meta(SetupForm.Meta):
        model = Hardware


class ProfileForm(SetupForm):
    settings = PairsField(required=False, help_text="The runtime's, one a line: enable_prefix_caching = true")
    groups = {
        "The runtime's limits and settings": ("max_batch", "token_budget", "kv_tokens", "settings"),
        "The model's size, for estimates": ("parameters_b", "active_parameters_b", "kv_kb_per_token"),
    }

    class Meta(SetupForm.Meta):
        model = Profile
