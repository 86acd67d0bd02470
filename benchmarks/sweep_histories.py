"""Measured sweeps as production history: the steps under two thirds of capacity, and the rate that the rest shows."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from statistics import NormalDist

import numpy as np

from benchmarks.model_accuracy import CLOSED_SWEEPS, read_points
from benchmarks.prometheus_server import LENGTH_BOUNDS, REQUEST_BOUNDS, TOKEN_BOUNDS, TTFT_BOUNDS
from planning.performance.calc.verdicts import achieved_rate, keeps_up
from telemetry.calc.load_points import LoadPoint

SEEN_SHARE = 2 / 3
# Targets, as multiples of the lightest step's latency. A closed loop's first token says little of an open one's.
LIMITS = {"tpot": (1.5, 2, 3), "ttft": (2, 4), "e2e": (2,)}
CLOSED_LIMITS = {"tpot": (1.5, 2, 3)}
FAMILY = re.compile(r"gpt-oss|minimax|qwen3\.5|qwen3")
NVIDIA_MODEL = re.compile(r"gpt-oss-120b|minimax-m2\.5|qwen3[.\d]*-\d+b(-a\d+b)?")
MODELS = {"llm-inferno": "Qwen2.5-14B", "inference-perf": "Llama-3.1-8B"}  # which their files leave out
BOUNDS: dict[str, Sequence[float]] = {
    "ttft": TTFT_BOUNDS,
    "tpot": TOKEN_BOUNDS,
    "e2e": REQUEST_BOUNDS,
    "length": LENGTH_BOUNDS,
}
NORMAL = np.array([NormalDist().inv_cdf((at + 0.5) / 400) for at in range(400)])


@dataclass(frozen=True)
class Step:
    per_s: float
    latency_s: dict[str, float]

    def shares(self, metric: str) -> np.ndarray:
        """Of vLLM's buckets, for a log-normal with the step's mean and p95."""
        mean_s = self.latency_s[f"{metric}_mean"]
        tail = math.log(self.latency_s.get(f"{metric}_p95", 1.1 * mean_s) / mean_s)
        sigma = 1.645 - math.sqrt(max(0, 1.645**2 - 2 * max(tail, 0.001)))
        return bucket_shares(mean_s * np.exp(sigma * NORMAL - sigma**2 / 2), metric)


@dataclass(frozen=True)
class Case:
    source: str
    model: str
    is_closed: bool
    input_tokens: float
    output_tokens: float
    length_spread: float  # lengths are uniform, this far either side of their mean
    target: str
    seen: list[Step]
    true_per_s: float

    def length_shares(self, mean: float) -> np.ndarray:
        return bucket_shares(mean * (1 + self.length_spread * np.linspace(-1, 1, 400)), "length")


def bucket_shares(values: np.ndarray, kind: str) -> np.ndarray:
    return np.bincount(np.searchsorted(BOUNDS[kind], values), minlength=len(BOUNDS[kind]) + 1) / len(values)


def cases(data: Path) -> Iterator[Case]:
    for source, spread, points in _sweeps(data):
        model = _model(source, points[0])
        is_closed = not any(point.arrival_rate for point in points)
        steps = _timed_steps(points) if source == "Spare Cores" else _steps(points)
        if len(steps) < 3:
            continue
        for metric, factors in (CLOSED_LIMITS if is_closed else LIMITS).items():
            name = f"{metric}_{'p95' if all(f'{metric}_p95' in step.latency_s for step in steps) else 'mean'}"
            for limit_s in (round(factor * steps[0].latency_s[name], 5) for factor in factors):
                if true_per_s := _crossing(steps, name, limit_s):
                    seen = [step for step in steps if step.per_s < SEEN_SHARE * true_per_s]
                    target = f"{name.replace('_', ' ')} <= {limit_s * 1000:.2f}ms"
                    lengths = points[-1].input_tokens or 1, points[-1].output_tokens or 1
                    if len(seen) >= 2 and seen[-1].per_s >= true_per_s * SEEN_SHARE / 2:
                        yield Case(source, model, is_closed, *lengths, spread, target, seen, true_per_s)


def _model(source: str, point: LoadPoint) -> str:
    """As its users would name it."""
    named = NVIDIA_MODEL.match(point.profile or "")
    return named[0] if named else str(point.details.get("model") or MODELS.get(source, "own"))


def _sweeps(data: Path) -> Iterator[tuple[str, float, list[LoadPoint]]]:
    def by_shape(*paths: Path, per_e: int = 1) -> Iterator[list[LoadPoint]]:
        def key(point: LoadPoint) -> tuple[object, ...]:
            lengths = point.input_tokens, point.output_tokens
            return point.profile or "", *(round(per_e * math.log(each or 1)) for each in lengths)

        return (list(same) for _, same in groupby(sorted(read_points(*paths), key=key), key))

    root = data / "benchmarks"
    yield from (("llm-inferno", 0.5, each) for each in by_shape(data / "open-loop/qwen2.5-14b-rate-sweeps.csv"))
    for folder in sorted((root / "inference-perf").glob("h100-*")):
        yield "inference-perf", 0.05, read_points(*sorted(folder.glob("stage_*")))
    for path in sorted((root / "sparecores-vllm").glob("*.jsonl")):
        yield from (("Spare Cores", 0, each) for each in by_shape(path))
    for pattern in ("guidellm/*sweep.json", "sglang/*online.jsonl"):
        yield from (("Other open", 0.2, read_points(path)) for path in sorted(root.glob(pattern)))
    yield "Other open", 0.2, read_points(*sorted(data.glob("cases/slow-server/*.json")))
    yield from (("Other open", 0.7, each) for each in by_shape(data / "measured/1.1b-q4_0_epyc-1core.csv"))
    for points in by_shape(data / "silicon/points.csv", per_e=100):
        yield f"NVIDIA {FAMILY.findall(points[0].profile or '')[0]}", 0, points
    yield from (("Other closed", 0.2, read_points(*sorted(root.glob(pattern)))) for pattern in CLOSED_SWEEPS)


def _steps(points: list[LoadPoint]) -> list[Step]:
    """Of an open sweep, the paced steps. Of a closed one, each at the rate that it achieved, while that rises."""
    steps: list[Step] = []
    is_open = any(point.arrival_rate for point in points)
    loaded = [point for point in points if point.has_load and (point.arrival_rate or not is_open)]
    for point in sorted(loaded, key=lambda point: point.arrival_rate or point.offered_concurrency or 0):
        latency_s, later_tokens = dict(point.latency_s), (point.output_tokens or 1) - 1
        if not latency_s.get("tpot_mean") or not latency_s.get("ttft_mean"):
            continue
        latency_s.setdefault("e2e_mean", latency_s["ttft_mean"] + later_tokens * latency_s["tpot_mean"])
        ratio = (latency_s["e2e_mean"] - latency_s["ttft_mean"]) / later_tokens / latency_s["tpot_mean"]
        if abs(math.log(ratio)) > 0.3:  # the tool counted chunks, not tokens
            latency_s |= {name: value * ratio for name, value in latency_s.items() if "tpot" in name}
        # A history has one length of answer, and a sweep's steps may not.
        latency_s["e2e_mean"] += ((points[-1].output_tokens or 1) - 1 - later_tokens) * latency_s["tpot_mean"]
        per_s = point.offered_rate if point.offered_rate and keeps_up(point, points) else achieved_rate(point)
        if per_s and (not steps or per_s > steps[-1].per_s):
            steps.append(Step(per_s, latency_s))
    return steps


def _timed_steps(points: list[LoadPoint]) -> list[Step]:
    """Spare Cores gives only the requests that ended within a step of under a minute, so more were sent.

    With those that were under way at its end, its rates are evenly spaced, as its tool sets them. It has three such
    steps, so its one user counts as the lightest.
    """
    sent = []
    for point in points:
        ended = 1 - point.latency_s.get("e2e_mean", math.inf) / (point.duration_s or 1)
        if point.arrival_rate and ended > 0.4:
            sent.append(replace(point, offered_rate=None, request_rate_achieved=point.arrival_rate / ended))
    return _steps([point for point in points if point.offered_concurrency == 1]) + _steps(sent)


def _crossing(steps: list[Step], name: str, limit_s: float) -> float | None:
    """Between the last step that holds and the next, with the inverse of latency a straight line."""
    at = next((at for at, step in enumerate(steps) if step.latency_s[name] > limit_s), 0)
    if not at:
        return None
    speeds = [1 / step.latency_s[name] for step in (steps[at], steps[at - 1])]
    return float(np.interp(1 / limit_s, speeds, [steps[at].per_s, steps[at - 1].per_s]))
