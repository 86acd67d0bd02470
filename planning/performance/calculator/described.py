"""What the set-up says of a profile, in the calculator's terms, and whether that fits in memory."""

import json
from dataclasses import dataclass

from planning.performance.calc.limits import StatedLimits
from planning.performance.calculator.calc.devices import StatedDevice, memory_bytes_of
from planning.performance.calculator.calc.facts import Facts, layout_of
from planning.performance.calculator.calc.memory import misfit
from planning.performance.calculator.calc.shapes import UnknownError
from telemetry.fleet.models import Hardware, Profile

DEFAULT_LENGTHS = {"input_tokens": 1000, "output_tokens": 250}


@dataclass(frozen=True)
class MemoryFit:
    fits: bool  # the weights, and the cache of one request
    reason: str | None
    weights_gb: float
    kv_tokens: int  # 0 when the weights do not fit
    assumptions: list[str]


def stated_device(hardware: Hardware) -> StatedDevice:
    figures = hardware.memory_gb, hardware.bandwidth_gb_s, hardware.tflops, hardware.cores
    return StatedDevice(hardware.device or hardware.name, hardware.kind, *figures)


def facts_of(profile: Profile) -> Facts:
    """Its settings are read under vLLM's and SGLang's own names."""
    settings = {str(name).strip("-").replace("-", "_"): str(value).lower() for name, value in profile.settings.items()}
    is_data_parallel = settings.get("enable_dp_attention") == "true" or (
        settings.get("enable_expert_parallel") == "true" and settings.get("data_parallel_size", "1") != "1"
    )
    return Facts(
        profile.model,
        stated_device(profile.hardware),
        profile.devices,
        profile.precision,
        profile.runtime,
        settings.get("kv_cache_dtype", ""),
        is_data_parallel,
        profile.hardware.devices,
        StatedLimits(profile.max_batch, profile.token_budget, profile.kv_tokens),
        json.loads(profile.config or "{}"),
        (profile.parameters_b, profile.active_parameters_b, profile.kv_kb_per_token),
    )


def has_experts(profile: Profile) -> bool | None:
    """None when the model is unknown, or known only by its size."""
    try:
        model = layout_of(facts_of(profile))[0].model
    except UnknownError:
        return None
    return True if model.experts else None if model.is_guessed else False


def memory_fit(profile: Profile, context_tokens: float | None = None) -> MemoryFit | None:
    """None when the size of the model or of the memory is unknown."""
    facts, tokens = facts_of(profile), context_tokens or sum(DEFAULT_LENGTHS.values())
    try:
        layout, notes = layout_of(facts)
    except UnknownError:
        return None
    if not (memory_bytes := memory_bytes_of(facts.device)):
        return None
    kv_tokens = profile.kv_tokens or layout.kv_tokens(memory_bytes, tokens)
    reason = misfit(str(profile), layout, memory_bytes, kv_tokens, tokens)
    return MemoryFit(reason is None, reason, layout.weight_bytes / 1e9, kv_tokens, notes)
