"""Service curves: a profile's load points at one request shape, judged against targets."""

from collections.abc import Sequence
from dataclasses import dataclass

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
    for shape in _by_shape([point for point in points if point.offered_rate or point.offered_concurrency]):
        open_loop = [point for point in shape if point.offered_rate]
        closed = [point for point in shape if not point.offered_rate]
        if open_loop and all(point.offered_concurrency == 1 for point in closed):  # a sweep's first step
            open_loop, closed = shape, []
        curves += [_curve(group, targets, group is closed) for group in (open_loop, closed) if group]
    return curves


def achieved_rate(point: LoadPoint) -> float | None:
    if point.request_rate_achieved is not None:
        return point.request_rate_achieved
    if point.offered_rate:
        return point.offered_rate * (1 - (point.error_share or 0))
    first_s, decode_s = _typical(point, "ttft"), _decode_s(point)
    whole_s = _typical(point, "e2e") or (first_s + decode_s if first_s and decode_s is not None else None)
    return point.offered_concurrency / whole_s if point.offered_concurrency and whole_s else None


def measured(point: LoadPoint, target: LatencyTarget) -> float | None:
    """The targeted statistic. The next higher percentile stands in for a missing one."""
    if target.quantile is None:
        return point.latency(target.metric, "mean")
    higher = (name for name in STATISTICS[1:] if float(name[1:]) / 100 >= target.quantile - 1e-9)
    return next((value for name in higher if (value := point.latency(target.metric, name)) is not None), None)


def _by_shape(points: list[LoadPoint]) -> list[list[LoadPoint]]:
    def is_near(one: float | None, other: float | None) -> bool:
        return one is None or other is None or abs(one - other) <= SAME_LENGTH * max(one, other)

    shapes: list[list[LoadPoint]] = []
    # The longest run names each shape, since its means are the surest. A run that failed whole has no lengths.
    for point in sorted(points, key=lambda point: (point.mean_output_tokens is None, -(point.completed or 0))):
        for shape in shapes:
            if is_near(shape[0].mean_input_tokens, point.mean_input_tokens) and is_near(
                shape[0].mean_output_tokens, point.mean_output_tokens
            ):
                shape.append(point)
                break
        else:
            shapes.append([point])
    return shapes


def _curve(points: list[LoadPoint], targets: Targets, is_closed_loop: bool) -> Curve:
    def load(judged: Judged) -> tuple[float, bool]:
        point = judged.point
        return (point.offered_concurrency if is_closed_loop else point.offered_rate) or 0, judged.fails is None

    fastest_s = min(filter(None, (_typical(point, "e2e") for point in points)), default=0)
    judged = sorted((_judge(point, targets, fastest_s) for point in points), key=load)
    failing = next((at for at, point in enumerate(judged) if point.fails), len(judged))
    return Curve(
        _mean([(point.mean_input_tokens, point.completed) for point in points]),
        _mean([(point.mean_output_tokens, point.completed) for point in points]),
        is_closed_loop,
        judged,
        judged[failing - 1] if failing else None,
        judged[failing].fails if failing < len(judged) else None,
    )


def _judge(point: LoadPoint, targets: Targets, fastest_s: float) -> Judged:
    rate, values = achieved_rate(point), {target: measured(point, target) for target in targets.latency}
    unchecked = [str(target) for target, value in values.items() if value is None]
    failures = [target.metric for target, value in values.items() if value is not None and value > target.limit_s]
    if targets.max_error_share is not None and point.error_share is None:
        unchecked.append("errors")
    # A first token after exactly 0 s is how tools write a run in which nothing was measured.
    is_empty = point.completed == 0 or rate == 0 or _typical(point, "ttft") == 0
    if is_empty or (point.error_share or 0) > (
        1 - KEEPS_UP if targets.max_error_share is None else targets.max_error_share
    ):
        failures.append("errors")
    if point.offered_rate and rate is not None:
        # A run's duration includes the drain: the time that its last request takes, had it not queued.
        drain_s = max(fastest_s, _decode_s(point) or 0)
        sending = max(0.5, 1 - drain_s / point.duration_s) if point.duration_s else 1
        if rate / sending < KEEPS_UP * point.offered_rate:
            failures.append("saturation")
    return Judged(point, rate, failures[0] if failures else None, unchecked)


def _typical(point: LoadPoint, metric: str) -> float | None:
    mean = point.latency(metric, "mean")
    return point.latency(metric, "p50") if mean is None else mean


def _decode_s(point: LoadPoint) -> float | None:
    pace_s = _typical(point, "tpot")
    return pace_s * max(0, point.mean_output_tokens - 1) if pace_s and point.mean_output_tokens else None


def _mean(pairs: list[tuple[float | None, float | None]]) -> float | None:
    known = [(value, weight or 1) for value, weight in pairs if value is not None]
    return sum(value * weight for value, weight in known) / sum(weight for _, weight in known) if known else None
