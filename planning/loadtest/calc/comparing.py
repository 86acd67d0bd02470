"""A candidate's load test against the baseline's: whether they can be compared, and whether a drop is real."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from capacity.display.units import count, listed, plural, rate, share
from capacity.errors import InputError
from planning.loadtest.calc.search import CLOSE
from planning.performance.calc.curves import SAME_LENGTH, Curve, curves_of
from planning.performance.calc.flags import is_client_limited
from planning.performance.calc.highest import Z90
from planning.performance.calc.replica_rate import ReplicaRate, shape
from planning.performance.calc.reruns import Run, without_replaced
from planning.performance.calc.verdicts import RATE_NOISE, TAIL_NOISE, Judged
from telemetry.calc.load_points import LoadPoint
from telemetry.calc.targets import Targets

RUN_NOISE = 0.01  # of any figure's logarithm, however long the run
USUAL_REQUESTS = 1000  # of a run that does not count them
FEWEST_REQUESTS = 30
NEAR = 1.5  # times the limit: the loads that show where it is
SAME_CACHE_HITS = 0.1
NOTHING = 0.05  # of the baseline's rate
UNTELLABLE = 0.15  # beyond the allowed drop: so large a one is never put down to chance

RateOf = Callable[[Sequence[LoadPoint]], ReplicaRate]
Verdict = Literal["holds", "within noise", "drop"]


@dataclass(frozen=True)
class Traffic:
    targets: Targets
    input_tokens: float | None
    output_tokens: float | None
    planned: ReplicaRate  # from all of the profile's evidence


@dataclass(frozen=True)
class Comparison:
    verdict: Verdict
    change: float  # a share: -0.5 is half as much
    best_change: float | None  # if chance had gone against the candidate; only for a drop beyond what is allowed
    failure_mode: str | None
    warnings: list[str]


def compare(
    baseline: Sequence[LoadPoint], candidate: Sequence[LoadPoint], traffic: Traffic, rate_of: RateOf, max_drop: float
) -> Comparison:
    """Tests that were run alike are set against each other alone, so neither gains from other evidence."""
    old_curves, new_curves = curves_of(baseline, traffic.targets), curves_of(standing(candidate), traffic.targets)
    if not new_curves:
        raise InputError("No run of the candidate states a steady load and has a measurement.")
    alike = [(old, new) for old in old_curves for new in new_curves if not _difference(old, new)]
    pairs = alike or _against_the_plan(old_curves, new_curves, traffic)
    old, new = min(pairs, key=lambda pair: pair[1].distance(traffic.input_tokens, traffic.output_tokens))
    olds, news = (_points_of([pair[side] for pair in pairs]) for side in (0, 1))
    _refuse_unsound(old, new, traffic.targets)

    before, after = rate_of(olds) if old else traffic.planned, rate_of(news)
    if not before.per_s:
        raise InputError(f"The baseline has no rate for this traffic. {before.reason or ''}".strip())
    if after.per_s is None:
        raise InputError(f"The candidate has no rate for this traffic. {after.reason or ''}".strip())
    # A rate far below every load, when each of them failed, is no rate to buy machines for.
    per_s = after.per_s if new.last_stable or after.per_s > NOTHING * before.per_s else 0
    held_per_s = _held(old) if old else before.per_s
    change, mode = per_s / before.per_s - 1, new.failure_mode and (after.limited_by or new.failure_mode)
    warnings = [f"The candidate's test: {flag.text}" for flag in new.flags]
    _refuse_other_loads(old, new, held_per_s * (1 - max_drop))
    if change >= -max_drop - 1e-9:
        return Comparison("holds", change, None, mode, warnings)

    # As if chance had gone against the candidate and for the baseline, in both their latencies and their arrivals.
    old_requests = _requests_near_limit(old) if old else math.inf
    lucky_per_s = rate_of([_luckier(point, old_requests) for point in news]).per_s or 0
    noise = RATE_NOISE * math.sqrt(1 / _requests_near_limit(new) + 1 / old_requests)
    least_per_s = before.per_s if old or not before.range else before.range[0] or before.per_s
    best_change = max(lucky_per_s, per_s * math.exp(Z90 * noise) * _unseen_gain(new)) / least_per_s - 1
    if best_change < -max_drop / 2:
        return Comparison("drop", change, best_change, mode, warnings)
    if change < -max_drop - UNTELLABLE:
        raise InputError(
            f"The candidate seems to hold {share(round(-change, 2))} less, but the tests are too short, or their "
            "loads too far apart, to tell that from chance. Run them for longer, near the limit."
        )
    return Comparison("within noise", change, best_change, mode, warnings)


def standing(points: Sequence[LoadPoint]) -> list[LoadPoint]:
    """Those of one test that would count once it was imported."""
    return without_replaced([Run(point, file=0) for point in points])


def _against_the_plan(olds: Sequence[Curve], news: Sequence[Curve], traffic: Traffic) -> list[tuple[None, Curve]]:
    """A test like the traffic itself can be set against the planned rate, whatever that was learnt from."""
    lengths = traffic.input_tokens, traffic.output_tokens
    alike = [new for new in news if None not in lengths and new.distance(*lengths) <= SAME_LENGTH and _is_random(new)]
    if alike and traffic.planned.basis in ("measured", "modelled") and not traffic.planned.at_least:
        return [(None, new) for new in alike]
    if not olds:
        raise InputError("The profile has no load test to compare with. Import one of the release that runs now.")
    old = min(olds, key=lambda each: each.distance(news[0].input_tokens, news[0].output_tokens))
    raise InputError(f"{_difference(old, news[0])} Test both in the same way, or the candidate with `load-test`.")


def _difference(old: Curve, new: Curve) -> str | None:
    """How the two were not run alike."""
    if old.distance(new.input_tokens, new.output_tokens) > SAME_LENGTH:
        old_shape, new_shape = (shape(each.input_tokens, each.output_tokens) for each in (old, new))
        return f"The candidate was tested with {new_shape}, and the baseline with {old_shape}."
    if (old.input_tokens is None) != (new.input_tokens is None) and any(each.rate for each in new.points):
        return "Only one of the two tests says how long its prompts were."
    if old.is_closed_loop != new.is_closed_loop:
        return "One test held its concurrency fixed, and the other its rate."
    if _arrivals(old) and _arrivals(new) and _arrivals(old) != _arrivals(new):
        return "One test's arrivals were evenly spaced, and the other's random."
    old_hits, new_hits = (max(_details(each, "cache_hit_share"), default=0) for each in (old, new))
    if abs(old_hits - new_hits) > SAME_CACHE_HITS:
        return f"The candidate's prompts were {share(new_hits)} cached, and the baseline's {share(old_hits)}."
    return None


def _refuse_unsound(old: Curve | None, new: Curve, targets: Targets) -> None:
    held = [each for each in new.points if not each.fails]
    old_hardware, new_hardware = (
        {name.casefold(): name for name in _details(each, "hardware")} if each else {} for each in (old, new)
    )
    if old_hardware and new_hardware and old_hardware.keys() != new_hardware.keys():
        names = (listed(list(each.values())) for each in (new_hardware, old_hardware))
        raise InputError("The candidate ran on {}, and the baseline on {}.".format(*names))
    for name, curve in (("candidate", new), ("baseline", old)):
        judged = curve.last_stable if curve else None
        if unchecked := [str(target) for target in targets.latency if judged and str(target) in judged.unchecked]:
            raise InputError(f"The {name}'s test does not measure {listed(unchecked)}.")
    if any(is_client_limited(each.point) or each.point.details.get("valid") is False for each in held[-1:]):
        raise InputError("At the candidate's best load, the client held requests back or marked its run invalid.")
    if (requests := sum(map(_requests, new.points))) < FEWEST_REQUESTS:
        raise InputError(f"The candidate's test has {plural(requests, 'request')}, and {FEWEST_REQUESTS} are needed.")


def _refuse_other_loads(old: Curve | None, new: Curve, needed_per_s: float) -> None:
    """The candidate must have been tried where it would show a drop."""
    heaviest = new.points[-1]
    if not new.failure_mode and max(_load(heaviest), _held(new)) < needed_per_s * (1 - 1e-9):
        raise InputError(
            f"The candidate held every load that it was given, but was tested only up to {rate(_held(new))}. "
            f"Test it at {rate(needed_per_s)} or more."
        )
    failing = next((each for each in old.points if each.fails), None) if old else None
    if not new.last_stable and failing and _offered(new.points[0]) >= _offered(failing):
        load = count(_offered(failing)) + " at once" if new.is_closed_loop else rate(_offered(failing))
        raise InputError(f"The candidate was tested only where the baseline fails too. Test it below {load}.")


def _luckier(point: LoadPoint, old_requests: float) -> LoadPoint:
    """Each latency at the low end of its noise, which grows as fewer requests lie beyond the percentile."""
    inverse = 1 / (point.completed or USUAL_REQUESTS) + 1 / old_requests

    def factor(statistic: str) -> float:
        beyond = 1 if statistic == "mean" else 1 - float(statistic[1:]) / 100
        return math.exp(-Z90 * math.hypot(min(0.3, TAIL_NOISE * math.sqrt(inverse / beyond)), RUN_NOISE))

    latency_s = {name: value * factor(name.partition("_")[2]) for name, value in point.latency_s.items()}
    failed = point.failed and max(0, point.failed - Z90 * math.sqrt(point.failed))
    return replace(point, latency_s=latency_s, failed=failed)


def _unseen_gain(curve: Curve) -> float:
    """The limit lies somewhere between the last load that held and the next. Half of a fine step is allowed for."""
    failing = next((each for each in curve.points if each.fails), None)
    return (
        math.sqrt(min(_offered(failing) / _offered(curve.last_stable), CLOSE)) if failing and curve.last_stable else 1
    )


def _requests_near_limit(curve: Curve) -> float:
    limit = _offered(curve.last_stable or curve.points[0])
    return sum(_requests(each) for each in curve.points if limit / NEAR <= _offered(each) <= limit * NEAR) or 1


def _requests(judged: Judged) -> float:
    point = judged.point
    if point.completed is not None:
        return point.completed + (point.failed or 0)
    return point.duration_s * judged.rate if point.duration_s and judged.rate else USUAL_REQUESTS


def _offered(judged: Judged) -> float:
    """A rate, or in a closed loop the users."""
    return judged.point.arrival_rate or judged.point.offered_concurrency or 0


def _load(judged: Judged) -> float:
    return judged.point.arrival_rate or judged.rate or 0


def _held(curve: Curve) -> float:
    return (curve.last_stable and curve.last_stable.rate) or 0


def _points_of(curves: Sequence[Curve | None]) -> list[LoadPoint]:
    return list({id(each.point): each.point for curve in curves if curve for each in curve.points}.values())


def _details(curve: Curve, name: str) -> list:
    return [value for each in curve.points if (value := each.point.details.get(name)) is not None]


def _arrivals(curve: Curve) -> set[str]:
    return {each.point.arrivals for each in curve.points if each.point.arrivals and each.point.arrival_rate}


def _is_random(curve: Curve) -> bool:
    return not curve.is_closed_loop and "even" not in _arrivals(curve)
