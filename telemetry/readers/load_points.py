"""Loadline's load-point table: one row for each step of a load test."""

import math
from collections.abc import Collection
from itertools import product

from telemetry.calc.load_points import STATISTICS, LoadPoint
from telemetry.calc.targets import METRICS
from telemetry.readers.benchmarks.values import stated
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
    "mean_input_tokens": ["input_tokens", "avg_input_tokens", "input_tokens_mean", *INPUT_TOKENS],
    "mean_output_tokens": ["output_tokens", "avg_output_tokens", "output_tokens_mean", *OUTPUT_TOKENS],
    "offered_rate": RATE,
    "offered_concurrency": ["concurrency", *CONCURRENCY],
    "request_rate_achieved": ["achieved_rate", "request_throughput"],
    "output_tokens_per_s": ["output_throughput"],
    "completed": ["successful"],
    "failed": ["errors"],
    "duration_s": [],
}
DETAILS = {
    "replicas": [],
    "max_batch": ["max_num_seqs"],
    "token_budget": ["max_num_batched_tokens"],
    "kv_tokens": [],
    "input_tokens_std": [],
    "output_tokens_std": [],
}
METRIC_WORDS = {
    "ttft": ["time_to_first_token"],
    "tpot": ["time_per_output_token"],
    "itl": ["inter_token_latency"],
    "e2e": ["e2el", "e2e_latency", "request_latency", "latency"],
}
ARRIVALS = {"poisson": "poisson", "even": "even", "constant": "even", "": None}
MAX_ROWS = 50_000


def _spellings(metric: str, statistic: str, *units: str) -> list[str]:
    words = {"p50": ["p50", "median"], "mean": ["mean", "avg"]}.get(statistic, [statistic])
    pairs = product([metric, *METRIC_WORDS.get(metric, [])], words, units)
    return [f"{a}_{b}_{unit}" for name, word, unit in pairs for a, b in ((name, word), (word, name))]


UNITLESS = {
    f"{metric}_{statistic}": _spellings(metric, statistic, "") for metric in METRICS for statistic in STATISTICS
}
NAMES = {
    **FIELDS,
    **DETAILS,
    **UNITLESS,
    "profile": [],
    "arrivals": [],
    "runtime": [],
    **{f"{name}_ms": _spellings(*name.split("_"), "ms") for name in UNITLESS},
    **{f"{name}_s": _spellings(*name.split("_"), "s", "sec", "seconds") for name in UNITLESS},
}


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    table = find_table(document, NAMES, _is_header)
    if table is None:
        return None
    cells = table.whole(MAX_ROWS).replace(["inf", "Inf", "Infinity"], "")
    if "profile" in table and len(cells) > 1 and cells["profile"].iloc[-1].lower() in ("total", "grand total", "sum"):
        cells = cells.iloc[:-1]  # a spreadsheet's last row
    numeric = [name for name in [*LATENCIES, *FIELDS, *DETAILS] if name in table]
    numbers = Numbers(table, cells, numeric, options.decimal)
    columns = {name: numbers.read(cells[name], whole=name in ("completed", "failed")) for name in numeric}
    if "arrivals" in table and (bad := ~cells["arrivals"].str.lower().isin(list(ARRIVALS))).any():
        raise table.refuse(cells["arrivals"], bad, "is not poisson or even.")

    points = []
    for at, (line, row) in enumerate(zip(cells.index, cells.to_dict("records"), strict=True)):
        known = {name: float(column[at]) for name, column in columns.items() if not math.isnan(column[at])}
        if not known.get("offered_rate") and not known.get("offered_concurrency"):
            raise document.refuse("the row needs a rate or a concurrency above 0.", line)
        for name in ("mean_input_tokens", "mean_output_tokens"):
            if name in table and name not in known and known.get("completed") != 0:
                raise document.refuse(f"column {table.label(name)}: the cell holds no length.", line)
        points.append(_point(known, row))
    warnings = [
        f"The column {table.label(name)} names no unit, so it is left out. Call it {name}_s or {name}_ms."
        for name in UNITLESS
        if name in table and f"{name}_s" not in table and f"{name}_ms" not in table
    ]
    return Benchmark(format="load-point table", points=points, warnings=warnings)


def _point(known: dict[str, float], row: dict[str, str]) -> LoadPoint:
    return LoadPoint(
        **{name: known.get(name) for name in FIELDS},  # type: ignore[arg-type]
        arrivals=ARRIVALS[row.get("arrivals", "").lower()],
        profile=row.get("profile") or None,
        latency_s={key: known[name] / per_s for name, (key, per_s) in LATENCIES.items() if name in known},
        details=stated(**{name: known.get(name) for name in DETAILS}, runtime=row.get("runtime") or None),
    )


def _is_header(found: Collection[str]) -> bool:
    """A service without tokens, such as images, has no lengths. It is known by its latencies."""
    has_load = "offered_rate" in found or "offered_concurrency" in found
    lengths = sum(name in found for name in ("mean_input_tokens", "mean_output_tokens"))
    return has_load and (lengths == 2 or any(name in found for name in LATENCIES if name.startswith("e2e")))
