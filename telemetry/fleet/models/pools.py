from django.db import models

from telemetry.fleet.models.base import Named, between
from telemetry.fleet.models.offers import Offer
from telemetry.fleet.models.profiles import Profile


class Pool(Named):
    """Replicas of one profile that serve the same traffic."""

    key = "pools"

    profile = models.ForeignKey(Profile, models.PROTECT, related_name="pools")
    offer = models.ForeignKey(Offer, models.PROTECT, null=True, blank=True, help_text="How its machines are paid for.")
    replicas = models.PositiveIntegerField(null=True, blank=True, validators=between(0, 10**6))
    failure_domain = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=between(0, 10**6),
        help_text="Replicas that can fail together. If empty, those on one machine, or none for a one-machine pool.",
    )
    maintenance = models.PositiveIntegerField(
        default=0, blank=True, validators=between(0, 10**6), help_text="Replicas out of service for planned work."
    )
    min_replicas = models.PositiveIntegerField("fewest replicas", null=True, blank=True, validators=between(0, 10**6))
    max_replicas = models.PositiveIntegerField(
        "most replicas", null=True, blank=True, validators=between(1, 10**6), help_text="Only for an autoscaled pool."
    )
    protected_replicas = models.PositiveIntegerField(
        default=0,
        blank=True,
        validators=between(0, 10**6),
        help_text="Kept for interactive work even when it is quiet, and never lent to batch work.",
    )
    region = models.CharField(max_length=100, blank=True)
    use_modelled_rate = models.BooleanField(
        default=False, help_text="Plans on the model's replica rate even where a load test gives a measured one."
    )
    match = models.JSONField(default=dict, blank=True)

    @property
    def most_replicas(self) -> int:
        return self.max_replicas or self.replicas or 0

    def reserve_at(self, replicas: int) -> int:
        """Replicas held back when the pool has this many."""
        if self.failure_domain is not None:
            return self.failure_domain + self.maintenance
        per_machine = self.profile.replicas_per_machine
        return (max(1, int(per_machine)) if replicas > per_machine else 0) + self.maintenance

    @property
    def reserve(self) -> int:
        return self.reserve_at(self.most_replicas)
