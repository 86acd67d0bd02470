"""The highest arrival rate at which a replica holds its targets, and what limits it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from planning.performance.calc import latency
from planning.performance.calc.means import Operating
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.steps import Limits, Shape, saturation_per_s
from planning.performance.calc.streams import Stream, statistics, steady
from telemetry.calc.targets import LatencyTarget

STABLE = 0.98  # of saturation
IDLE = 1e-4  # of saturation
Z90 = 1.645  # chance goes further than this many sigmas, in one direction, one time in twenty
PRECISION, RANGE_PRECISION = 0.025, 0.1  # of the bracket, inside which the rate is interpolated
SMOOTHED_SPAN, SMOOTHED_RATES = 0.08, 12  # of the logarithm of the rate, either side
STEEP = 1.5  # percent of latency for each percent of load

StreamAt = Callable[[float], Stream]  # what one replica sees at a rate


@dataclass(frozen=True)
class HighestRate:
    per_s: float  # 0 if even an idle replica misses a target
    limited_by: str  # a target's metric, or "saturation"
    range: tuple[float, float] | None
    at: Operating


@dataclass(frozen=True)
class _Trial:
    """For each target, the logarithm of the latency over its limit, and that figure's sigma."""

    excess: dict[LatencyTarget, float]
    sigmas: dict[LatencyTarget, float]

    def worst(self, shift: float, sigmas: float) -> float:
        return max((over + shift + sigmas * self.sigmas[t] for t, over in self.excess.items()), default=-math.inf)


def capacity_per_s(model: ReplicaModel, shape: Shape, limits: Limits | None = None) -> float:
    _, speed, _ = model.open_loop(shape, math.inf)
    return saturation_per_s(model.steps.scaled(speed), limits or model.limits, shape)


def highest_rate(
    model: ReplicaModel, traffic: StreamAt, targets: Sequence[Sequence[LatencyTarget]], *, smooth: bool = False
) -> HighestRate:
    """`targets` holds those of each of the stream's owners, and each is judged on that owner's requests.

    With `smooth` it takes longer, and the simulation's own noise moves the rate less.
    """
    search, stream = _Search(model, traffic, targets), traffic(math.inf)
    per_s, limited_by = search.root()
    per_s = search.smoothed(per_s) if smooth and per_s else per_s
    at, _, sigma = model.open_loop(stream.shape, max(per_s, search.top * IDLE), stream.is_poisson)
    # A replica that is slower by a factor behaves like this one at a rate higher by that factor, only slower.
    low, high = (search.root(side * Z90 * sigma, side)[0] * math.exp(-side * Z90 * sigma) for side in (1, -1))
    low = min(low, STABLE * capacity_per_s(model, stream.shape, model.known_limits.tight))
    if limited_by == "saturation":
        high = max(high, STABLE * capacity_per_s(model, stream.shape, model.known_limits.loose))
    return HighestRate(per_s, limited_by, (min(low, per_s), max(high, per_s)), at)


class _Search:
    def __init__(self, model: ReplicaModel, traffic: StreamAt, targets: Sequence[Sequence[LatencyTarget]]) -> None:
        self.model, self.traffic, self.targets = model, traffic, targets
        self.top = STABLE * capacity_per_s(model, traffic(math.inf).shape)
        self.trials: dict[float, _Trial] = {}

    def root(self, shift: float = 0, sigmas: float = 0) -> tuple[float, str]:
        """Bisects. Searches with other shifts reuse the rates that were tried."""

        def excess(per_s: float) -> float:
            if per_s not in self.trials:
                self.trials[per_s] = self._try(per_s)
            return self.trials[per_s].worst(shift, sigmas)

        low, high = self.top * IDLE, self.top
        if excess(low) > 0:
            return 0, self._culprit(low)
        while high - low > (RANGE_PRECISION if sigmas else PRECISION) * high:
            middle = (low + high) / 2
            low, high = (low, middle) if excess(middle) > 0 else (middle, high)
        if excess(high) <= 0:
            return high, "saturation"
        return float(np.interp(0, [excess(low), excess(high)], [low, high])), self._culprit(high)

    def smoothed(self, per_s: float) -> float:
        """Where latency rises slowly with load, noise moves the root far. A line through many rates holds it."""
        steps = np.linspace(-SMOOTHED_SPAN, SMOOTHED_SPAN, SMOOTHED_RATES)
        if (rates := per_s * np.exp(steps))[-1] > self.top:
            return per_s
        ends = [self._try(rates[0]), self._try(rates[-1])]
        slope = (ends[1].worst(0, 0) - ends[0].worst(0, 0)) / (2 * SMOOTHED_SPAN)
        if not (weight := min(1, max(0, 2 - slope / STEEP))):
            return per_s
        trials, roots = [ends[0], *map(self._try, rates[1:-1]), ends[1]], []
        for target in ends[0].excess:
            rise, middle = np.polyfit(steps, [trial.excess[target] for trial in trials], 1)
            roots.append(-middle / max(rise, 0.05))
        return per_s * math.exp(weight * np.clip(min(roots), -SMOOTHED_SPAN, SMOOTHED_SPAN))

    def _culprit(self, per_s: float) -> str:
        excess = self.trials[per_s].excess
        return max(excess, key=excess.__getitem__).metric

    def _try(self, per_s: float) -> _Trial:
        every = {target for own in self.targets for target in own}
        if not every:
            return _Trial({}, {})
        stream = self.traffic(per_s)
        at, speed, _ = self.model.open_loop(stream.shape, per_s, stream.is_poisson)
        gaps = any(target.metric == "itl" for target in every)
        outcome = latency.run_open(self.model.steps.scaled(speed), self.model.limits, stream, at, gaps=gaps)
        corrections = latency.corrections(self.model, tuple(map(_name, every)), at)
        window, excess = steady(len(outcome.ttft_s)), dict.fromkeys(every, -50.0)
        for owner, own in enumerate(self.targets):
            owners = stream.owners
            judged = window if owners is None else window.start + np.flatnonzero(owners[window] == owner)
            found = statistics(outcome, judged, tuple(map(_name, own)))
            for target in own:
                if value := found.get(_name(target)):
                    over = math.log(value / target.limit_s) + corrections[_name(target)][0]
                    excess[target] = max(excess[target], over)
        return _Trial(excess, {target: corrections[_name(target)][1] for target in every})


def _name(target: LatencyTarget) -> str:
    return f"{target.metric}_{target.statistic}"
