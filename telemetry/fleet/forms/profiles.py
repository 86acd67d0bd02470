from telemetry.fleet.fields import PairsField
from telemetry.fleet.forms.base import SetupForm
from telemetry.fleet.models import Hardware, Profile


class HardwareForm(SetupForm):
    class Meta(SetupForm.Meta):
        model = Hardware


class ProfileForm(SetupForm):
    settings = PairsField(required=False, help_text="The runtime's, one a line: enable_prefix_caching = true")

    class Meta(SetupForm.Meta):
        model = Profile
