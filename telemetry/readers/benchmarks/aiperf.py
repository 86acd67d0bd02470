"""NVIDIA's AIPerf, and GenAI-Perf before it: summaries in JSON and CSV, and AIPerf's file of requests.

Sources: ai-dynamo/aiperf, aiperf/common/models/export_models.py; triton-inference-server/perf_analyzer, genai_perf/.
"""

import re
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.values import (
    at,
    cell_number,
    csv_rows,
    first,
    items,
    latencies_with_units,
    number,
    objects_with,
    ratio,
    stated,
    text,
)
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions
from telemetry.readers.request_runs import statistics

CSV_HEADER = re.compile(r'^"?Metric"?([,;\t])"?(avg|Value)\b', re.MULTILINE)
OLD_NAMES = {
    "ttft": "time_to_first_token",
    "num_input_token": "input_sequence_length",
    "num_output_token": "output_sequence_length",
}
# Its inter-token latency is per request, which other tools call TPOT.
METRIC_KEYS = {
    "ttft": "time_to_first_token",
    "tpot": "inter_token_latency",
    "itl": "inter_chunk_latency",
    "e2e": "request_latency",
}
ARRIVALS = {"poisson": "poisson", "constant": "even"}
NO_LOAD = "This file does not say what load was offered, so it is not a point on the curve. Import the JSON summary."


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    reports = objects_with(document, "input_config")
    is_aiperf = any({"aiperf_version", "was_cancelled", "records"} & report.keys() for report in reports)
    if not is_aiperf and not any(at(report, "request_throughput", "unit") for report in reports):
        return None
    points = []
    for report in reports:
        metrics = report["records"] if isinstance(report.get("records"), dict) else report
        points.append(_with_settings(_point(document, metrics, is_aiperf), report))
    return _benchmark("AIPerf" if is_aiperf else "GenAI-Perf", points)


def read_csv(document: Document, options: ReadOptions) -> Benchmark | None:
    start = CSV_HEADER.search(document.head)
    if not start or not re.search("Request (Latency|Throughput|Count)|Time to First Token", document.head, re.I):
        return None
    metrics = _csv_metrics(document, start[1], start.start())
    if "request_throughput" not in metrics and ("request_latency" in metrics or "error_request_count" not in metrics):
        raise document.refuse("the file is cut short: it has no Request Throughput row.")
    is_aiperf = "benchmark_duration" in metrics or "error_request_count" in metrics
    return _benchmark("AIPerf CSV" if is_aiperf else "GenAI-Perf CSV", [_point(document, metrics, is_aiperf)])


def read_requests(document: Document, options: ReadOptions) -> Benchmark | None:
    if '"x_request_id"' not in document.head or not (records := objects_with(document, "metadata", "metrics")):
        return None
    records = [record for record in records if _phase(record["metadata"]) == "profiling"]
    if not records:
        raise document.refuse("it holds only warm-up requests.")
    done = [_renamed(record["metrics"]) for record in records if not record.get("error")]
    samples = defaultdict(list)
    for metrics in done:
        each = {
            metric: {"mean": at(metrics, key, "value"), "unit": at(metrics, key, "unit")}
            for metric, key in METRIC_KEYS.items()
        }
        for name, seconds in latencies_with_units(document, each, "unit").items():
            samples[name.removesuffix("_mean")].append(seconds)
        for name in ("input_sequence_length", "output_sequence_length", "reasoning_token_count"):
            if (tokens := number(metrics, name, "value")) is not None:
                samples[name].append(tokens)
    summary = {name: {"avg": float(np.mean(values)), "std": float(np.std(values))} for name, values in samples.items()}
    counts = {"request_count": {"avg": len(done)}, "error_request_count": {"avg": len(records) - len(done)}}
    latency_s = {k: v for metric in METRIC_KEYS for k, v in statistics(metric, np.array(samples[metric])).items()}
    summary.pop("ttft", None)
    return _benchmark("AIPerf requests", [replace(_point(document, summary | counts, True), latency_s=latency_s)])


def _benchmark(name: str, points: list[LoadPoint]) -> Benchmark:
    warnings = [] if all(point.has_load for point in points) else [NO_LOAD]
    if any(point.details.get("reasoning_tokens") for point in points):
        warnings.append(
            "Reasoning tokens come first, and TTFT is the time to the first of them. Visible text starts later."
        )
    return Benchmark(format=name, points=points, warnings=warnings)


def _point(document: Document, given: Any, is_aiperf: bool) -> LoadPoint:
    metrics = _renamed(given)

    def mean(name: str) -> float | None:
        return number(metrics, name, "avg")

    failed = first(mean("error_request_count"), 0 if is_aiperf else None)  # left out when there were none
    completed = first(mean("request_count"), 0 if failed else None)
    rate = first(mean("request_throughput"), 0 if completed == 0 else None)
    visible = latencies_with_units(document, {"ttft": metrics.get("time_to_first_output_token")}, "unit")
    return LoadPoint(
        request_rate_achieved=rate,
        completed=completed,
        failed=failed,
        mean_input_tokens=mean("input_sequence_length"),
        mean_output_tokens=mean("output_sequence_length"),
        output_tokens_per_s=mean("output_token_throughput"),
        duration_s=ratio(completed, rate),
        latency_s=latencies_with_units(document, {m: metrics.get(key) for m, key in METRIC_KEYS.items()}, "unit"),
        details=stated(
            first_token="any, reasoning included" if is_aiperf else "visible",
            reasoning_tokens=mean("reasoning_token_count"),
            first_visible_token_mean_s=visible.get("ttft_mean") if mean("reasoning_token_count") else None,
            input_tokens_std=number(metrics, "input_sequence_length", "std"),
            output_tokens_std=number(metrics, "output_sequence_length", "std"),
        ),
    )


def _with_settings(point: LoadPoint, report: dict[str, Any]) -> LoadPoint:
    config = report["input_config"]
    phases = [phase for phase in items(config, "phases") if "profiling" in (at(phase, "kind"), at(phase, "name"))]
    load = at(phases, 0) or at(config, "loadgen") or at(config, "perf_analyzer", "stimulus") or config
    rate = number(load, "rate") or number(load, "request_rate")
    pattern = text(load, "type") or text(load, "arrival_pattern") or text(load, "request_rate_mode")
    usual = "poisson" if point.details["first_token"] != "visible" else "constant"  # AIPerf's and GenAI-Perf's defaults
    endpoints = items(report, "telemetry_data", "endpoints")
    gpus = [text(gpu, "gpu_name") for endpoint in endpoints for gpu in items(endpoint, "gpus")]
    models = (("models", "items", 0, "name"), ("endpoint", "model_names", 0), ("model_names", 0), ("model", 0))
    details = stated(
        model=first(*(text(config, *path) for path in models), text(config, "model")),
        hardware=first(*gpus),
        cancelled=True if report.get("was_cancelled") else None,
    )
    return replace(
        point,
        offered_rate=rate,
        offered_concurrency=number(load, "concurrency"),
        arrivals=ARRIVALS.get(pattern or usual) if rate else None,
        details=point.details | details,
    )


def _csv_metrics(document: Document, separator: str, start: int) -> dict[str, Any]:
    """The rows as the JSON summary would hold them. Tables of GPU telemetry can follow, and are passed over."""
    metrics: dict[str, Any] = {}
    header: list[str] = []
    for line, cells in csv_rows(document, separator, start):
        if cells[0] in ("Metric", "Endpoint"):
            header = ["avg" if name == "Value" else name for name in cells] if cells[0] == "Metric" else []
        elif header and "GPU" not in header:
            if len(cells) > len(header):
                raise document.refuse(f"the row has {len(cells)} cells, and the header {len(header)}.", line)
            name, _, unit = cells[0].partition(" (")
            values = {key: cell_number(cell, separator) for key, cell in zip(header[1:], cells[1:], strict=False)}
            metrics.setdefault(name.lower().replace(" ", "_"), values | {"unit": unit.rstrip(")")})
    return metrics


def _renamed(metrics: Any) -> dict[str, Any]:
    given: dict[str, Any] = metrics if isinstance(metrics, dict) else {}
    return {OLD_NAMES.get(name, name): value for name, value in given.items()}


def _phase(metadata: Any) -> str:
    return text(metadata, "benchmark_phase") or text(metadata, "credit_phase") or "profiling"
