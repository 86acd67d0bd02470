from django.db import models

from telemetry.fleet.models.base import Named, between


class Hardware(Named):
    """One machine."""

    key = "hardware"

    kind = models.CharField(max_length=8, choices=[("gpu", "GPU"), ("cpu", "CPU")], default="gpu", blank=True)
    devices = models.PositiveIntegerField(
        default=1, blank=True, validators=between(1, 4096), help_text="GPUs in one machine. 1 for a CPU server."
    )
    memory_gb = models.FloatField("memory per device (GB)", null=True, blank=True, validators=between(0.1, 10**6))

    class Meta(Named.Meta):
        verbose_name_plural = "hardware"
