"""What one would answer from a load test without a model."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from planning.performance.calc.answers import Question
from telemetry.calc.load_points import LoadPoint

Baseline = Callable[[Sequence[LoadPoint], Question, str], float | None]
HALF_WIDTH = 1.25  # baselines have no ranges of their own, so they are lent this factor on each side


def nearest_point(points: Sequence[LoadPoint], question: Question, name: str) -> float | None:
    def distance(point: LoadPoint) -> float:
        return math.hypot(_shape_distance(point, question), math.log(_load(point) / _asked(question)))

    known = _comparable(points, question, name)
    return min(known, key=distance).latency_s[name] if known else None


def interpolation(points: Sequence[LoadPoint], question: Question, name: str) -> float | None:
    """Along the curve of the nearest shape, scaled by length."""
    if not (known := _comparable(points, question, name)):
        return None
    nearest = min(known, key=lambda point: _shape_distance(point, question))
    shape = Question(nearest.input_tokens or 1, nearest.output_tokens or 1)
    curve = sorted((_load(p), p.latency_s[name]) for p in known if _shape_distance(p, shape) < 0.3)
    value = math.exp(np.interp(math.log(_asked(question)), *np.log(curve).T))
    scales = {"ttft": question.input_tokens / shape.input_tokens, "e2e": question.output_tokens / shape.output_tokens}
    return value * scales.get(name.partition("_")[0], 1)


def _comparable(points: Sequence[LoadPoint], question: Question, name: str) -> list[LoadPoint]:
    known = [point for point in points if name in point.latency_s and point.has_load]
    return [point for point in known if bool(point.arrival_rate) == bool(question.rate)] or known


def _shape_distance(point: LoadPoint, question: Question) -> float:
    inputs, outputs = point.input_tokens or 1, point.output_tokens or 1
    return math.hypot(math.log(inputs / question.input_tokens), math.log(outputs / question.output_tokens))


def _load(point: LoadPoint) -> float:
    return point.arrival_rate or point.offered_concurrency or 1


def _asked(question: Question) -> float:
    return question.rate or question.concurrency or 1


BASELINES: dict[str, Baseline] = {"Nearest point": nearest_point, "Interpolation": interpolation}
