from urllib.parse import urlsplit

from django import forms

from telemetry.fleet.forms.base import SetupForm
from telemetry.fleet.models import Source


class SourceForm(SetupForm):
    role = "admin"

    class Meta(SetupForm.Meta):
        model = Source

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"].rstrip("/")
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or parts.query or parts.fragment:
            raise forms.ValidationError("Enter an address that starts with http:// or https://, with no query.")
        if parts.username or parts.password:
            raise forms.ValidationError("Leave credentials out of the address: they would be stored.")
        return url
