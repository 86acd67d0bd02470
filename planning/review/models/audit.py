from datetime import date
from typing import Any

from django.conf import settings
from django.db import models


def person(label: str | None = None, **options: Any) -> Any:
    return models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, verbose_name=label, related_name="+", **options)


class Versioned(models.Model):
    """A row that people edit. Its changes are in the audit trail, which is also how two edits are merged."""

    version = models.PositiveIntegerField(default=0, editable=False)

    class Meta:
        abstract = True

    @property
    def subject(self) -> str:
        return f"{self._meta.model_name}:{self.pk}"

    @property
    def trail_month(self) -> date | None:
        """The month of the review in whose trail its changes stand, if any."""
        return None


class Change(models.Model):
    """One line of the audit trail. Nothing updates or deletes one."""

    at = models.DateTimeField()
    by = models.TextField()
    month = models.DateField(null=True, db_index=True)
    subject = models.CharField(max_length=50, db_index=True)
    version = models.PositiveIntegerField()  # of the subject, after the change
    text = models.TextField()
    fields = models.JSONField(default=dict)  # each as [before, after]

    class Meta:
        ordering = ["-pk"]
