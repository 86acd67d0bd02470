"""Made-up histories of one class, in which a fault is planted and its symptoms follow from a queue."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from telemetry.calc.histogram import Floats, from_counts
from telemetry.calc.signals import SIGNALS, State
from telemetry.calc.windows import PROMETHEUS, WINDOW_S, Tally, Window

T0 = 1772323200  # 1 March 2026
TARGETS = ["ttft p95 <= 1s", "tpot p95 <= 100ms"]
BOUNDS = {"ttft": [0.25, 0.5, 1, 2.5, 10, np.inf], "tpot": [0.025, 0.05, 0.1, np.inf], "e2e": [5, 20, np.inf]}
RATE_PER_S = 6.0  # for each replica, at the daily peak: 62% of what it can do
PATIENCE_S = 20

# What each fault multiplies. Nothing else is set by hand.
FAULTS: dict[str, dict[str, float]] = {
    "demand": {"rate": 2.0},
    "longer_requests": {"input": 2.4, "output": 1.5},
    "cache_misses": {"hits": 0.05},
    "kv_pressure": {"kv_size": 0.22},
    "host_cpu": {"feed": 0.48, "cpu": 3.0},
    "lost_capacity": {"up": 0.5},
    "imbalance": {"first_share": 7},
    "noisy_neighbour": {"neighbour": 14},
    "release": {"speed": 0.52, "release": 2},
    "thermal_or_power": {"clock": 0.52},
    "storage_or_network": {"feed": 0.48, "disk": 12},
    "unknown": {"delay": 150},
}
Plant = tuple[str, float, float]  # a cause, and the hours at which it starts and ends


@dataclass(frozen=True)
class Planted:
    """Each of `pods` has a row for each replica and a column for each window. NaN while a replica is down."""

    pods: dict[str, Floats]
    neighbour_rate: Floats
    is_new_release: np.ndarray

    def bucket_counts(self, metric: str) -> Floats:
        """By replica, window and bucket."""
        shares = ndtr(np.log(np.array(BOUNDS[metric]) / self.pods[metric][..., None]) / 0.35)
        return np.diff(np.round(shares * self.pods["completed"][..., None]), prepend=0)


def plant(
    plants: Sequence[Plant], hours: float, *, replicas: int = 4, cycle: float = 0, noise: float = 0.03, seed: int = 0
) -> Planted:
    """`cycle` is how far the night falls below the peak, which is at 14:00."""
    rng, hour = np.random.default_rng(seed), np.arange(round(hours * 12)) / 12

    def factor(name: str) -> Floats:
        each = [np.where((hour >= a) & (hour < b), FAULTS[cause].get(name, 1), 1) for cause, a, b in plants]
        return np.prod([np.ones(len(hour)), *each], axis=0)

    def noisy(values: Floats | float, rows: int = replicas) -> Floats:
        return values * rng.lognormal(0, noise, (rows, len(hour)))

    daily = 1 - cycle * (1 - np.cos((hour - 14) / 24 * 2 * np.pi)) / 2
    is_up = np.arange(replicas)[:, None] < np.round(replicas * factor("up"))
    routed = np.where(np.arange(replicas)[:, None] == 0, factor("first_share"), 1) * is_up
    routed = routed / routed.sum(axis=0)
    rate = noisy(RATE_PER_S * replicas * daily * factor("rate"), 1) * routed
    neighbour = noisy(0.08 * RATE_PER_S * replicas * daily * factor("neighbour"), 1)
    prompt, answer, hits = (
        noisy(2000 * factor("input"), 1),
        noisy(200 * factor("output"), 1),
        noisy(0.6 * factor("hits")),
    )

    pace = factor("speed") * factor("clock") * factor("feed")
    prefill_s = prompt * (1 - hits) * 7e-5 / pace
    work_s, everyone = prefill_s + answer * 2e-4 / pace, rate + neighbour * routed
    tpot_s = 0.012 / pace / (1 - 0.7 * np.minimum(everyone * work_s, 1))
    kv_wanted = everyone * tpot_s * answer * (prompt + answer) / (160_000 * factor("kv_size"))
    busy = np.maximum(everyone * work_s, np.where(factor("kv_size") < 1, 1.5 * kv_wanted, 0))
    served, wait_s = _queue(busy)
    wait_s += work_s * 0.3 * np.minimum(busy, 0.95) ** 3 / (1 - np.minimum(busy, 0.95))
    ttft_s = prefill_s + wait_s + 0.01 * factor("delay")
    gpu_use = np.minimum(noisy(0.3 + 0.68 * np.minimum(everyone * work_s, 1)), 1) * factor("feed")
    cpu_wanted = noisy(0.3 + 0.05 * np.minimum(busy, 1)) * factor("cpu")
    pods = {
        "completed": np.round(rate * served * WINDOW_S),
        "input": prompt,
        "output": answer,
        "cache_hit": np.minimum(hits, 1),
        "ttft": ttft_s,
        "tpot": tpot_s,
        "e2e": ttft_s + tpot_s * answer,
        "running": noisy(everyone * served * tpot_s * answer),
        "waiting": noisy(everyone * served * wait_s),
        "kv_use": np.minimum(noisy(kv_wanted * np.where(factor("kv_size") < 1, 1.5, served)), 0.99),
        "preemptions": np.where((kv_wanted * served > 1) | ((factor("kv_size") < 1) & (busy > 1)), 0.2, 0),
        "gpu_use": gpu_use,
        "gpu_watts": noisy(150 + 500 * gpu_use * factor("clock")),
        "gpu_clock_mhz": (1980 - 60 * gpu_use) * factor("clock"),
        "gpu_temperature_c": noisy(45 + 30 * gpu_use) + 18 * (factor("clock") < 1),
        "cpu_use": np.minimum(cpu_wanted, 0.99),
        "cpu_throttled": np.clip(3 * (cpu_wanted - 0.85), 0, 0.7),
        "memory_use": noisy(0.4),
        "disk_busy": np.minimum(noisy(0.08 * factor("disk")), 1),
    }
    return Planted({n: np.where(is_up, v, np.nan) for n, v in pods.items()}, neighbour[0], factor("release") > 1)


def _queue(busy: Floats) -> tuple[Floats, Floats]:
    """The share of arrivals that is served, and the wait behind the backlog."""
    backlog_s = np.zeros((len(busy), busy.shape[1] + 1))
    for at in range(busy.shape[1]):
        backlog_s[:, at + 1] = np.clip(backlog_s[:, at] + (busy[:, at] - 1) * WINDOW_S, 0, PATIENCE_S)
    return 1 / np.maximum(busy, 1), backlog_s[:, 1:]


def windows_of(planted: Planted) -> list[Window]:
    pods, windows = planted.pods, []
    done = np.nansum(pods["completed"], axis=0).tolist()
    sums = {name: np.nansum(pods[name] * pods["completed"], axis=0).tolist() for name in ("input", "output", *BOUNDS)}
    counts = {metric: np.nansum(planted.bucket_counts(metric), axis=0) for metric in BOUNDS}
    for at, total in enumerate(done):
        histograms = {metric: from_counts(BOUNDS[metric], counts[metric][at], sums[metric][at]) for metric in BOUNDS}
        tokens = {"input_tokens": sums["input"][at], "output_tokens": sums["output"][at], "sized": total}
        tally = Tally(WINDOW_S, arrived=total, failed=0, completed=total, histograms=histograms, **tokens)
        windows.append(Window(T0 + at * WINDOW_S, WINDOW_S, PROMETHEUS, tally))
    return windows


def neighbour_windows(planted: Planted) -> list[Window]:
    def tally(n: float) -> Tally:
        return Tally(WINDOW_S, arrived=n, completed=n, input_tokens=2000 * n, output_tokens=200 * n, sized=n)

    rates = enumerate(planted.neighbour_rate.tolist())
    return [Window(T0 + at * WINDOW_S, WINDOW_S, PROMETHEUS, tally(rate * WINDOW_S)) for at, rate in rates]


def states_of(planted: Planted, without: Sequence[str] = ()) -> list[State]:
    """Without the signals whose names start with any of `without`."""
    pods = planted.pods
    across: dict[str, Callable[..., Floats]] = {"sum": np.nansum, "mean": np.nanmean, "max": np.nanmax}
    columns = {name: across[SIGNALS[name].across](values, axis=0) for name, values in pods.items() if name in SIGNALS}
    columns["replicas"] = columns["gpus"] = np.isfinite(pods["running"]).sum(axis=0)
    columns |= {
        "running_busiest": np.nanmax(pods["running"], axis=0),
        "waiting_max": np.nanmax(pods["waiting"], axis=0),
    }
    kept = {name: values.tolist() for name, values in columns.items() if not name.startswith(tuple(without))}
    labels = [{"runtime": "vllm", "release": f"vllm 0.1{1 + int(is_new)}.0"} for is_new in planted.is_new_release]
    return [
        State(T0 + at * WINDOW_S, WINDOW_S, {name: values[at] for name, values in kept.items()}, own)
        for at, own in enumerate(labels)
    ]
