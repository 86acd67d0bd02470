"""The change in the work of a class between two periods, split into parts that add up."""

import math
from dataclasses import dataclass, fields, replace
from itertools import permutations

import numpy as np

from planning.diagnosis.calc.contrast import at_like_load
from planning.diagnosis.calc.history import Flags, History, known, median, ratio, weighted_mean

# Each part, and the fields of a Usage that it changes.
PARTS = {
    "requests": ("request_rate",),
    "lengths": ("input_tokens", "output_tokens"),
    "cache": ("cache_hit",),
    "speed": ("slowness",),
}
AVOIDABLE = ("cache", "speed")


@dataclass(frozen=True)
class Usage:
    request_rate: float | None
    input_tokens: float | None
    output_tokens: float | None
    cache_hit: float | None
    slowness: float | None = 1.0  # the time for a token, over that in the earlier period

    def work(self, output_weight: float) -> float:
        """In prompt tokens a second. Without lengths, a request is the unit."""
        size = (self.input_tokens or 0) * (1 - (self.cache_hit or 0)) + output_weight * (self.output_tokens or 0)
        return (self.request_rate or 0) * (size or 1) * (self.slowness or 1)


def usage_of(history: History, inside: Flags) -> Usage:
    seen_s = history["seen_s"] * inside
    requests = history["request_rate"] * seen_s
    prompts = requests * np.nan_to_num(history["input_tokens"], nan=1)
    return Usage(
        known(weighted_mean(history["request_rate"], seen_s)),
        known(weighted_mean(history["input_tokens"], requests)),
        known(weighted_mean(history["output_tokens"], requests)),
        known(weighted_mean(history["cache_hit"], prompts)),
    )


def comparable(before: Usage, after: Usage) -> tuple[Usage, Usage]:
    """What only one period knows is left out of both, so that it is not taken for a change."""
    unknown = {f.name: None for f in fields(Usage) if None in (getattr(before, f.name), getattr(after, f.name))}
    return replace(before, **unknown), replace(after, **unknown)


def split(before: Usage, after: Usage, output_weight: float) -> dict[str, float]:
    """Shapley's shares of the change in work: each part's effect, averaged over every order of making the changes."""
    effects, orders = dict.fromkeys(PARTS, 0.0), list(permutations(PARTS))
    for order in orders:
        usage = before
        for part in order:
            changed = replace(usage, **{name: getattr(after, name) for name in PARTS[part]})
            effects[part] += (changed.work(output_weight) - usage.work(output_weight)) / len(orders)
            usage = changed
    return effects


def slowness(history: History, earlier: Flags, later: Flags, output_weight: float) -> float | None:
    """How much longer a token takes in the later period, for the releases that it ran.

    1 if no release changed, and None if that cannot be told. Each release is set against the earlier period's main
    one at like work for each replica, and at the lighter loads only, where contention adds least.
    """
    work = np.nan_to_num(history["work"])
    names = [str(name) for name in np.unique(history.release[earlier | later]) if name]
    if len(names) < 2:
        return 1.0 if names else None
    fresh = history["input_tokens"] * (1 - np.nan_to_num(history["cache_hit"]))
    size = np.nan_to_num(fresh + output_weight * history["output_tokens"], nan=1)
    load = ratio(history["pool_rate"] * size, history.replicas)
    main = max(names, key=lambda name: work[earlier & (history.release == name)].sum())
    factors = np.full(len(history), np.nan)
    for name in names:
        on_it = history.release == name
        light = np.flatnonzero(on_it & (load <= median(load[on_it])))
        was, now, _ = at_like_load(history["pace"], load, np.flatnonzero(history.release == main), light)
        factors[on_it] = 1 if name == main else now / was if was > 0 else math.nan
    if np.isnan(factors[later & (history.release != main)]).all() and (history.release[later] != main).any():
        return None
    return known(weighted_mean(factors, work * later) / weighted_mean(factors, work * earlier))
