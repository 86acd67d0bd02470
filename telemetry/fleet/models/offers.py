from datetime import date
from decimal import Decimal
from typing import Any

from django.db import models

from telemetry.fleet.models.base import Dated, Named, between, in_effect
from telemetry.fleet.models.hardware import Hardware


def money(label: str, help_text: str = "") -> Any:
    return models.DecimalField(
        label,
        max_digits=20,
        decimal_places=8,
        null=True,
        blank=True,
        validators=between(0, 10**11),
        help_text=help_text,
    )


class Offer(Named):
    """A way to pay for a machine, or for tokens."""

    key = "offers"

    hardware = models.ForeignKey(Hardware, models.PROTECT, null=True, blank=True, help_text="Leave empty for an API.")
    model = models.CharField(max_length=200, blank=True, help_text="For an API: the model that it serves.")
    lead_days = models.PositiveIntegerField(
        "lead time (days)",
        default=0,
        blank=True,
        validators=between(0, 3650),
        help_text="From order to serving traffic.",
    )
    region = models.CharField(max_length=100, blank=True)
    term_months = models.PositiveIntegerField("commitment (months)", null=True, blank=True, validators=between(1, 240))
    ends_on = models.DateField("commitment ends on", null=True, blank=True)

    @property
    def kind(self) -> str:
        return self.hardware.kind if self.hardware else "api"

    def price_on(self, day: date) -> "Price":
        return in_effect(list(self.prices.all()), day) or Price(offer=self)


class Price(Dated):
    """An offer's cost lines, for one whole machine or a million tokens. A line that is not stated is 0."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="prices")
    per_hour = money("rent per hour", "For the whole machine.")
    purchase = money("purchase price")
    life_months = models.PositiveIntegerField("life (months)", null=True, blank=True, validators=between(1, 600))
    watts = money("power (W)")
    pue = models.DecimalField(
        "PUE", max_digits=6, decimal_places=4, null=True, blank=True, validators=between(1, 10), help_text="1 if empty."
    )
    per_kwh = money("price per kWh")
    per_month = money("other cost per month", "Space, support and staff.")
    per_million_input = money("per million input tokens")
    per_million_output = money("per million output tokens")

    def line(self, name: str) -> Decimal:
        return Decimal(getattr(self, name) or 0)
