from django.conf import settings
from django.db import models
from django.urls import reverse

from telemetry.fleet.models import Workload


class Review(models.Model):
    month = models.DateField(unique=True)  # its first day
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+")
    notes = models.TextField(blank=True)
    evidence = models.JSONField(default=dict)  # the results, as the API gives them
    sections = models.JSONField(default=list)  # the same, as the page and the report show them
    approved_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    approved_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.month:%B %Y}"

    def get_absolute_url(self) -> str:
        return reverse("review", args=[f"{self.month:%Y-%m}"])


class Decision(models.Model):
    class Status(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        DEFERRED = "deferred"

    review = models.ForeignKey(Review, models.CASCADE, related_name="decisions")
    subject = models.CharField(max_length=200)  # what it is about, so that a new draft finds it again
    proposal = models.TextField()
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)

    class Meta:
        ordering = ["pk"]


class Action(models.Model):
    METRICS = [("ttft", "TTFT p95 (s)"), ("tpot", "TPOT p95 (s)"), ("e2e", "Whole request p95 (s)")]

    review = models.ForeignKey(Review, models.CASCADE, related_name="actions")
    title = models.CharField(max_length=200)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    due_on = models.DateField()
    horizon = models.CharField(max_length=8, choices=[("short", "Short"), ("long", "Long")], default="short")
    workload = models.ForeignKey(Workload, models.PROTECT, verbose_name="class")
    metric = models.CharField(max_length=32, choices=METRICS)
    baseline = models.FloatField(null=True)
    goal = models.FloatField(help_text="At most this.")
    done_on = models.DateField(null=True)

    class Meta:
        ordering = ["pk"]
