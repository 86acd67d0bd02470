"""The state of a group of replicas in one window. A signal that was not reported is left out, never 0."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Signal:
    label: str
    unit: str  # see display.units
    across: Literal["sum", "mean", "max"]  # how replicas, devices and sources combine; over time it is the mean


SIGNALS = {
    "replicas": Signal("Replicas", "number", "sum"),
    "starts": Signal("Replicas started", "number", "sum"),
    "running": Signal("Running requests", "number", "sum"),
    "waiting": Signal("Waiting requests", "number", "sum"),
    "waiting_max": Signal("Longest queue on one replica", "number", "max"),
    "running_busiest": Signal("Running requests on the busiest replica", "number", "max"),
    "kv_use": Signal("KV cache in use", "share", "mean"),
    "cache_hit": Signal("Prefix cache hits", "share", "mean"),
    "preemptions": Signal("Preemptions a second", "rate", "sum"),
    "gpus": Signal("GPUs", "number", "sum"),
    "gpu_use": Signal("GPU use", "share", "mean"),
    "gpu_memory_busy": Signal("GPU memory bandwidth in use", "share", "mean"),
    "gpu_memory_use": Signal("GPU memory in use", "share", "mean"),
    "gpu_watts": Signal("GPU power (W)", "number", "sum"),
    "gpu_temperature_c": Signal("Hottest GPU (°C)", "number", "max"),
    "gpu_clock_mhz": Signal("GPU clock (MHz)", "number", "mean"),
    "gpu_throttled": Signal("Time throttled by heat or power", "share", "mean"),
    "gpu_errors": Signal("Devices reporting errors", "number", "sum"),
    "interconnect_bytes_per_s": Signal("Interconnect (bytes a second)", "compact", "sum"),
    "cpu_use": Signal("CPU use", "share", "mean"),
    "cpu_cores": Signal("CPU cores busy", "number", "sum"),
    "cpu_throttled": Signal("CPU periods throttled", "share", "mean"),
    "cpu_watts": Signal("CPU power (W)", "number", "sum"),
    "memory_use": Signal("Host memory in use", "share", "mean"),
    "disk_busy": Signal("Busiest disk", "share", "max"),
    "disk_bytes_per_s": Signal("Disk (bytes a second)", "compact", "sum"),
    "storage_use": Signal("Fullest file system", "share", "max"),
    "network_bytes_per_s": Signal("Network (bytes a second)", "compact", "sum"),
}


@dataclass(frozen=True)
class State:
    start_s: int
    length_s: int
    values: dict[str, float]
    labels: dict[str, str] = field(default_factory=dict)


def combine(states: Sequence[State]) -> State:
    """What several sources saw in the same window."""
    if len(states) == 1:
        return states[0]
    values = {}
    for name in dict.fromkeys(name for state in states for name in state.values):
        known = [(state.values[name], state.values.get("replicas") or 1) for state in states if name in state.values]
        if SIGNALS[name].across == "mean":
            values[name] = sum(value * weight for value, weight in known) / sum(weight for _, weight in known)
        else:
            values[name] = (sum if SIGNALS[name].across == "sum" else max)([value for value, _ in known])
    labels = {name: text for state in states for name, text in state.labels.items()}
    return State(states[0].start_s, states[0].length_s, values, labels)
