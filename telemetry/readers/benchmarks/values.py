"""Picking numbers out of a tool's JSON."""

import math
from collections.abc import Mapping
from typing import Any

from telemetry.calc.load_points import STATISTICS


def at(value: Any, *path: str | int) -> Any:
    """What lies at `path`, or None."""
    for step in path:
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def number(value: Any, *path: str | int) -> float | None:
    """The finite, non-negative number at `path`. "inf", a bare Infinity and anything else are None."""
    found = at(value, *path)
    is_number = isinstance(found, int | float) and not isinstance(found, bool)
    return found if is_number and 0 <= found < 1e18 and math.isfinite(found) else None


def ratio(total: float | None, count: float | None) -> float | None:
    return total / count if total is not None and count else None


def latency_statistics(metric: str, values: Any, per_s: float, pattern: str = "{}") -> dict[str, float]:
    """A metric's statistics in seconds, from keys such as `pattern.format("p95")`."""
    found = {}
    for statistic in STATISTICS:
        for word in {"mean": ("mean", "avg"), "p50": ("p50", "median")}.get(statistic, (statistic,)):
            if (value := number(values, pattern.format(word))) is not None:
                found[f"{metric}_{statistic}"] = value / per_s
    return found
