from copy import copy
from datetime import datetime, timedelta
from typing import Any

from django.db import models

from telemetry.calc.model_names import is_same_model
from telemetry.fleet.models.base import between
from telemetry.fleet.models.hardware import Hardware
from telemetry.fleet.models.versions import Changing

RUNTIME_FIELDS = ("runtime", "max_batch", "token_budget", "kv_tokens", "settings")


class Profile(Changing):
    """What one replica is."""

    key = "profiles"
    dated = ("hardware_id", "devices", *RUNTIME_FIELDS)

    model = models.CharField(max_length=200, help_text="Profiles and API offers of one model are compared.")
    model_aliases = models.JSONField(
        "other names of the model", default=list, blank=True, help_text="What load tests call it, one a line."
    )
    hardware = models.ForeignKey(Hardware, models.PROTECT)
    devices = models.PositiveIntegerField("devices per replica", default=1, blank=True, validators=between(1, 4096))
    runtime = models.CharField(max_length=100, blank=True, help_text="With its version, such as vllm 0.11.0.")
    precision = models.CharField(max_length=32, blank=True, help_text="Such as bf16 or fp8.")
    max_batch = models.PositiveIntegerField(
        "batch limit", null=True, blank=True, validators=between(1, 65536), help_text="vLLM's --max-num-seqs."
    )
    token_budget = models.PositiveIntegerField(
        null=True, blank=True, validators=between(1, 10**7), help_text="Tokens in one step: --max-num-batched-tokens."
    )
    kv_tokens = models.PositiveIntegerField(
        "KV cache (tokens)", null=True, blank=True, validators=between(1, 10**9), help_text="Estimated if empty."
    )
    config = models.TextField("config.json", blank=True, default="")
    parameters_b = models.FloatField(
        "parameters (billions)",
        null=True,
        blank=True,
        validators=between(0.001, 10**5),
        help_text="For estimates, if the model's name does not say. The calculator reads it from a config.json.",
    )
    active_parameters_b = models.FloatField(
        "active parameters (billions)",
        null=True,
        blank=True,
        validators=between(0.001, 10**5),
        help_text="Those used for each token, in a mixture of experts.",
    )
    kv_kb_per_token = models.FloatField(
        "KV cache (kB a token)", null=True, blank=True, validators=between(0.001, 10**5)
    )
    settings = models.JSONField(default=dict, blank=True)
    # Its `kind` before each change, oldest first, with the moment as "until" and what followed as "then".
    changes = models.JSONField(default=list, editable=False)

    left_out: tuple[int, ...] = ()  # the ids of imports whose load tests do not count

    def without_tests(self, uploads: tuple[int, ...]) -> "Profile":
        """A copy, not to be saved."""
        profile = copy(self)
        profile.left_out = uploads
        return profile

    @property
    def kind(self) -> dict[str, Any]:
        """What a measurement of it is a measurement of."""
        return {"model": self.model, "hardware": self.hardware_id, "devices": self.devices, "precision": self.precision}

    def differences_from(self, kind: dict[str, Any]) -> list[str]:
        """Spelling the model another way, or stating a precision that was left out, is no change."""
        is_same = {
            "model": any(is_same_model(kind["model"], name) for name in (self.model, *self.model_aliases)),
            "precision": not self.precision or kind["precision"].casefold() in ("", self.precision.casefold()),
        }
        return [key for key, now in self.kind.items() if not is_same.get(key, kind[key] == now)]

    def was_as_now(self, moment: datetime, *, is_production: bool = False) -> bool:
        """Whether what was measured of it then still holds.

        Its dated versions say what it was on a day. Within a day of an edit, only the moment of the edit can tell.
        A correction says what production really ran. It cannot say what a load test was run on.
        """
        if not self.changes and not self.versions:
            return True
        until = [datetime.fromisoformat(kind["until"]) for kind in self.changes]
        later = (kind for kind, end in zip(self.changes, until, strict=True) if moment < end)
        ended = next((kind for kind in later if not (is_production and kind.get("is_correction"))), None)
        then = ended or (self.changes[-1]["then"] if self.changes else self.kind)
        if not any(abs(moment - end) < timedelta(days=1) for end in until):
            dated = self.values_on(moment.date())
            then = then | {"hardware": dated["hardware_id"], "devices": dated["devices"]}
        return not self.differences_from(then)

    @property
    def is_split(self) -> bool:
        """Whether separate servers do prefill and decode. Few load tests say so themselves."""
        return str(self.settings.get("disaggregated")).lower() in ("true", "yes", "1")

    @property
    def replicas_per_machine(self) -> float:
        """Whole replicas, or a fraction for a replica that spans several machines."""
        return self.hardware.devices // self.devices or 1 / -(-self.devices // self.hardware.devices)
