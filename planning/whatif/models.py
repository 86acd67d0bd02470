from django.db import models
from django.urls import reverse

from capacity.jobs.models import Job
from telemetry.fleet.models import Pool


class Trial(models.Model):
    """A what-if question and its result, which stays as it was when the data changes."""

    name = models.CharField(max_length=200)
    pool = models.ForeignKey(Pool, models.CASCADE, related_name="+")
    options = models.JSONField(default=dict)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    answer = models.TextField(blank=True)
    result = models.JSONField(null=True)
    created_by = models.CharField(max_length=150, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    archived = models.BooleanField(default=False)  # left out of lists, while its link still works

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("trial", args=[self.pk])

    @property
    def status(self) -> str:
        if self.answer:
            return Job.Status.DONE
        return self.job.status if self.job else Job.Status.FAILED
