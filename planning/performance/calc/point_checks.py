"""The model against its own load tests: each point is predicted by a fit that left it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from planning.performance.calc.answers import Question, Span, answer
from planning.performance.calc.calibrating import calibrate, spaced
from planning.performance.calc.evidence import observations, typical
from planning.performance.calc.latency import METRICS, NAMES
from planning.performance.calc.limits import StatedLimits
from telemetry.calc.load_points import LoadPoint

MOST_CHECKED = 12


@dataclass(frozen=True)
class CheckedFigure:
    name: str  # such as "ttft_mean"
    measured_s: float
    modelled_s: float | None  # None if the model finds the load past saturation
    range: Span | None

    @property
    def error(self) -> float | None:
        return None if self.modelled_s is None else self.modelled_s / self.measured_s - 1

    @property
    def held(self) -> bool:
        return bool(self.range and self.range[0] <= self.measured_s <= self.range[1])


@dataclass(frozen=True)
class CheckedPoint:
    question: Question
    figures: list[CheckedFigure]


def check_points(points: Sequence[LoadPoint], stated: StatedLimits, room_tokens: int | None) -> list[CheckedPoint]:
    """Only points that kept up have a steady latency to predict."""
    usable = [
        (at, seen)
        for at, point in enumerate(points)
        for seen in observations([point])
        if seen.loop in ("open", "closed") and not seen.fell_behind
    ]
    checked = []
    for at, seen in spaced(usable, MOST_CHECKED):
        if model := calibrate([*points[:at], *points[at + 1 :]], stated, room_tokens):
            per_s, shape = seen.per_s if seen.loop == "open" else None, seen.shape
            question = Question(shape.input_tokens, shape.output_tokens, per_s, seen.users or None, seen.arrivals)
            found, figures = answer(model, question), []
            for name in (name for metric in METRICS if (name := typical(seen.latency_s, metric)) in NAMES):
                metric, statistic = str(name).split("_")
                modelled = getattr(found, metric)
                value_s, span = getattr(modelled, statistic), getattr(modelled.range, statistic)
                figures.append(CheckedFigure(str(name), seen.latency_s[str(name)], value_s, span))
            checked.append(CheckedPoint(question, figures))
    return checked
