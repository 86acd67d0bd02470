"""Spare Cores' GuideLLM sweeps of vLLM, one metric a line. Source: SpareCores/sc-inspector-data, README.md."""

from dataclasses import replace
from itertools import groupby
from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.guidellm import ARRIVALS
from telemetry.readers.benchmarks.values import (
    latencies_with_units,
    number,
    objects_with,
    release,
    stated,
    text,
)
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

STEP = ("model", "workload", "strategy", "concurrency")
METRIC_KEYS = {"ttft": "ttft", "tpot": "itl", "e2e": "e2el"}  # GuideLLM's meanings: its "tpot" includes the first token


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    if '"vllm_serving"' not in document.head:
        return None
    lines = [line for line in objects_with(document, "benchmark", "measurement") if line["benchmark"] == "vllm_serving"]
    points = [_point(document, list(step)) for _, step in groupby(lines, lambda line: [line.get(key) for key in STEP])]
    if not points:
        return None
    warnings = []
    if any(point.arrivals and not point.offered_rate for point in points):
        warnings.append("The file omits the offered rates, so each paced step is placed at the rate that it achieved.")
    return Benchmark(format="Spare Cores", points=points, warnings=warnings)


def _point(document: Document, lines: list[dict[str, Any]]) -> LoadPoint:
    step, strategy = lines[0], text(lines[0], "strategy")
    scores: dict[str | None, dict[str, Any]] = {}
    for line in lines:
        statistics = scores.setdefault(text(line, "measurement"), {"unit": line.get("unit")})
        statistics[text(line, "percentile") or "mean"] = line.get("score")
    concurrency = number(step, "concurrency")
    point = LoadPoint(
        offered_rate=number(step, "target_rate") if strategy in ARRIVALS else None,
        offered_concurrency={"synchronous": 1, "concurrent": round(concurrency or 0) or None}.get(strategy or ""),
        request_rate_achieved=number(scores.get("request_throughput"), "mean"),
        output_tokens_per_s=number(scores.get("output_throughput"), "mean"),
        duration_s=number(step, "tuning", "max_seconds_per_strategy"),
        arrivals=ARRIVALS.get(strategy or ""),
        latency_s=latencies_with_units(document, {m: scores.get(key) for m, key in METRIC_KEYS.items()}, "unit"),
    )
    details = stated(
        workload=text(step, "workload"),
        strategy=strategy,
        nominal_input_tokens=number(step, "prompt_tokens"),
        nominal_output_tokens=number(step, "output_tokens"),
        empty=not point.is_measurement,
        model=text(step, "model_id") or text(step, "model"),
        hardware=text(step, "gpu_model"),
        gpus=number(step, "gpu_count") or None,
        runtime=release("vllm", text(step, "vllm_version")),
        max_batch=number(step, "tuning", "max_num_seqs"),
        token_budget=number(step, "tuning", "max_num_batched_tokens"),
        mean_concurrency=concurrency,
        client_limit=number(step, "tuning", "max_concurrency") if strategy in ARRIVALS else None,
    )
    return replace(point, details=details)
