"""Evaluation scores: against a class's floor, and against each other."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from capacity.display.units import listed, number
from capacity.errors import InputError

FLOOR = re.compile(r"(?:([^<>≥≤=]*)(>=|≥|>|<=|≤|<))?\s*(-?\d{0,9}\.?\d{1,12})\s*(%?)")
NOISE_Z = 1.96  # a difference under this many standard errors arises by chance one time in twenty


@dataclass(frozen=True)
class Score:
    task: str
    metric: str | None
    filter: str | None
    value: float
    stderr: float | None = None
    samples: int | None = None
    few_shot: int | None = None
    task_version: float | str | None = None
    higher_is_better: bool | None = None
    settings: dict[str, str] = field(default_factory=dict)  # the rest of what must match in a comparison
    profile: str | None = None  # named by the file

    @property
    def name(self) -> str:
        return " ".join(part for part in (self.task, self.metric, self.filter) if part and part != "none")


@dataclass(frozen=True)
class Floor:
    words: tuple[str, ...]  # the task, and then its metric or filter; none for every score
    limit: float
    is_ceiling: bool  # for a score such as perplexity

    def applies_to(self, score: Score) -> bool:
        own = _words(f"{score.task} {score.metric or ''} {score.filter or ''}")
        is_its_direction = score.higher_is_better is None or score.higher_is_better != self.is_ceiling
        return set(self.words) <= set(own) and is_its_direction

    def margin(self, score: Score) -> float:
        return self.limit - score.value if self.is_ceiling else score.value - self.limit


@dataclass(frozen=True)
class Standing:
    """How one release stands against one class's floor."""

    verdict: Literal["above", "below", "unevaluated", "no floor"]
    profile: str
    floor: str
    reason: str
    score: float | None = None
    stderr: float | None = None
    is_close: bool = False  # the score is within noise of the floor


@dataclass(frozen=True)
class ScoreChange:
    name: str
    baseline: float
    baseline_stderr: float | None
    candidate: float
    candidate_stderr: float | None
    difference: float
    stderr: float | None
    retained: float | None  # the candidate over the baseline
    verdict: Literal["better", "worse", "within noise", "unknown", "not comparable"]
    reason: str = ""


def parse_floor(text: str) -> Floor:
    if not (found := FLOOR.fullmatch(text.strip())):
        raise InputError(
            f"{text!r} is not a quality floor. Write it like 'gsm8k >= 0.75', "
            "'gsm8k exact_match strict-match >= 75%' or 'wikitext word_perplexity <= 9'."
        )
    return Floor(_words(found[1] or ""), float(found[3]) / (100 if found[4] else 1), found[2] in ("<=", "≤", "<"))


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,/]+", text.lower()))


def judge(profile: str, scores: Sequence[Score], floor_text: str) -> Standing:
    """Where the floor names several scores, such as two filters of one task, the worst decides."""
    if not floor_text:
        return Standing("no floor", profile, "", "The class has no quality floor.")
    floor = parse_floor(floor_text)
    score = min(filter(floor.applies_to, scores), key=floor.margin, default=None)
    if score is None:
        return Standing("unevaluated", profile, floor_text, f"{profile} is unevaluated: no score fits {floor_text}.")
    scored = f"{number(score.value, 4)}{'' if score.stderr is None else f' ± {number(score.stderr, 2)}'}"
    smaller, larger = sorted([score.value, floor.limit])
    if 0 < smaller <= 1 < larger and larger > 10 * smaller:
        reason = f"{profile} is unevaluated: its score of {scored} is not on the scale of {floor_text}."
        return Standing("unevaluated", profile, floor_text, reason)
    is_above = floor.margin(score) >= -1e-12
    is_close = score.stderr is not None and abs(floor.margin(score)) < NOISE_Z * score.stderr
    reason = (
        f"{profile} scores {scored} on {score.name}, which {'meets' if is_above else 'is below'} the floor of "
        f"{number(floor.limit, 4)}{', though by less than the noise of the test' if is_close else ''}."
    )
    return Standing("above" if is_above else "below", profile, floor_text, reason, score.value, score.stderr, is_close)


def compare(baseline: Sequence[Score], candidate: Sequence[Score]) -> list[ScoreChange]:
    """For each score that both have. The two runs are taken to be independent, which errs towards "within noise"."""
    before = {score.name: score for score in baseline}
    return [_change(before[score.name], score) for score in candidate if score.name in before]


def _change(old: Score, new: Score) -> ScoreChange:
    difference = new.value - old.value
    stderr = None if old.stderr is None or new.stderr is None else math.hypot(old.stderr, new.stderr)
    retained = new.value / old.value if old.value > 0 else None
    figures = (new.name, old.value, old.stderr, new.value, new.stderr, difference, stderr, retained)
    old_run, new_run = _conditions(old), _conditions(new)
    if unlike := [name for name, value in old_run.items() if new_run.get(name, value) != value]:
        return ScoreChange(*figures, "not comparable", f"The runs differ in {listed(unlike)}.")
    if stderr is None:
        return ScoreChange(*figures, "unknown", "A standard error is missing.")
    if abs(difference) <= NOISE_Z * stderr:
        return ScoreChange(*figures, "within noise")
    return ScoreChange(*figures, "better" if (difference > 0) == (new.higher_is_better is not False) else "worse")


def _conditions(score: Score) -> dict[str, object]:
    stated = {"the task's version": score.task_version, "the number of examples shown": score.few_shot}
    return {name: value for name, value in (stated | score.settings).items() if value is not None}
