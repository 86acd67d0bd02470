"""How many devices a number of sessions needs."""

from bisect import bisect_left
from dataclasses import dataclass

from capacity.display.units import count, duration, number
from planning.performance.calculator.calc.devices import Device
from planning.performance.calculator.calc.models import ModelShape
from planning.performance.calculator.calc.replica import SPEED_ERROR, Replica

READING_TOKENS_PER_S = 10
LONGEST_WAIT_S = 10
SPLITS = {"gpu": (1, 2, 4, 8, 16), "cpu": (1,)}


@dataclass(frozen=True)
class Sessions:
    count: int  # answered at the same moment
    context_tokens: int  # of each, its answer included
    output_tokens: int
    least_tokens_per_s: float | None  # None when nobody waits


@dataclass(frozen=True)
class DeviceSizing:
    device: str
    kind: str
    memory_gb: float
    fits: bool  # in memory, with one session
    feasible: bool  # and fast enough
    reason: str | None = None
    devices: int | None = None
    devices_per_replica: int | None = None
    replicas: int | None = None
    sessions_per_replica: int | None = None
    tokens_per_s: float | None = None  # for each session
    tokens_per_s_range: tuple[float, float] | None = None
    first_token_s: float | None = None


@dataclass(frozen=True)
class CalculatedSize:
    model: ModelShape
    precision: str
    sessions: Sessions
    weights_gb: float
    cache_gb: float  # of all sessions
    options: list[DeviceSizing]  # those that work first, by their number of devices and then by their memory
    assumptions: list[str]
    warnings: list[str]
    basis: str = "estimated"


def size(
    model: ModelShape, precision: str, sessions: Sessions, devices: list[Device], notes: list[str]
) -> CalculatedSize:
    options = [_size_on(model, precision, sessions, device) for device in devices]
    assumptions = [
        *notes,
        f"Every session is being answered at once, holds {count(sessions.context_tokens)} tokens, and gets answers of "
        f"{count(sessions.output_tokens)}. Its prompt is read anew for each answer.",
        "90% of each device's memory is usable, less 1.5 GB of workspace. The cache is kept in 16 bits.",
        "No spare device is included.",
    ]
    if sessions.least_tokens_per_s:
        assumptions.append(
            f"A person who waits needs {number(sessions.least_tokens_per_s)} tokens a second, "
            f"and the first within {duration(LONGEST_WAIT_S)}."
        )
    return CalculatedSize(
        model=model,
        precision=precision,
        sessions=sessions,
        weights_gb=model.weight_bytes(precision) / 1e9,
        cache_gb=sessions.count * model.kv_bytes(sessions.context_tokens) / 1e9,
        options=sorted(options, key=lambda o: (not o.feasible, not o.fits, o.devices or 0, o.kind, o.memory_gb)),
        assumptions=assumptions,
        warnings=["Speeds come from published figures, and can be half or twice these. Run a load test before buying."],
    )


def _size_on(model: ModelShape, precision: str, sessions: Sessions, device: Device) -> DeviceSizing:
    splits = [Replica(model, precision, device, devices) for devices in SPLITS[device.kind]]
    fitting = [replica for replica in splits if replica.slots(sessions.context_tokens)]
    if not fitting:
        needed_gb = (splits[-1].weight_bytes + model.kv_bytes(sessions.context_tokens)) / 1e9
        reason = (
            f"One session needs {number(needed_gb)} GB, and {splits[-1].devices} x {device.name} "
            f"has {number(splits[-1].usable_bytes / 1e9)} GB usable."
        )
        return DeviceSizing(device.name, device.kind, device.memory_gb, False, False, reason)
    counts = {replica: -(-sessions.count // held) for replica in fitting if (held := _sessions_held(replica, sessions))}
    if not counts:
        pace, first_s = _speeds(fitting[-1], sessions, 1)
        reason = f"One session alone gets {number(pace, 2)} tokens a second, after {duration(first_s)}."
        return DeviceSizing(device.name, device.kind, device.memory_gb, True, False, reason)
    replica = min(counts, key=lambda replica: counts[replica] * replica.devices)
    each = -(-sessions.count // counts[replica])
    pace, first_s = _speeds(replica, sessions, each)
    return DeviceSizing(
        device.name,
        device.kind,
        device.memory_gb,
        fits=True,
        feasible=True,
        devices=counts[replica] * replica.devices,
        devices_per_replica=replica.devices,
        replicas=counts[replica],
        sessions_per_replica=each,
        tokens_per_s=pace,
        tokens_per_s_range=(pace / SPEED_ERROR, pace * SPEED_ERROR),
        first_token_s=first_s,
    )


def _sessions_held(replica: Replica, sessions: Sessions) -> int:
    def is_too_slow(running: int) -> bool:
        pace, first_s = _speeds(replica, sessions, running)
        least = sessions.least_tokens_per_s
        return least is not None and (pace < least or first_s > LONGEST_WAIT_S)

    return bisect_left(range(1, replica.slots(sessions.context_tokens) + 1), True, key=is_too_slow)


def _speeds(replica: Replica, sessions: Sessions, running: int) -> tuple[float, float]:
    """One session's tokens a second, slowed by the others' prompts, and its time to the first."""
    step_s = replica.step_s(running, sessions.context_tokens - sessions.output_tokens / 2)
    prompt_s = replica.prompt_s(sessions.context_tokens - sessions.output_tokens)
    return 1 / (step_s + (running - 1) * prompt_s / sessions.output_tokens), prompt_s + step_s
