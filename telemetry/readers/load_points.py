"""Loadline's load-point table: one row for each step of a load test."""

import math
from collections.abc import Collection

from telemetry.calc.load_points import STATISTICS, LoadPoint
from telemetry.calc.targets import METRICS
from telemetry.readers.columns import CONCURRENCY, INPUT_TOKENS, OUTPUT_TOKENS, RATE
from telemetry.readers.document import Document
from telemetry.readers.numbers import Numbers
from telemetry.readers.records import Benchmark, ReadOptions
from telemetry.readers.table import find_table

LATENCIES = {
    f"{metric}_{statistic}_{unit}": (f"{metric}_{statistic}", per_s)
    for metric in METRICS
    for statistic in STATISTICS
    for unit, per_s in (("ms", 1000), ("s", 1))
}
FIELDS = {
    "mean_input_tokens": ["input_tokens", *INPUT_TOKENS],
    "mean_output_tokens": ["output_tokens", *OUTPUT_TOKENS],
    "offered_rate": RATE,
    "offered_concurrency": ["concurrency", *CONCURRENCY],
    "request_rate_achieved": ["achieved_rate", "request_throughput"],
    "output_tokens_per_s": ["output_throughput"],
    "completed": ["successful"],
    "failed": ["errors"],
    "duration_s": [],
}
MAX_ROWS = 50_000


def _spellings(column: str) -> list[str]:
    metric, statistic, unit = column.split("_")
    words = {"p50": ["p50", "median"], "mean": ["mean", "avg"]}.get(statistic, [statistic])
    return [f"{a}_{b}_{unit}" for word in words for a, b in ((metric, word), (word, metric))]


NAMES = {**FIELDS, "profile": [], "arrivals": [], **{column: _spellings(column) for column in LATENCIES}}


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    table = find_table(document, NAMES, _is_header)
    if table is None:
        return None
    cells = table.whole(MAX_ROWS).replace(["inf", "Infinity"], "")
    numeric = [name for name in [*LATENCIES, *FIELDS] if name in table]
    numbers = Numbers(table, cells, numeric, options.decimal)
    columns = {name: numbers.read(cells[name], required=name.startswith("mean_")) for name in numeric}
    if "arrivals" in table and (bad := ~cells["arrivals"].str.lower().isin(["poisson", "even", ""])).any():
        raise table.refuse(cells["arrivals"], bad, "is not poisson or even.")

    points = []
    for at, (line, row) in enumerate(zip(cells.index, cells.to_dict("records"), strict=True)):
        known = {name: float(column[at]) for name, column in columns.items() if not math.isnan(column[at])}
        if not known.get("offered_rate") and not known.get("offered_concurrency"):
            raise document.refuse("the row needs a rate or a concurrency above 0.", line)
        points.append(
            LoadPoint(
                **{name: known.get(name) for name in FIELDS},  # type: ignore[arg-type]
                arrivals=row.get("arrivals", "").lower() or None,
                profile=row.get("profile") or None,
                latency_s={key: known[name] / per_s for name, (key, per_s) in LATENCIES.items() if name in known},
            )
        )
    return Benchmark(format="load-point table", points=points)


def _is_header(found: Collection[str]) -> bool:
    has_load = "offered_rate" in found or "offered_concurrency" in found
    return has_load and "mean_input_tokens" in found and "mean_output_tokens" in found
