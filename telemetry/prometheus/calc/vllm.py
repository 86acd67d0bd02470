"""vLLM's metrics, as windows. Source: vllm-project/vllm, vllm/v1/metrics/loggers.py."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from telemetry.calc.histogram import Floats, Histogram, from_counts
from telemetry.calc.signals import State
from telemetry.calc.windows import PROMETHEUS, WINDOW_S, Tally, Window

WITNESS = "vllm:generation_tokens_total"
FINISHES = "vllm:request_success_total"
REJECTIONS = "vllm:admission_rejections_total"
PROMPT_TOKENS = "vllm:prompt_tokens_total"
HISTOGRAMS = {
    "ttft": "vllm:time_to_first_token_seconds",
    "tpot": "vllm:request_time_per_output_token_seconds",
    "itl": "vllm:inter_token_latency_seconds",
    "e2e": "vllm:e2e_request_latency_seconds",
    "queue": "vllm:request_queue_time_seconds",
}
COUNTERS = [
    WITNESS,
    FINISHES,
    REJECTIONS,
    PROMPT_TOKENS,
    *(f"{n}_{part}" for n in HISTOGRAMS.values() for part in ("bucket", "sum")),
]
GAUGES = {
    "running": "vllm:num_requests_running",
    "waiting": "vllm:num_requests_waiting",
    "kv_use": "vllm:kv_cache_usage_perc",
}
FAILURES = ("abort", "error")


@dataclass(frozen=True)
class Track:
    """One series, window by window: a counter's rise, or a gauge's mean (NaN where it was not scraped)."""

    labels: dict[str, str]
    values: Floats


Tracks = Mapping[str, list[Track]]


def windows_of(tracks: Tracks, scraped: np.ndarray, start_s: int) -> Iterator[Window]:
    def total(name: str, failures: bool | None = None) -> Floats:
        chosen = [t.values for t in tracks[name] if failures in (None, t.labels.get("finished_reason") in FAILURES)]
        return sum(chosen, np.zeros(len(scraped)))

    completed, failed, rejected = total(FINISHES, False), total(FINISHES, True), total(REJECTIONS)
    input_tokens, output_tokens = total(PROMPT_TOKENS), total(WITNESS)
    histograms = {metric: _histograms(tracks[f"{n}_bucket"], total(f"{n}_sum")) for metric, n in HISTOGRAMS.items()}
    for at in np.flatnonzero(scraped | (output_tokens > 0)).tolist():
        tally = Tally(
            observed_s=WINDOW_S * int(scraped[at]),
            estimated_s=WINDOW_S * int(not scraped[at]),
            arrived=float(completed[at] + failed[at] + rejected[at]),
            rejected=float(rejected[at]) if tracks[REJECTIONS] else None,
            failed=float(failed[at]),
            completed=float(completed[at]),
            input_tokens=float(input_tokens[at]),
            output_tokens=float(output_tokens[at]),
            sized=float(completed[at] + failed[at]),
            histograms={metric: each[at] for metric, each in histograms.items() if each},
        )
        yield Window(start_s + at * WINDOW_S, WINDOW_S, PROMETHEUS, tally)


def states_of(tracks: Tracks, start_s: int) -> Iterator[State]:
    gauges = {
        name: np.array([track.values for track in tracks[metric]]) for name, metric in GAUGES.items() if tracks[metric]
    }
    pods = [track.labels.get("instance") for track in tracks[GAUGES["running"]]]
    for at in np.flatnonzero(~np.isnan(gauges["running"]).all(axis=0)).tolist() if pods else []:
        known = {
            name: column[~np.isnan(column)]
            for name, rows in gauges.items()
            if not np.isnan(column := rows[:, at]).all()
        }
        values = {name: float(column.mean() if name == "kv_use" else column.sum()) for name, column in known.items()}
        replicas = {pod for pod, value in zip(pods, gauges["running"][:, at], strict=True) if not np.isnan(value)}
        yield State(start_s + at * WINDOW_S, WINDOW_S, values | {"replicas": len(replicas)})


def _histograms(buckets: list[Track], sums: Floats) -> list[Histogram]:
    """Over the bounds that every process has, so that differing layouts merge exactly."""
    layouts: dict[frozenset[tuple[str, str]], dict[float, Floats]] = defaultdict(dict)
    for track in buckets:
        layout, bound = (
            layouts[frozenset(track.labels.items() - {("le", track.labels["le"])})],
            float(track.labels["le"]),
        )
        layout[bound] = layout.get(bound, 0) + track.values
    if not layouts:
        return []
    bounds = sorted(set.intersection(*map(set, layouts.values())))
    counts = np.diff(sum(np.array([layout[b] for b in bounds]) for layout in layouts.values()), axis=0, prepend=0)
    return [from_counts(bounds, column, total) for column, total in zip(counts.T, sums, strict=True)]
