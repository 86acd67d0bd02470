"""The model against production: its latency at an hour's observed load, beside the latency that was observed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median

from capacity.display.units import listed, number, plural
from planning.performance.calc import latency, reach
from planning.performance.calc.highest import STABLE, StreamAt, capacity_per_s
from planning.performance.calc.model import ReplicaModel
from telemetry.calc.percentiles import quantile
from telemetry.calc.windows import Tally

COMPARED = ("ttft_mean", "tpot_mean", "e2e_mean", "ttft_p95", "tpot_p95")
# The factor by which a mean may be off, over a week, before model and production are said to have parted.
TOLERANCES = {"ttft_mean": 1.5, "tpot_mean": 1.25, "e2e_mean": 1.3}
WORDS = {"ttft_mean": "first token", "tpot_mean": "time per token", "e2e_mean": "whole request"}
JUDGED_DAYS = 7
REQUESTS = 3000


@dataclass(frozen=True)
class CheckedDay:
    """A day's busiest hour."""

    day: date
    per_replica_per_s: float
    release: str | None
    observed_s: dict[str, float]
    modelled_s: dict[str, float]  # empty if the model finds the load past saturation


def observed_latencies(tally: Tally) -> dict[str, float]:
    found = {}
    for name in COMPARED:
        metric, statistic = name.split("_")
        if (histogram := tally.histograms.get(metric)) and histogram.count:
            found[name] = histogram.mean if statistic == "mean" else quantile(histogram, 0.95)
    return {name: value for name, value in found.items() if value}


def modelled_latencies(model: ReplicaModel, traffic: StreamAt, tally: Tally, per_s: float) -> dict[str, float] | None:
    """For the hour's own mean lengths. None if the model declines them."""
    stream, sides = traffic(per_s), ("input_tokens", "output_tokens")
    stream = stream.resized(*(max(1, tally.mean_length(side) or getattr(stream.shape, side)) for side in sides))
    if reach.refusal(model, stream.shape):
        return None
    if per_s > STABLE * capacity_per_s(model, stream.shape):
        return {}
    at, speed, _ = model.open_loop(stream.shape, per_s)
    outcome = latency.run_open(model.steps.scaled(speed), model.limits, stream.shortened(REQUESTS), at)
    corrections = latency.corrections(model, COMPARED, at)
    found = latency.steady_statistics(outcome, COMPARED)
    return {name: value * math.exp(corrections[name][0]) for name, value in found.items()}


def typical_errors(days: Sequence[CheckedDay]) -> dict[str, float]:
    """For each mean, the median over the last days of observed over modelled, less 1."""
    ratios = {
        name: [
            day.observed_s[name] / day.modelled_s[name]
            for day in days[-JUDGED_DAYS:]
            if name in day.observed_s and name in day.modelled_s
        ]
        for name in TOLERANCES
    }
    return {name: median(own) - 1 for name, own in ratios.items() if own}


def parting(days: Sequence[CheckedDay]) -> str | None:
    """How production differs from the model, if by more than the tolerances."""
    recent = days[-JUDGED_DAYS:]
    if (beyond := sum(not day.modelled_s for day in recent)) > len(recent) / 2:
        return f"on {plural(beyond, 'day')} it carried a load that the model finds past saturation"
    apart = [
        f"its {WORDS[name]} takes {number(1 + error, 2)} times the modelled time"
        for name, error in typical_errors(days).items()
        if abs(math.log1p(error)) > math.log(TOLERANCES[name])
    ]
    return listed(apart) or None
