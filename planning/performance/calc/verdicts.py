"""Whether each run of a sweep held its targets and kept up, with allowance for the chance in a short run."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from telemetry.calc.load_points import STATISTICS, LoadPoint
from telemetry.calc.targets import LatencyTarget, Targets

KEEPS_UP = 0.9
MOST_ERRORS = 0.05  # the share of requests that may fail where no target says
TAIL_NOISE = 0.3  # of a statistic's logarithm, when one request lies beyond it
RATE_NOISE = 0.7  # of a stable rate's logarithm, over the root of the randomly arriving requests that show it
DEVIATIONS = 2  # so many are put down to chance
NO_BACKLOG = 0.05
FAR = 50.0  # an excess that no looser target would mend


@dataclass(frozen=True)
class Judged:
    point: LoadPoint
    rate: float | None  # achieved, requests a second
    fails: str | None  # a target's metric, "errors" or "saturation"
    unchecked: list[str]
    excess: float = 0  # the logarithm of its worst figure over that figure's limit: above 0 if it fails


def judge(points: Sequence[LoadPoint], targets: Targets) -> list[Judged]:
    """The points of one sweep, by rising load."""
    by_target = [(target.metric, _latency_excesses(points, target)) for target in targets.latency]
    by_target.append(("errors", _error_excesses(points, allowed_errors(targets))))
    judged = []
    for at, point in enumerate(points):
        excesses = [(metric, own[at]) for metric, own in by_target]
        excesses += [] if keeps_up(point, points) else [("saturation", FAR)]
        fails = next((metric for metric, excess in excesses if excess > 0), None)
        worst = max(excess for _, excess in excesses)
        judged.append(Judged(point, achieved_rate(point), fails, _unchecked(point, targets), worst))
    return judged


def allowed_errors(targets: Targets) -> float:
    return MOST_ERRORS if targets.max_error_share is None else targets.max_error_share


def achieved_rate(point: LoadPoint) -> float | None:
    if point.request_rate_achieved is not None:
        return point.request_rate_achieved
    if point.completed is not None and point.duration_s:
        return point.completed / point.duration_s
    succeeded = 1 - (point.error_share or 0)
    if point.offered_rate:
        return point.offered_rate * succeeded
    if point.output_tokens_per_s is not None and point.mean_output_tokens:
        return point.output_tokens_per_s / point.mean_output_tokens
    whole_s = point.whole_s
    return point.offered_concurrency / whole_s if point.offered_concurrency and whole_s else None


def measured(point: LoadPoint, target: LatencyTarget) -> float | None:
    """The targeted statistic. The next higher percentile stands in for a missing one."""
    if target.quantile is None:
        return point.latency(target.metric, "mean")
    higher = (name for name in STATISTICS[1:] if float(name[1:]) / 100 >= target.quantile - 1e-9)
    return next((value for name in higher if (value := point.latency(target.metric, name)) is not None), None)


def keeps_up(point: LoadPoint, sweep: Sequence[LoadPoint]) -> bool:
    """With what was really sent. A short run's random arrivals can fall well under the rate that was asked for."""
    offered, achieved = point.offered_rate, achieved_rate(point)
    if not offered or achieved is None:
        return True
    sent = (point.completed or 0) + (point.failed or 0)
    sent_share = point.details.get("sent_share") or (point.details.get("sent_rate") or 0) / offered
    if sent and (sent_share or _has_no_backlog(point, sweep)):
        by_chance = DEVIATIONS / (sent if point.arrivals == "even" else math.sqrt(sent))
        offered *= min(1, max(sent_share, 1 - by_chance, 0.5))
    # A run's duration includes the drain: the time that its last request takes, had it not queued.
    drain_s = max(_quickest_s(sweep, "e2e"), point.decode_s or 0)
    sending = max(0.5, 1 - drain_s / point.duration_s) if point.duration_s else 1
    return achieved / sending >= KEEPS_UP * offered - 1e-9


def _has_no_backlog(point: LoadPoint, sweep: Sequence[LoadPoint]) -> bool:
    """A server that falls behind by some share of a run makes requests wait half that share of it, on average."""
    metric = "ttft" if point.typical("ttft") else "e2e"
    took_s, achieved = point.typical(metric), achieved_rate(point)
    duration_s = point.duration_s or (point.completed / achieved if point.completed and achieved else None)
    if not took_s or not duration_s:
        return False
    # The quickest run has no other to show how much of its time is a wait, so all of it may be.
    idle_s = quickest_s if (quickest_s := _quickest_s(sweep, metric)) < took_s else 0
    return 2 * (took_s - idle_s) / duration_s < NO_BACKLOG


def _quickest_s(sweep: Sequence[LoadPoint], metric: str) -> float:
    return min(filter(None, (point.typical(metric) for point in sweep)), default=0)


def _latency_excesses(points: Sequence[LoadPoint], target: LatencyTarget) -> list[float]:
    """A miss that chance could explain is overlooked if a heavier load shows that the target holds."""
    exact_s = [measured(point, target) if point.is_measurement else None for point in points]
    excesses = []
    for at, point in enumerate(points):
        value_s = exact_s[at] or _at_least_s(point, target)
        if point.completed and (heavier_s := min(filter(None, exact_s[at + 1 :]), default=None)):
            noise = TAIL_NOISE / math.sqrt(point.completed * (1 - (target.quantile or 0)))
            value_s = min(value_s, max(heavier_s, value_s * math.exp(-DEVIATIONS * noise)))
        excesses.append(math.log(value_s / target.limit_s) if value_s > 0 else -FAR)
    return excesses


def _at_least_s(point: LoadPoint, target: LatencyTarget) -> float:
    """Without the targeted statistic, a lower one over the limit still fails it."""
    lower = [name for name in STATISTICS[1:] if float(name[1:]) / 100 <= (target.quantile or 0.5)] + ["mean"]
    return max(point.latency(target.metric, name) or 0 for name in lower)


def _error_excesses(points: Sequence[LoadPoint], allowed: float) -> list[float]:
    excesses = []
    for at, point in enumerate(points):
        share = point.error_share or 0
        if share and (heavier := [own for other in points[at + 1 :] if (own := other.error_share) is not None]):
            noise = share / math.sqrt(point.failed or 1)
            share = min(share, max(min(heavier), share - DEVIATIONS * noise))
        if not point.is_measurement or (share and not allowed):
            excesses.append(FAR)
        else:
            excesses.append(math.log(share / allowed) if share else -FAR)
    return excesses


def _unchecked(point: LoadPoint, targets: Targets) -> list[str]:
    unchecked = [
        str(target)
        for target in targets.latency
        if measured(point, target) is None and _at_least_s(point, target) <= target.limit_s
    ]
    if targets.max_error_share is not None and point.error_share is None:
        unchecked.append("errors")
    if point.arrival_rate and not point.offered_rate:
        unchecked.append("that the server kept up")
    return unchecked
