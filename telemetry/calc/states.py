"""The state of replicas over an hour or longer, in a form that merges."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from telemetry.calc.signals import State

PEAKS = ("running", "waiting")


@dataclass(frozen=True)
class Average:
    start_s: int
    length_s: int
    values: dict[str, float]  # means over the time for which each signal was reported
    seconds: dict[str, float]  # that time
    peaks: dict[str, float]  # the highest window
    labels: dict[str, str]  # the latest


def of_state(state: State) -> Average:
    peaks = {name: state.values[name] for name in PEAKS if name in state.values}
    seconds = dict.fromkeys(state.values, float(state.length_s))
    return Average(state.start_s, state.length_s, state.values, seconds, peaks, state.labels)


def average(parts: Iterable[Average], start_s: int, length_s: int) -> Average:
    """`parts` are in time order."""
    totals: dict[str, float] = defaultdict(float)
    seconds: dict[str, float] = defaultdict(float)
    peaks: dict[str, float] = {}
    labels: dict[str, str] = {}
    for part in parts:
        for name, value in part.values.items():
            totals[name] += value * part.seconds[name]
            seconds[name] += part.seconds[name]
        peaks |= {name: value for name, value in part.peaks.items() if value >= peaks.get(name, 0)}
        labels |= part.labels
    values = {name: total / seconds[name] for name, total in totals.items()}
    return Average(start_s, length_s, values, dict(seconds), peaks, labels)
