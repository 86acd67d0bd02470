"""A replica's model from production, alone or together with its load tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import median

import numpy as np

from planning.performance.calc.bending import servers_like
from planning.performance.calc.calibrating import MOST_SIMULATED, calibrate, operating_of, spaced
from planning.performance.calc.class_streams import Mixer
from planning.performance.calc.evidence import Observation, is_plausible, observations
from planning.performance.calc.fitting import FIRST_NOISE, PACE_NOISE, fit_means, residuals
from planning.performance.calc.highest import capacity_per_s
from planning.performance.calc.limits import USUAL_BATCH, StatedLimits
from planning.performance.calc.load_levels import Level
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.prefix_cache import FallingHits, falling_hits
from planning.performance.calc.steps import Limits, Shape
from telemetry.calc.load_points import LoadPoint

FEWEST_REQUESTS, FEWEST_WINDOWS = 1000, 12  # for production to count in full
LOAD_SPAN, SLOWING = 1.2, 1.03  # production shows a curve once its load, and with it its pace, vary this much
SAME_SPEED = 0.1  # of the logarithm: a smaller difference from the load tests may be the model's own error
BELOW_TESTS = 0.4  # and so may this share of the way from their lightest pace down to production's
# The share of capacity from which a difference is taken to hold at every load. Gains are the likelier to fade.
SLOWER_FROM, FASTER_FROM = 0.15, 0.5
EVEN_BY = 0.3  # how much better evenly spaced arrivals must explain the first tokens
SAME_MEMORY, FULL_ENOUGH = 1.3, 0.05


@dataclass(frozen=True)
class PoolLevels:
    levels: list[Level]
    traffic: Mixer


@dataclass(frozen=True)
class Learned:
    model: ReplicaModel | None = None  # None if production adds nothing to the load tests
    slowdown: float = 1  # production's times over those of the load tests
    reached: float = 0  # the largest share of `unlimited_per_s` that any evidence has seen
    is_even: bool = False  # production's latencies are those of evenly spaced arrivals
    levels: list[Level] = field(default_factory=list)
    servers: list[list[float]] = field(default_factory=list)  # those that would have shown the same
    falling_hits: list[FallingHits] = field(default_factory=list)
    is_dense: bool = False  # the model is known to have no experts


def learn(
    pools: Sequence[PoolLevels],
    points: Sequence[LoadPoint],
    tested: ReplicaModel | None,
    limits: tuple[StatedLimits, int | None],
    has_experts: bool | None = None,
) -> Learned:
    """`tested` is the model of `points` alone."""
    levels = [level for pool in pools for level in pool.levels]
    served = _observations(pools, "poisson")
    shows_curve = any(_shows_curve(pool.levels) for pool in pools)
    slowdown, weight = 1.0, 0.0
    if tested and served:
        slowdown, weight = _slowdown(tested, observations(points), served, levels, shows_curve=shows_curve)
    falls = [fall for pool in pools if (fall := falling_hits([part.name for part in pool.traffic.parts], pool.levels))]
    if not served or not (shows_curve or weight > 0.5):
        return Learned(slowdown=slowdown, levels=levels, falling_hits=falls)
    is_even = shows_curve and not any(pool.traffic.is_logged for pool in pools) and _looks_even(served)
    served = _observations(pools, "even") if is_even else served
    points = [slowed(point, slowdown) for point in points]
    model = calibrate(points, *limits, served=served, gauged_tokens=_gauged_tokens(levels))
    if model is None:
        return Learned(levels=levels)
    tests = observations(points)
    reached = max(each.per_s / unlimited_per_s(model, each.shape) for each in [*served, *tests])
    servers = servers_like([*served, *spaced(tests, MOST_SIMULATED)], bool(has_experts))
    return Learned(model, slowdown, min(1, reached), is_even, levels, servers, falls, has_experts is False)


def unlimited_per_s(model: ReplicaModel, shape: Shape) -> float:
    """The capacity of a replica with a large batch and all the memory that it needs."""
    limits = Limits(max(model.limits.max_batch, USUAL_BATCH[0]), model.limits.token_budget)
    return capacity_per_s(model, shape, limits)


def slowed(point: LoadPoint, factor: float) -> LoadPoint:
    """The same run on a server that takes `factor` times as long over everything."""
    if factor == 1:
        return point
    rates = ("offered_rate", "request_rate_achieved", "output_tokens_per_s")
    return replace(
        point,
        **{name: value / factor for name in rates if (value := getattr(point, name))},
        duration_s=point.duration_s and point.duration_s * factor,
        latency_s={name: value_s * factor for name, value_s in point.latency_s.items()},
        details={name: value for name, value in point.details.items() if name != "sent_rate"},
        requests={},
    )


def _observations(pools: Sequence[PoolLevels], arrivals: str) -> list[Observation]:
    found = []
    for pool in pools:
        traffic = pool.traffic.evenly_spaced() if arrivals == "even" else pool.traffic
        for level in (level for level in pool.levels if level.pace_s):
            stream = traffic(level.per_s).resized(level.input_tokens, level.output_tokens, level.cached_share)
            latency_s = {name: value for name, value in level.latency_s.items() if not name.startswith("itl")}
            if latency_s.get("tpot_mean") != level.pace_s:
                latency_s = {name: value for name, value in latency_s.items() if not name.startswith("tpot")}
            found.append(
                Observation(
                    "open",
                    stream.shape,
                    level.per_s,
                    latency_s.get("ttft_mean"),
                    level.pace_s,
                    arrivals=arrivals,
                    completed=level.requests,
                    knows_spread=True,
                    latency_s=latency_s | {"tpot_mean": level.pace_s or 0},
                    bounds_s=level.bounds_s,
                    stream=stream,
                )
            )
    return [each for each in found if is_plausible(each)]


def _shows_curve(levels: Sequence[Level]) -> bool:
    timed = [(level.work_per_s, level.pace_s) for level in levels if level.pace_s]
    if len(timed) < 2 or sum(level.requests for level in levels) < FEWEST_REQUESTS / 4:
        return False
    loads, paces_s = np.array(timed).T
    rise = (
        np.polyfit(loads / loads.max(), np.log(paces_s), 1)[0] * (1 - loads.min() / loads.max()) if np.ptp(loads) else 0
    )
    return bool(loads.max() >= LOAD_SPAN * loads.min() and rise >= math.log(SLOWING))


def _slowdown(
    tested: ReplicaModel,
    tests: Sequence[Observation],
    served: Sequence[Observation],
    levels: Sequence[Level],
    *,
    shows_curve: bool,
) -> tuple[float, float]:
    """The factor by which to correct the load tests, and how much production counts, from 0 to 1."""
    busier = np.array([each.per_s / capacity_per_s(tested, each.shape) for each in served])
    difference, unsure = _difference(tested, served, busier >= np.median(busier))
    lightest = min((each for each in tests if each.pace_s), key=lambda each: each.sequences, default=None)
    busiest = max(served, key=lambda each: each.sequences)
    # Tests near the limit say little of lighter loads, so production's own fit must show the difference too.
    if lightest and lightest.sequences > busiest.sequences:
        unsure = max(unsure, BELOW_TESTS * math.log((lightest.pace_s or 1) / (busiest.pace_s or 1)))
        if shows_curve:
            upward = -float(residuals(fit_means(list(served)).parameters, [lightest])[0][0])
            difference = median([0, difference, upward])
    reached = busier.max() * math.exp(difference) / (SLOWER_FROM if difference > 0 else FASTER_FROM)
    weight = min(1, reached) * _amount(levels)
    return math.exp(difference * weight * min(1, max(0, abs(difference) / unsure - 1))), weight


def _difference(tested: ReplicaModel, served: Sequence[Observation], counts: np.ndarray) -> tuple[float, float]:
    """The logarithm of production's pace over the model's, and how much of it could be the model's own error."""
    speeds, sigmas = zip(*(tested.speed_at(operating_of(each)) for each in served), strict=True)
    apart = residuals(tested.parameters, served)[0] - np.log(speeds)
    return float(np.median(apart[counts])), max(SAME_SPEED, median(sigmas))


def _amount(levels: Sequence[Level]) -> float:
    """Of production, as a share of what counts in full."""
    requests, windows = sum(level.requests for level in levels), sum(level.windows for level in levels)
    return min(1, requests / FEWEST_REQUESTS, (windows + 1) / FEWEST_WINDOWS)


def _looks_even(served: Sequence[Observation]) -> bool:
    """Random arrivals queue behind each other's prompts. A balancer that deals in turn leaves little of that."""
    if not all(each.first_s for each in served):
        return False

    def misfit(arrivals: str) -> float:
        seen = [replace(each, arrivals=arrivals) for each in served]
        fit = fit_means(seen)
        errors = np.array(residuals(fit.parameters, seen)) / [[PACE_NOISE], [FIRST_NOISE / 3]]
        return float(2 * (np.sqrt(1 + errors**2) - 1).sum() + np.square(fit.offsets).sum())

    return misfit("even") + EVEN_BY < misfit("poisson")


def _gauged_tokens(levels: Sequence[Level]) -> int | None:
    """The size of the KV cache, if its gauge rises in step with the tokens that requests hold."""
    gauged = [level for level in levels if level.pace_s and (level.kv_use or 0) >= FULL_ENOUGH]
    held = np.array([_held_tokens(level) for level in gauged])
    if len(gauged) < 2 or held.max() < SAME_MEMORY**2 * held.min():
        return None
    sizes = held / [level.kv_use for level in gauged]
    return round(sizes[held.argmax()]) if sizes.max() <= SAME_MEMORY * sizes.min() else None


def _held_tokens(level: Level) -> float:
    return level.per_s * (level.pace_s or 0) * level.output_tokens * (level.input_tokens + level.output_tokens / 2)
