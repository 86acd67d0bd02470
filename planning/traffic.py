"""A class's recent traffic, as sizing and costing need it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from capacity.display.units import number
from telemetry.calc.rollups import DayDemand
from telemetry.calc.targets import Targets
from telemetry.calc.windows import DAY_S
from telemetry.fleet.models import Pool, Workload
from telemetry.traffic.read import daily_demand

RECENT_DAYS = 28
DEFAULT_PEAK_TO_MEAN = 2.5  # public chat and API traces give 2.5 and 6.8


@dataclass(frozen=True)
class Traffic:
    """Figures are those of the last 28 days with data before `as_of`."""

    workload: Workload
    as_of: date
    targets: Targets
    days: list[DayDemand]  # up to two years, oldest first
    mean_per_s: float | None
    peak_per_s: float | None  # the busiest hour times the burst ratio
    burst_ratio: float
    peak_to_mean: float  # a day's busiest hour over its mean
    input_tokens: float | None
    output_tokens: float | None
    assumptions: list[str]

    def busiest_hour_per_s(self, day: DayDemand) -> float | None:
        return _busiest_hour(day, self.peak_to_mean)


@dataclass(frozen=True)
class Mix:
    """The traffic that one group of replicas serves: each class, and the share of it that goes there."""

    parts: Sequence[tuple[Traffic, float]]
    pool: Pool | None = None

    @property
    def targets(self) -> Targets:
        """Every class's, since they share the replicas."""
        each = [traffic.targets for traffic, _ in self.parts]
        errors = [targets.max_error_share for targets in each if targets.max_error_share is not None]
        return Targets(tuple(dict.fromkeys(t for targets in each for t in targets.latency)), min(errors, default=None))

    def mean_length(self, tokens: str) -> float | None:
        """Mean "input_tokens" or "output_tokens", over the classes that know it."""
        known = [
            (length, (t.mean_per_s or 1e-9) * share)
            for t, share in self.parts
            if (length := getattr(t, tokens)) is not None
        ]
        weight = sum(weight for _, weight in known)
        return sum(length * weight for length, weight in known) / weight if weight else None


def traffic_of(workload: Workload, as_of: date) -> Traffic:
    days = daily_demand(workload, as_of)
    recent, notes = days[-RECENT_DAYS:], []
    peak_to_mean, peak_note = _peak_to_mean(workload, days)
    burst_ratio, burst_note = _burst_ratio(workload, recent)
    counted_s = sum(day.counted_s for day in recent)
    mean_per_s = sum(day.arrived for day in recent) / counted_s if counted_s else None
    hours = [rate for day in recent if (rate := _busiest_hour(day, peak_to_mean)) is not None]
    windows = [day.peak_window_per_s for day in recent if day.peak_window_per_s]
    if mean_per_s is None and workload.expected_per_day is not None:
        mean_per_s = workload.expected_per_day / DAY_S

    if hours:
        peak_per_s: float | None = max(hours) * burst_ratio
        notes += [burst_note, peak_note if any(d.peak_hour_per_s is None and d.mean_per_s for d in days) else ""]
    elif windows:
        peak_per_s = max(windows)
        notes.append(f"{workload} has no whole day of data, so its peak is the busiest five minutes seen.")
    else:
        peak_per_s = None if mean_per_s is None else mean_per_s * peak_to_mean * burst_ratio
        notes += [burst_note, peak_note] if mean_per_s else []
    return Traffic(
        workload=workload,
        as_of=as_of,
        targets=workload.targets_on(as_of),
        days=days,
        mean_per_s=mean_per_s,
        peak_per_s=peak_per_s,
        burst_ratio=burst_ratio,
        peak_to_mean=peak_to_mean,
        input_tokens=_mean_length(workload, days, "input_tokens"),
        output_tokens=_mean_length(workload, days, "output_tokens"),
        assumptions=[note for note in notes if note],
    )


def _busiest_hour(day: DayDemand, peak_to_mean: float) -> float | None:
    if day.peak_hour_per_s is not None:
        return day.peak_hour_per_s
    return None if day.mean_per_s is None else day.mean_per_s * peak_to_mean


def _peak_to_mean(workload: Workload, days: list[DayDemand]) -> tuple[float, str]:
    own = [day.peak_hour_per_s / day.mean_per_s for day in days if day.peak_hour_per_s and day.mean_per_s]
    if len(own) >= 7:
        ratio, why = float(np.median(own[-RECENT_DAYS:])), "as in its finer data"
    elif workload.peak_to_mean:
        ratio, why = workload.peak_to_mean, "as stated"
    else:
        ratio, why = DEFAULT_PEAK_TO_MEAN, "the default"
    return (
        ratio,
        f"Daily totals cannot show {workload}'s busiest hour. "
        f"It is taken as {number(ratio)} times the day's mean, {why}.",
    )


def _burst_ratio(workload: Workload, recent: list[DayDemand]) -> tuple[float, str]:
    if own := [day.burst_ratio for day in recent if day.burst_ratio]:
        return float(np.quantile(own, 0.9)), ""
    ratio, why = (workload.burst_ratio, "as stated") if workload.burst_ratio else (1.0, "the default")
    return (
        ratio,
        f"{workload} has no five-minute data to show bursts within the hour. "
        f"Its burst ratio is {number(ratio)}, {why}.",
    )


def _mean_length(workload: Workload, days: list[DayDemand], tokens: str) -> float | None:
    known = [(total, day.sized) for day in days if day.sized and (total := getattr(day, tokens)) is not None][
        -RECENT_DAYS:
    ]
    stated: float | None = getattr(workload, tokens)
    return sum(total for total, _ in known) / sum(sized for _, sized in known) if known else stated
