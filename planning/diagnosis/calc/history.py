"""A class's windows and readings as columns on one clock. NaN is unknown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from telemetry.calc.histogram import Floats
from telemetry.calc.signals import SIGNALS, State
from telemetry.calc.windows import Window

Flags = NDArray[np.bool_]
Places = NDArray[np.intp]

LATENCIES = ("ttft", "tpot", "itl", "e2e", "queue", "prefill", "decode", "tool")
COUNTS = ("arrived", "completed", "failed", "rejected", "input_tokens", "output_tokens", "cached_tokens", "sized")
OUTPUT_WEIGHT = 4  # prompt tokens that take as long as one output token, where no model says


@dataclass(frozen=True)
class History:
    """Besides SIGNALS and the mean of each of LATENCIES, the columns are rates a second and mean lengths."""

    start_s: NDArray[np.int64]
    length_s: NDArray[np.int64]
    columns: dict[str, Floats]
    release: NDArray[np.str_]  # "" where no label says
    neighbours: dict[str, Floats] = field(default_factory=dict)  # the work of each other class on its replicas

    def __len__(self) -> int:
        return len(self.start_s)

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name] if name in self.columns else np.full(len(self), np.nan)

    def has(self, name: str) -> bool:
        return bool(np.isfinite(self[name]).any())

    @cached_property
    def end_s(self) -> NDArray[np.int64]:
        return self.start_s + self.length_s

    @cached_property
    def replicas(self) -> Floats:
        """1 throughout if they are never known, so that figures for one replica are then the totals."""
        return self["replicas"] if self.has("replicas") else np.ones(len(self))

    @cached_property
    def reporting(self) -> Floats:
        """The replicas that answered their scrapes. One that comes back with its counters intact may have been down."""
        return self["replicas"] * np.nan_to_num(self["scraped"], nan=1)

    def per_replica(self, name: str) -> Floats:
        return ratio(self[name], self.replicas)

    def only(self, keep: Flags) -> "History":
        columns, neighbours = ({n: v[keep] for n, v in each.items()} for each in (self.columns, self.neighbours))
        return History(self.start_s[keep], self.length_s[keep], columns, self.release[keep], neighbours)

    def on_clock(self, start_s: Sequence[int], length_s: Sequence[int], values: Floats) -> Floats:
        """For each window, the value of the span in which it starts."""
        return np.append(values, np.nan)[self.places_in(start_s, length_s)]

    def places_in(self, start_s: Sequence[int], length_s: Sequence[int]) -> Places:
        """For each window, the index of the span in which it starts, or -1."""
        places = np.searchsorted(start_s, self.start_s, side="right") - 1
        return np.where(self.start_s < np.append(np.add(start_s, length_s), 0)[places], places, -1)

    def with_columns(self, columns: Mapping[str, Floats]) -> "History":
        return replace(self, columns={**self.columns, **columns})


def history_of(windows: Sequence[Window]) -> History:
    """They are in time order, with one for each start."""
    start_s, length_s = (np.array([getattr(w, n) for w in windows], dtype=np.int64) for n in ("start_s", "length_s"))
    return History(start_s, length_s, _traffic(windows), np.full(len(windows), ""))


def with_states(history: History, states: Sequence[State]) -> History:
    """A change of model counts as a change of release."""
    places = history.places_in([s.start_s for s in states], [s.length_s for s in states])
    names = SIGNALS.keys() & {name for state in states for name in state.values}
    columns = {n: np.array([*(s.values.get(n) for s in states), None], dtype=float)[places] for n in names}
    columns["cache_hit"] = first_known(columns.get("cache_hit", history["cache_hit"]), history["cache_hit"])
    releases = [" with ".join(filter(None, [s.labels.get("release"), s.labels.get("model")])) for s in states]
    if len({state.labels.get("model") for state in states} - {None}) < 2:
        releases = [state.labels.get("release", "") for state in states]
    return replace(history.with_columns(columns), release=np.array([*releases, ""])[places])


def _traffic(windows: Sequence[Window]) -> dict[str, Floats]:
    tallies = [window.tally for window in windows]
    seen_s = np.array([tally.observed_s + tally.estimated_s for tally in tallies], dtype=float)
    counts = {name: np.array([getattr(tally, name) for tally in tallies], dtype=float) for name in COUNTS}

    def mean(name: str) -> Floats:
        return np.array([h.mean if (h := tally.histograms.get(name)) else None for tally in tallies], dtype=float)

    columns = {name: mean(name) for name in LATENCIES}
    columns["request_rate"] = ratio(first_known(counts["arrived"], counts["completed"]), seen_s)
    columns["token_rate"] = ratio(add_known(counts["input_tokens"], counts["output_tokens"]), seen_s)
    columns["cache_hit"] = ratio(counts["cached_tokens"], counts["input_tokens"])
    for side in ("input", "output"):
        columns[f"{side}_tokens"] = first_known(
            mean(f"{side}_length"), ratio(counts[f"{side}_tokens"], counts["sized"])
        )
    columns["pace"] = first_known(
        columns["tpot"], columns["itl"], ratio(columns["e2e"] - columns["ttft"], columns["output_tokens"] - 1)
    )
    size = first_known(columns["input_tokens"] + OUTPUT_WEIGHT * columns["output_tokens"], columns["input_tokens"])
    columns["work"] = columns["request_rate"] * np.nan_to_num(size, nan=np.nan_to_num(median(size), nan=1))
    columns["scraped"] = ratio(np.array([tally.observed_s for tally in tallies], dtype=float), seen_s)
    return columns | {"seen_s": seen_s, "completed": counts["completed"]}


def ratio(above: Floats, below: Floats) -> Floats:
    result: Floats = above / np.where(below > 0, below, np.nan)
    return result


def first_known(*ways: Floats) -> Floats:
    result = ways[0]
    for way in ways[1:]:
        result = np.where(np.isnan(result), way, result)
    return result


def add_known(one: Floats, other: Floats) -> Floats:
    return first_known(one + other, one, other)


def quantile(values: Floats, q: float) -> float:
    """Of those that are known. NaN, which fails every comparison, if none is."""
    known = np.sort(values[np.isfinite(values)])
    if not len(known):
        return float("nan")
    below, part = divmod(q * (len(known) - 1), 1)
    return float(known[int(below)] * (1 - part) + known[min(int(below) + 1, len(known) - 1)] * part)


def median(values: Floats) -> float:
    return quantile(values, 0.5)


def weighted_mean(values: Floats, weights: Floats) -> float:
    known = np.isfinite(values) & (weights > 0)
    return float(np.average(values[known], weights=weights[known])) if known.any() else float("nan")


def known(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
