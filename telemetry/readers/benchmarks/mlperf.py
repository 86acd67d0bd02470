"""MLPerf Inference's mlperf_log_summary.txt. Source: mlcommons/inference, loadgen/."""

import re

from telemetry.calc.load_points import STATISTICS, LoadPoint
from telemetry.readers.benchmarks.values import (
    cell_number,
    first,
    ratio,
    stated,
    text,
)
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

BANNER = "MLPerf Results Summary"
METRIC_LABELS = {"ttft": "first token latency", "tpot": "time to output token", "e2e": "latency"}
ACHIEVED = ("completed samples per second", "samples per second", "qps w/o loadgen overhead")


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    if BANNER not in document.head:
        return None
    points = [_point(document, summary) for summary in document.text.split(BANNER)[1:]]
    warnings = []
    if not all(point.details["valid"] for point in points):
        warnings.append("MLPerf marked the run INVALID: it missed MLPerf's own latency limits, or was too short.")
    if any(point.details["scenario"] == "Offline" for point in points):
        warnings.append("The Offline scenario sends everything at once, so it is not a point on the curve.")
    return Benchmark(format="MLPerf", points=points, warnings=warnings)


def _point(document: Document, summary: str) -> LoadPoint:
    lines: dict[str, str] = {}
    for line in summary.splitlines():
        label, _, value = line.partition(":")
        lines.setdefault(re.sub(r"\s+", " ", label).strip().lower(), value.strip())

    def figure(*labels: str) -> float | None:
        value: float | None = first(*(cell_number(lines.get(label)) for label in labels))
        return value

    scenario = text(lines, "scenario")
    if "min_query_count" not in lines:
        raise document.refuse("the summary is cut short: its test parameters are missing.")
    if lines.get("mode", "").replace(" ", "") not in ("PerformanceOnly", "Performance", "Submission"):
        raise document.refuse(f"its mode is {text(lines, 'mode')}. Import the summary of a performance run.")
    achieved, tokens_per_s = figure(*ACHIEVED), figure("completed tokens per second", "tokens per second")
    latency_s = {
        f"{metric}_{statistic}": ratio(figure(f"{_label(statistic)} {label} (ns)"), 1e9)
        for metric, label in METRIC_LABELS.items()
        for statistic in STATISTICS
    }
    return LoadPoint(
        offered_rate=figure("target_qps") if scenario == "Server" else None,
        offered_concurrency=1 if scenario in ("SingleStream", "Single Stream") else None,
        request_rate_achieved=achieved,
        output_tokens_per_s=tokens_per_s,
        arrivals="poisson" if scenario == "Server" else None,
        latency_s=stated(**latency_s),
        details={
            "scenario": scenario,
            "valid": lines.get("result is") == "VALID",
            **stated(nominal_output_tokens=ratio(tokens_per_s, achieved)),
        },
    )


def _label(statistic: str) -> str:
    return "mean" if statistic == "mean" else f"{float(statistic[1:]):.2f} percentile"
