"""Settings that only costing needs."""

import calendar

from django.db import models

from telemetry.fleet.models import Workload, between


class CostSettings(models.Model):
    """At most one row."""

    fiscal_year_starts = models.PositiveSmallIntegerField(
        "fiscal year starts in", default=1, choices=list(enumerate(calendar.month_name))[1:]
    )
    output_weight = models.FloatField(
        "cost of an output token, in input tokens",
        default=4,
        validators=between(0.01, 1000),
        help_text="Shares a pool's cost between classes and tenants, and between input and output.",
    )

    @classmethod
    def current(cls) -> "CostSettings":
        return cls.objects.first() or cls(pk=1)


class Site(models.Model):
    """An edge site, or several that are alike."""

    name = models.CharField(
        max_length=100, unique=True, help_text="Pools and owned machines whose region has this name are at the site."
    )
    count = models.PositiveIntegerField(
        "sites like it", default=1, validators=between(1, 10**5), help_text="Demand is split evenly between them."
    )
    max_watts = models.PositiveIntegerField(
        "power limit (W)",
        null=True,
        blank=True,
        validators=between(1, 10**8),
        help_text="For new machines at one site.",
    )
    no_gpu = models.BooleanField("no GPU", default=False)
    data_stays = models.BooleanField("data may not leave", default=False)
    classes = models.ManyToManyField(Workload, blank=True, related_name="sites", help_text="Those that run there.")
    escalated_share = models.FloatField(
        "share escalated to the centre", default=0, validators=between(0, 0.99), help_text="0.1 is 10% of requests."
    )

    def __str__(self) -> str:
        return self.name
