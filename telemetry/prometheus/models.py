from django.db import models

from telemetry.fleet.models import Source


class SyncState(models.Model):
    source = models.OneToOneField(Source, models.CASCADE, related_name="sync_state")
    until_s = models.BigIntegerField(null=True)  # everything before this has been pulled
    error = models.TextField(blank=True)
