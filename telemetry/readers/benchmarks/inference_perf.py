"""inference-perf's lifecycle metrics. Source: kubernetes-sigs/inference-perf, inference_perf/reportgen/base.py."""

from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.values import at, latency_statistics, number, ratio
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

METRIC_KEYS = {
    "ttft": "time_to_first_token",
    "tpot": "time_per_output_token",
    "itl": "inter_token_latency",
    "e2e": "request_latency",
}


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    points = [_point(stage) for stage in document.objects if {"load_summary", "successes"} <= stage.keys()]
    if not points:
        return None
    blended = any(point.offered_rate is None and point.offered_concurrency is None for point in points)
    warnings = ["This summary blends all stages, so it is not a point on the curve."] if blended else []
    return Benchmark(format="inference-perf", points=points, warnings=warnings)


def _point(stage: dict[str, Any]) -> LoadPoint:
    load, successes = stage["load_summary"], stage["successes"]
    concurrency, completed = number(load, "concurrency"), number(successes, "count")
    achieved = number(successes, "throughput", "requests_per_sec") if completed != 0 else 0
    return LoadPoint(
        offered_rate=None if concurrency else number(load, "requested_rate"),
        offered_concurrency=concurrency,
        request_rate_achieved=achieved,
        completed=completed,
        failed=number(stage, "failures", "count"),
        mean_input_tokens=number(successes, "prompt_len", "mean") or number(successes, "prompt_tokens", "mean"),
        mean_output_tokens=number(successes, "output_len", "mean"),
        output_tokens_per_s=number(successes, "throughput", "output_tokens_per_sec"),
        duration_s=ratio(completed, achieved),
        latency_s={
            name: value
            for metric, key in METRIC_KEYS.items()
            for name, value in latency_statistics(metric, at(successes, "latency", key), 1).items()
        },
        # The tool's "achieved_rate" is what it sent, failures included.
        details={"sent_rate": number(load, "achieved_rate")},
    )
