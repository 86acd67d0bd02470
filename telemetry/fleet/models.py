"""What there is. Each field here is a key of the set-up file and a field of its form: see forms.py."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, ClassVar, Self, TypeVar

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from capacity.errors import InputError
from telemetry.calc.targets import Targets, parse_targets


def between(low: float, high: float) -> list[Any]:
    return [MinValueValidator(low), MaxValueValidator(high)]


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


class Named(models.Model):
    key: ClassVar[str]  # its list in the set-up file

    name = models.CharField(max_length=100, unique=True)
    archived = models.BooleanField(default=False, help_text="Leaves it out of plans and lists, and keeps its history.")

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("setup-detail", args=[self.key, self.pk])

    @classmethod
    def active(cls) -> models.QuerySet[Self]:
        return cls._default_manager.filter(archived=False)

    @classmethod
    def named(cls, name: str) -> Self:
        if "\0" not in name and (found := cls._default_manager.filter(name=name).first()):
            return found
        known = ", ".join(cls.active().values_list("name", flat=True)[:20])
        hint = f"Choose from: {known}." if known else "Add it to the set-up first."
        raise InputError(f"There is no {cls._meta.verbose_name} named {name!r}. {hint}")


class Dated(models.Model):
    """One version of something that changes. The first applies to all history."""

    effective = models.DateField(null=True, blank=True)

    class Meta:
        abstract = True
        ordering = [models.F("effective").asc(nulls_first=True)]


D = TypeVar("D", bound=Dated)


def in_effect(versions: Sequence[D], day: date) -> D | None:
    started = [version for version in versions if version.effective is None or version.effective <= day]
    return started[-1] if started else versions[0] if versions else None


class Source(Named):
    key = "sources"

    url = models.CharField("address", max_length=500, help_text="Prometheus's address, such as http://127.0.0.1:9090.")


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


class Profile(Named):
    """What one replica is."""

    key = "profiles"

    model = models.CharField(max_length=200, help_text="Profiles and API offers of one model are compared.")
    hardware = models.ForeignKey(Hardware, models.PROTECT)
    devices = models.PositiveIntegerField("devices per replica", default=1, blank=True, validators=between(1, 4096))
    runtime = models.CharField(max_length=100, blank=True, help_text="With its version, such as vllm 0.11.0.")
    precision = models.CharField(max_length=32, blank=True, help_text="Such as bf16 or fp8.")

    @property
    def replicas_per_machine(self) -> float:
        """Whole replicas, or a fraction for a replica that spans several machines."""
        return self.hardware.devices // self.devices or 1 / -(-self.devices // self.hardware.devices)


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
    region = models.CharField(max_length=100, blank=True)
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


class Workload(Named):
    """A workload class: traffic with one owner, one unit, targets and a priority."""

    key = "classes"
    UNITS = [
        ("request", "Request"),
        ("image", "Image"),
        ("audio_second", "Second of audio"),
        ("sample", "Training sample"),
    ]

    owner = models.CharField(max_length=100, blank=True)
    kind = models.CharField(
        max_length=16,
        choices=[("interactive", "Interactive: a person waits"), ("batch", "Batch: it has a deadline")],
        default="interactive",
        blank=True,
    )
    unit = models.CharField(max_length=16, choices=UNITS, default="request", blank=True)
    priority = models.FloatField(default=0, blank=True, help_text="The higher goes first.")
    pool = models.ManyToManyField(Pool, blank=True, related_name="workloads", verbose_name="pools")
    shares = models.JSONField(default=dict, blank=True)  # by the pool's id, so that a rename keeps them
    source = models.ManyToManyField(Source, blank=True, related_name="workloads", verbose_name="sources")
    match = models.JSONField(default=dict, blank=True)

    burst_ratio = models.FloatField(
        null=True,
        blank=True,
        validators=between(1, 1000),
        help_text="Busiest five minutes over busiest hour. Used until five-minute data shows it.",
    )
    peak_to_mean = models.FloatField(
        "busiest hour over daily mean",
        null=True,
        blank=True,
        validators=between(1, 1000),
        help_text="For daily totals. Used until a week of hourly data shows it.",
    )
    input_tokens = models.FloatField(
        "typical input tokens", null=True, blank=True, validators=between(0, 10**8), help_text="If the data has none."
    )
    output_tokens = models.FloatField("typical output tokens", null=True, blank=True, validators=between(0, 10**8))
    expected_per_day = models.FloatField(
        "expected requests a day",
        null=True,
        blank=True,
        validators=between(0, 10**13),
        help_text="For a new service. Used until there are two weeks of history.",
    )

    class Meta(Named.Meta):
        verbose_name = "class"
        verbose_name_plural = "classes"

    def get_absolute_url(self) -> str:
        return reverse("class", args=[self.pk])

    def target_lines_on(self, day: date) -> list[str]:
        version = in_effect(list(self.target_sets.all()), day)
        return version.targets if version else []

    def targets_on(self, day: date) -> Targets:
        return parse_targets(self.target_lines_on(day))

    def target_changes(self) -> list[date]:
        return [version.effective for version in list(self.target_sets.all())[1:] if version.effective]


class TargetSet(Dated):
    workload = models.ForeignKey(Workload, models.CASCADE, related_name="target_sets")
    targets = models.JSONField(default=list, blank=True)
