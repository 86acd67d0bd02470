"""One row for each request: Loadline's own table, and traces in the style of Azure's."""

from collections.abc import Collection, Iterator
from itertools import chain

import numpy as np
import pandas as pd

from telemetry.calc.requests import ERROR, OK, REJECTED, UNSAFE, UNSTATED, request_frame
from telemetry.readers import demand
from telemetry.readers.columns import CACHED_TOKENS, CLASS, CONCURRENCY, INPUT_TOKENS, OUTPUT_TOKENS, RATE, TIME
from telemetry.readers.document import Document
from telemetry.readers.numbers import Numbers
from telemetry.readers.records import Benchmark, ReadOptions, RequestLog
from telemetry.readers.request_runs import points_of_runs
from telemetry.readers.table import Table, find_table, is_blank, plain_name
from telemetry.readers.timestamps import Timestamps

DURATIONS = {
    "ttft": ["ttft", "time_to_first_token"],
    "e2e": ["e2e", "latency", "e2e_latency", "duration"],
    "queue": ["queue", "queue_time"],
    "tool": ["tool", "tool_time"],
}
UNITS = {"s": ("s", "sec", "seconds"), "ms": ("ms", "milliseconds")}
NAMES = {
    "timestamp": [*TIME, "arrival_time", "arrived_at"],
    "date": ["day"],
    "arrival_s": ["arrival", "arrival_seconds"],
    "input_tokens": INPUT_TOKENS,
    "output_tokens": OUTPUT_TOKENS,
    "cached_tokens": CACHED_TOKENS,
    "request_id": ["req_id"],
    "task_id": [],
    "class": CLASS,
    "tenant": ["team", "team_id"],
    "status": ["status_code", "http_status", "outcome"],
    "run": [],
    "offered_rate": RATE,
    "concurrency": CONCURRENCY,
    "value": demand.NAMES["value"],
    **{
        f"{metric}_{unit}": [f"{name}_{spelling}" for name in names for spelling in spellings]
        for metric, names in DURATIONS.items()
        for unit, spellings in UNITS.items()
    },
    **{f"{metric}_unitless": names for metric, names in DURATIONS.items()},
}
TOKENS = ["input_tokens", "output_tokens", "cached_tokens"]
NUMERIC = [*(f"{metric}_{unit}" for metric in DURATIONS for unit in UNITS), "arrival_s", "offered_rate", *TOKENS]
STATUSES = {
    **dict.fromkeys(["ok", "success", "succeeded", "successful", "completed", "done"], OK),
    **dict.fromkeys(["rejected", "throttled", "rate_limited", "429", "503", "529"], REJECTED),
    **dict.fromkeys(["error", "failed", "failure", "timeout", "cancelled", "canceled", "aborted"], ERROR),
    "unsafe": UNSAFE,
    "": UNSTATED,
}
REPEAT_STEP_S = 600  # logs are written as requests finish, so small steps back are normal


def read(document: Document, options: ReadOptions) -> RequestLog | Benchmark | None:
    table = find_table(document, NAMES, _is_request_header)
    if table is None:
        return None
    warnings = [
        f"The column {table.label(f'{metric}_unitless')} names no unit, so it is left out. "
        f"Call it {metric}_s or {metric}_ms."
        for metric in DURATIONS
        if f"{metric}_unitless" in table and not any(f"{metric}_{unit}" in table for unit in UNITS)
    ]
    chunks = _chunks(table, options)
    if "run" in table and ("offered_rate" in table or "concurrency" in table):
        return Benchmark(format="request table", warnings=warnings, points=points_of_runs(document, pd.concat(chunks)))
    name = "Azure trace" if plain_name(table.label("input_tokens")) == "contexttokens" else "request table"
    is_relative = "timestamp" not in table and "date" not in table and not options.start
    return RequestLog(format=name, warnings=warnings, chunks=chain([next(chunks)], chunks), is_relative=is_relative)


def _is_request_header(found: Collection[str]) -> bool:
    has_time = any(name in found for name in ("timestamp", "date", "arrival_s"))
    return has_time and "input_tokens" in found and "output_tokens" in found and "value" not in found


def _chunks(table: Table, options: ReadOptions) -> Iterator[pd.DataFrame]:
    numbers, clock = None, None
    for cells in table.chunks():
        numbers = numbers or Numbers(table, cells, NUMERIC, options.decimal)
        if "timestamp" in table or "date" in table:
            times = demand.time_cells(cells)
            clock = clock or Timestamps(table, str(times.name), options, REPEAT_STEP_S)
            time_s = clock.read(times, cells.get("class"))
        else:
            time_s = numbers.read(cells["arrival_s"], required=True) + (
                options.start.timestamp() if options.start else 0
            )
        rows = request_frame({"time_s": time_s, **_columns(table, cells, numbers)})
        rows["class"] = cells["class"].to_numpy() if "class" in table else ""
        if "run" in table:
            rows["run"] = cells["run"].to_numpy()
            for name in ("offered_rate", "concurrency"):
                rows[name] = numbers.read(cells[name].replace("inf", "")) if name in table else np.nan
        yield rows


def _columns(table: Table, cells: pd.DataFrame, numbers: Numbers) -> dict[str, object]:
    status = _statuses(table, cells["status"]) if "status" in table else np.full(len(cells), UNSTATED, np.int8)
    columns: dict[str, np.ndarray] = {name: numbers.read(cells[name], whole=True) for name in TOKENS if name in table}
    for name in ("input_tokens", "output_tokens"):
        if (missing := np.isnan(columns[name]) & (status != REJECTED) & (status != ERROR)).any():
            raise table.refuse(cells[name], missing, "is not a number.")
    for metric in DURATIONS:
        for unit, per_s in (("ms", 1000), ("s", 1)):
            if f"{metric}_{unit}" in table:
                columns[f"{metric}_s"] = numbers.read(cells[f"{metric}_{unit}"]) / per_s
    if "ttft_s" in columns and "e2e_s" in columns:
        late = (columns["ttft_s"] > columns["e2e_s"] + 0.002) & (status != REJECTED) & (status != ERROR)
        if late.any():
            first_token = cells["ttft_s" if "ttft_s" in table else "ttft_ms"]
            raise table.refuse(first_token, late, "is longer than the whole request. Check the units of both columns.")
        columns["e2e_s"] = np.where(columns["ttft_s"] > columns["e2e_s"], columns["ttft_s"], columns["e2e_s"])
    identifiers = {name: hashed(cells[name]) for name in ("request_id", "task_id") if name in table}
    tenant = {"tenant": cells["tenant"].to_numpy()} if "tenant" in table else {}
    return {**columns, **identifiers, **tenant, "status": status}


def _statuses(table: Table, cells: pd.Series) -> np.ndarray:
    def status_of(text: str) -> int:
        code = text.lower().removesuffix(".0").split(" ")[0] if text[:1].isdigit() else text.lower().replace(" ", "_")
        if code in STATUSES or not (code.isdigit() and 100 <= int(code) < 600):
            return STATUSES.get(code, -1)
        return OK if 200 <= int(code) < 300 else ERROR

    statuses = cells.map({text: status_of(text) for text in cells.unique()}).to_numpy(dtype=np.int8)
    if (statuses < 0).any():
        raise table.refuse(cells, statuses < 0, "is not ok, rejected, error, unsafe or an HTTP code.")
    return statuses


def hashed(cells: pd.Series) -> np.ndarray:
    """Identifiers as 64-bit numbers, with 0 for none."""
    return np.where(is_blank(cells), np.uint64(0), pd.util.hash_array(cells.to_numpy(dtype=object), categorize=False))
