"""A stretch of missed targets beside the same class's healthy windows."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planning.diagnosis.calc.history import History, Places, median, quantile, ratio
from planning.diagnosis.calc.misses import Misses
from telemetry.calc.histogram import Floats
from telemetry.calc.windows import DAY_S

PEERS = 24  # healthy windows that stand for "usually"
FEWEST_PEERS = 3
BEYOND_NOISE = 3.0  # standard deviations
LOAD_BINS = 8


@dataclass(frozen=True)
class Change:
    """Medians. Whatever is unknown is NaN, so that every claim about it is false."""

    now: float
    usual: float
    noise: float  # of the difference

    @property
    def factor(self) -> float:
        return self.now / self.usual if self.usual > 0 else math.inf if self.now > self.usual else math.nan

    def rose(self, factor: float = 1, by: float = 0) -> bool:
        return self.now >= self.usual * factor + by and self.now - self.usual > BEYOND_NOISE * self.noise

    def fell(self, factor: float = 1, by: float = 0) -> bool:
        return self.now <= self.usual * factor - by and self.usual - self.now > BEYOND_NOISE * self.noise

    def reached(self, level: float, by: float) -> bool:
        """It is high, and was not so already while the targets held."""
        return self.now >= level and (math.isnan(self.usual) or self.rose(by=by))


@dataclass(frozen=True)
class Contrast:
    history: History
    misses: Misses
    places: Places

    def __getitem__(self, name: str) -> Change:
        return self.of(self.history[name])

    def of(self, values: Floats, peers: Places | None = None) -> Change:
        """Against the healthy windows that are most like these in load, unless `peers` names others."""
        own, others = values[self.places], values[self.peers if peers is None else peers]
        usual = median(others) if np.isfinite(others).sum() >= FEWEST_PEERS else math.nan
        spread = 1.4826 * median(np.abs(others - usual))
        # Neighbouring windows are not independent, so a long stretch earns only so much certainty.
        return Change(median(own), usual, spread / math.sqrt(min(len(own), 2)))

    @cached_property
    def healthy(self) -> Places:
        return np.flatnonzero(self.misses.healthy)

    @cached_property
    def peers(self) -> Places:
        """Nearest in request rate and in time. Earlier ones come first, since a fault can outlast its misses."""
        rate = self.history["request_rate"]
        apart = np.nan_to_num(np.abs(np.log(np.maximum(rate[self.healthy], 1e-9) / max(self.rate, 1e-9))), nan=1)
        days = (self.history.start_s[self.healthy] - self.history.start_s[self.places[0]]) / DAY_S
        distance = np.maximum(apart, 0.15) + 0.01 * np.abs(days) + 0.1 * (days > 0)
        # Three times as many are thinned out, so that a fault that built up just before is not taken as usual.
        nearest = self.healthy[np.argsort(distance, kind="stable")[: 3 * PEERS]]
        return nearest[:: max(1, len(nearest) // PEERS)]

    @cached_property
    def before(self) -> Places:
        """The last healthy windows before it, or else the first after it."""
        at = int(np.searchsorted(self.healthy, self.places[0]))
        return self.healthy[max(0, at - 9) : at] if at >= FEWEST_PEERS else self.healthy[:9]

    @cached_property
    def rate(self) -> float:
        """A runtime that is falling behind counts fewer requests than it is sent."""
        rate = self.history["request_rate"]
        is_leading = len(self.before) and self.before[-1] < self.places[0]
        return float(np.fmax(median(rate[self.places]), median(rate[self.before[-3:]]) if is_leading else math.nan))

    @cached_property
    def replicas(self) -> Change:
        """A fixed fleet may have lost a replica long before the peak that showed it. A scaled one changes anyway."""
        replicas = self.history.reporting
        recent = self.of(replicas, self.before)
        sizes = np.round(replicas[self.healthy])
        is_scaled = np.count_nonzero(np.diff(sizes[np.isfinite(sizes)])) > max(6, len(sizes) / 50)
        usual = np.fmax(recent.usual, math.nan if is_scaled else quantile(replicas[self.peers], 0.75))
        return Change(recent.now, float(usual), 0)

    @cached_property
    def load(self) -> Floats:
        """Requests a second for each replica, as if none had been lost here."""
        replicas = self.history.replicas.copy()
        replicas[self.places] = np.fmax(replicas[self.places], self.replicas.usual)
        return ratio(self.history["request_rate"], replicas)

    @cached_property
    def had_room(self) -> bool:
        """Next to nothing queued, and batches were no larger than usual."""
        waiting, running = (self.of(self.history.per_replica(name)) for name in ("waiting", "running"))
        return waiting.now < 0.5 and not waiting.rose(2, by=0.1) and running.factor < 1.1

    @cached_property
    def gpu_use(self) -> Change:
        """Of the replicas that are up: the GPU of one that is down is idle for another reason."""
        use, each = self["gpu_use"], self.of(self.history.per_replica("gpus"))
        return Change(min(use.now * each.factor, 1), use.usual, use.noise) if each.rose(1.05) else use


def at_like_load(values: Floats, load: Floats, first: Places, second: Places) -> tuple[float, float, int]:
    """The means of two sets of windows over the loads that both saw, weighted alike, and the windows compared."""
    first, second = (places[np.isfinite(values[places]) & (load[places] > 0)] for places in (first, second))
    bands = np.floor(np.log(np.where(load > 0, load, 1)) * LOAD_BINS)  # each is 13% wide
    sums, weight = np.zeros(2), 0
    for band in np.intersect1d(bands[first], bands[second]):
        sides = [values[places[bands[places] == band]] for places in (first, second)]
        fewer = min(map(len, sides))
        sums += [fewer * median(side) for side in sides]
        weight += fewer
    if weight < FEWEST_PEERS:
        return math.nan, math.nan, weight
    return float(sums[0] / weight), float(sums[1] / weight), weight
