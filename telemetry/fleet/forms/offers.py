from typing import Any

from django import forms

from telemetry.fleet.forms.base import SetupForm, form_field
from telemetry.fleet.models import Offer, Price

PRICE_FIELDS = forms.fields_for_model(Price, exclude=["offer", "effective"], formfield_callback=form_field)


class OfferForm(SetupForm):
    versions = "prices"
    dated_fields = tuple(PRICE_FIELDS)

    class Meta(SetupForm.Meta):
        model = Offer

    def check(self, data: dict[str, Any]) -> None:
        token_lines = [name for name in self.dated_fields if name.startswith("per_million") and data[name] is not None]
        machine_lines = [name for name in ("per_hour", "purchase", "watts") if data[name] is not None]
        if not data["hardware"] and not data["model"]:
            self.add_error("hardware", "Name the hardware, or for an API the model.")
        elif data["hardware"] and token_lines:
            self.add_error(token_lines[0], "An offer is for a machine or for tokens, not both.")
        elif not data["hardware"] and machine_lines:
            self.add_error(machine_lines[0], "This is a machine's cost, and the offer names no hardware.")
        if data["purchase"] and not data["life_months"]:
            self.add_error("life_months", "A purchase needs the months over which it is spread.")


OfferForm.base_fields.update(PRICE_FIELDS)
