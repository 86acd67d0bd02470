"""Service curves: a profile's load points at one request shape, judged against targets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile

from planning.performance.calc.flags import CurveFlag, flags_of
from telemetry.calc.load_points import STATISTICS, LoadPoint
from telemetry.calc.targets import LatencyTarget, Targets

SAME_LENGTH = 0.15
KEEPS_UP = 0.9


@dataclass(frozen=True)
class Judged:
    point: LoadPoint
    rate: float | None  # achieved, requests a second
    fails: str | None  # a target's metric, "errors" or "saturation"
    unchecked: list[str]


@dataclass(frozen=True)
class Curve:
    input_tokens: float | None
    output_tokens: float | None
    is_closed_loop: bool
    points: list[Judged]  # by rising load
    last_stable: Judged | None  # None when even the lightest load fails
    failure_mode: str | None  # None when no load fails, so that the last stable point is "at least"
    flags: list[CurveFlag] = field(default_factory=list)

    def distance(self, input_tokens: float | None, output_tokens: float | None) -> float:
        """How far the curve's lengths are from these, as a share of these. Unknown lengths are taken to match."""
        pairs = ((self.input_tokens, input_tokens), (self.output_tokens, output_tokens))
        return max(
            (abs(own - other) / max(other, 1) for own, other in pairs if own is not None and other is not None),
            default=0,
        )


def curves_of(points: Sequence[LoadPoint], targets: Targets) -> list[Curve]:
    """Bursts and blended summaries state no load, and are on no curve."""
    curves = []
    for shape in _by_shape(_each_once([point for point in points if point.has_load])):
        open_loop = [point for point in shape if point.arrival_rate]
        closed = [point for point in shape if not point.arrival_rate]
        if open_loop and all(point.offered_concurrency == 1 for point in closed):  # a sweep's first step
            open_loop, closed = shape, []
        curves += [
            judged_curve(group, targets, group is closed)
            for group in (open_loop, closed)
            if not all(map(_is_blank, group))
        ]
    return curves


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


def _misses(point: LoadPoint, target: LatencyTarget) -> bool | None:
    """None if the point cannot tell. Without the targeted statistic, a lower one over the limit still fails it."""
    if (value := measured(point, target)) is not None:
        return value > target.limit_s
    lower = [name for name in STATISTICS[1:] if float(name[1:]) / 100 <= (target.quantile or 0.5)] + ["mean"]
    return any((point.latency(target.metric, name) or 0) > target.limit_s for name in lower) or None


def _is_blank(point: LoadPoint) -> bool:
    """Nothing was measured, and nothing says that the server failed."""
    return not point.is_measurement and not point.failed


def _each_once(points: list[LoadPoint]) -> list[LoadPoint]:
    """A tool's JSON and its CSV hold the same run."""
    runs: dict[object, LoadPoint] = {}
    for place, point in enumerate(points):
        figures = point.request_rate_achieved, point.duration_s, point.completed, point.latency("ttft", "mean")
        runs.setdefault(place if None in figures else figures, point)
    return list(runs.values())


def _by_shape(points: list[LoadPoint]) -> list[list[LoadPoint]]:
    def is_near(one: float | None, other: float | None) -> bool:
        return one is None or other is None or abs(one - other) <= SAME_LENGTH * max(one, other)

    shapes: list[list[LoadPoint]] = []
    # The longest run names each shape, since its means are the surest. A run that failed whole has no lengths.
    for point in sorted(
        points, key=lambda point: (point.output_tokens is None, point.input_tokens is None, -(point.completed or 0))
    ):
        for shape in shapes:
            if is_near(shape[0].input_tokens, point.input_tokens) and is_near(
                shape[0].output_tokens, point.output_tokens
            ):
                shape.append(point)
                break
        else:
            shapes.append([point])
    return shapes


def judged_curve(points: list[LoadPoint], targets: Targets, is_closed_loop: bool) -> Curve:
    def load(judged: Judged) -> tuple[float, bool]:
        point = judged.point
        return (point.offered_concurrency if is_closed_loop else point.arrival_rate) or 0, judged.fails is None

    fastest_s = min(filter(None, (point.typical("e2e") for point in points)), default=0)
    judged = sorted((_judge(point, targets, fastest_s) for point in points), key=load)
    judged = list(dropwhile(lambda light: _is_blank(light.point), judged))  # they say nothing against heavier loads
    failing = next((at for at, point in enumerate(judged) if point.fails), len(judged))
    return Curve(
        _mean([(point.input_tokens, point.completed) for point in points]),
        _mean([(point.output_tokens, point.completed) for point in points]),
        is_closed_loop,
        judged,
        judged[failing - 1] if failing else None,
        judged[failing].fails if failing < len(judged) else None,
        flags_of(points, is_closed_loop),
    )


def _judge(point: LoadPoint, targets: Targets, fastest_s: float) -> Judged:
    rate, misses = achieved_rate(point), {target: _misses(point, target) for target in targets.latency}
    unchecked = [str(target) for target, missed in misses.items() if missed is None]
    failures = [target.metric for target, missed in misses.items() if missed]
    if targets.max_error_share is not None and point.error_share is None:
        unchecked.append("errors")
    allowed = targets.max_error_share
    if allowed is None:  # failing that many is not keeping up, which is not asked of a closed loop
        allowed = 1 - KEEPS_UP if point.offered_rate else 1
    if not point.is_measurement or (point.error_share or 0) > allowed:
        failures.append("errors")
    if point.offered_rate and rate is not None and not _keeps_up(point, point.offered_rate, rate, fastest_s):
        failures.append("saturation")
    if point.arrival_rate and not point.offered_rate:
        unchecked.append("that the server kept up")
    return Judged(point, rate, failures[0] if failures else None, unchecked)


def _keeps_up(point: LoadPoint, offered: float, achieved: float, fastest_s: float) -> bool:
    # A short run's random arrivals can fall well under its rate. Two deviations are put down to chance.
    sent = (point.completed or 0) + (point.failed or 0)
    if (sent_share := point.details.get("sent_share")) and sent:
        offered *= min(1, max(sent_share, 1 - 2 / sent**0.5))
    # A run's duration includes the drain: the time that its last request takes, had it not queued.
    drain_s = max(fastest_s, point.decode_s or 0)
    sending = max(0.5, 1 - drain_s / point.duration_s) if point.duration_s else 1
    return achieved / sending >= KEEPS_UP * offered - 1e-9


def _mean(pairs: list[tuple[float | None, float | None]]) -> float | None:
    known = [(value, weight or 1) for value, weight in pairs if value is not None]
    return sum(value * weight for value, weight in known) / sum(weight for _, weight in known) if known else None
