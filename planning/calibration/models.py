from django.db import models

from telemetry.fleet.models import Profile


class StoredFit(models.Model):
    """A profile's fitted model. Unlike other stored results, it outlives new telemetry."""

    profile = models.OneToOneField(Profile, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)  # of all that the fit read
    value = models.JSONField(null=True)  # a ReplicaModel, or null if the points give none
    checks = models.JSONField(null=True)  # a list of CheckedPoint, once it has been asked for
