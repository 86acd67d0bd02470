from django.db import models

from telemetry.fleet.models import Dated, Pool, Profile
from telemetry.models import Upload


class StoredScore(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="scores")
    profile = models.ForeignKey(Profile, models.PROTECT, related_name="scores")
    values = models.JSONField()  # a calc.quality.Score


class Release(Dated):
    """The profile that a pool ran from a day on. A pool with none has always run its present profile."""

    pool = models.ForeignKey(Pool, models.CASCADE, related_name="releases")
    profile = models.ForeignKey(Profile, models.PROTECT)
