"""inference-perf's lifecycle metrics. Source: kubernetes-sigs/inference-perf, inference_perf/reportgen/base.py."""

from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.values import at, first, latencies, number, objects_with, ratio, stated
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

METRIC_KEYS = {
    "ttft": "time_to_first_token",
    "tpot": "time_per_output_token",
    "itl": "inter_token_latency",
    "e2e": "request_latency",
}


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    # Its Prometheus reports have the same two keys, with nothing under the first.
    stages = [stage for stage in objects_with(document, "load_summary", "successes") if stage["load_summary"]]
    if not stages:
        return None
    points = [_point(stage) for stage in stages]
    blended = not all(point.has_load for point in points)
    warnings = ["This summary blends all stages, so it is not a point on the curve."] if blended else []
    return Benchmark(format="inference-perf", points=points, warnings=warnings)


def _point(stage: dict[str, Any]) -> LoadPoint:
    load, successes = stage["load_summary"], stage["successes"]
    concurrency, completed = number(load, "concurrency"), number(successes, "count")
    achieved = number(successes, "throughput", "requests_per_sec") if completed != 0 else 0
    prompts = at(successes, "prompt_len") or at(successes, "prompt_tokens")
    answers = at(successes, "output_len") or at(successes, "output_tokens")
    return LoadPoint(
        offered_rate=None if concurrency else number(load, "requested_rate"),
        offered_concurrency=concurrency,
        request_rate_achieved=achieved,
        completed=completed,
        failed=number(stage, "failures", "count"),
        mean_input_tokens=number(prompts, "mean"),
        mean_output_tokens=number(answers, "mean"),
        output_tokens_per_s=number(successes, "throughput", "output_tokens_per_sec"),
        duration_s=ratio(completed, achieved),
        latency_s=latencies({metric: at(successes, "latency", key) for metric, key in METRIC_KEYS.items()}, 1),
        details={
            "sent_rate": number(load, "achieved_rate"),  # what the tool calls achieved includes failures
            **stated(
                client_delay_s=first(*(number(load, "schedule_delay", name) for name in ("median", "p50", "mean"))),
                input_tokens_std=_spread(prompts),
                output_tokens_std=_spread(answers),
            ),
        },
    )


def _spread(lengths: Any) -> float | None:
    """The standard deviation of a normal distribution with the same p10 and p90."""
    low, high = number(lengths, "p10"), number(lengths, "p90")
    return None if low is None or high is None else max(0, high - low) / 2.563
