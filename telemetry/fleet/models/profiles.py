from django.db import models

from telemetry.fleet.models.base import Named, between
from telemetry.fleet.models.hardware import Hardware


class Profile(Named):
    """What one replica is."""

    key = "profiles"

    model = models.CharField(max_length=200, help_text="Profiles and API offers of one model are compared.")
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

    @property
    def replicas_per_machine(self) -> float:
        """Whole replicas, or a fraction for a replica that spans several machines."""
        return self.hardware.devices // self.devices or 1 / -(-self.devices // self.hardware.devices)
