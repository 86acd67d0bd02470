"""`vllm bench serve` results. Source: vllm-project/vllm, vllm/benchmarks/serve.py."""

from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.values import latency_statistics, number, ratio
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

METRIC_KEYS = {"ttft": "ttft", "tpot": "tpot", "itl": "itl", "e2e": "e2el"}


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    runs = [run for run in document.objects if {"model_id", "completed", "duration"} <= run.keys()]
    return Benchmark(format="vLLM", points=[_point(run) for run in runs]) if runs else None


def _point(run: dict[str, Any]) -> LoadPoint:
    completed, sent, failed = number(run, "completed"), number(run, "num_prompts"), number(run, "failed")
    if failed is None and sent is not None and completed is not None:
        failed = max(0, sent - completed)
    achieved, burstiness = number(run, "request_throughput"), number(run, "burstiness")
    latency_s = {
        name: value
        for metric, key in METRIC_KEYS.items()
        for name, value in latency_statistics(metric, run, 1000, f"{{}}_{key}_ms").items()
    }
    return LoadPoint(
        offered_rate=number(run, "request_rate"),
        offered_concurrency=number(run, "max_concurrency"),
        request_rate_achieved=ratio(completed, number(run, "duration")) if achieved is None else achieved,
        completed=completed,
        failed=failed,
        mean_input_tokens=ratio(number(run, "total_input_tokens"), completed),
        mean_output_tokens=ratio(number(run, "total_output_tokens"), completed),
        output_tokens_per_s=number(run, "output_throughput"),
        duration_s=number(run, "duration"),
        arrivals="even" if burstiness and burstiness >= 10 else "poisson",
        latency_s=latency_s if completed else {},  # when every request fails, the tool writes zeros
    )
