"""Picking values out of a tool's output."""

import csv
import io
import re
from collections.abc import Mapping
from typing import Any

from telemetry.calc.load_points import STATISTICS
from telemetry.readers.document import Document

UNITS_PER_S = {"s": 1, "sec": 1, "seconds": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
WORDS = {"mean": ("mean", "avg"), "p50": ("p50", "median"), "p99.9": ("p99.9", "p999", "p99p9")}


def objects_with(document: Document, *keys: str) -> list[dict[str, Any]]:
    """The JSON objects that have all of `keys`. A file whose start does not name them is not parsed."""
    if not all(f'"{key}"' in document.head for key in keys):
        return []
    return [found for found in document.objects if set(keys) <= found.keys()]


def csv_rows(document: Document, separator: str, start: int) -> list[tuple[int, list[str]]]:
    """The rows from the character at `start`, each with its line number, and without empty cells at its end."""
    reader = csv.reader(io.StringIO(document.text[start:], newline=""), delimiter=separator, strict=True)
    skipped, rows = document.text.count("\n", 0, start), []
    try:
        for cells in reader:
            if filled := [place for place, cell in enumerate(cells) if cell.strip()]:
                rows.append((skipped + reader.line_num, [cell.strip() for cell in cells[: filled[-1] + 1]]))
    except csv.Error as error:
        raise document.refuse(f"the file is broken or cut short ({error}).", skipped + reader.line_num) from None
    return rows


def at(value: Any, *path: str | int) -> Any:
    """What lies at `path`, or None."""
    for step in path:
        if isinstance(value, Mapping):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def number(value: Any, *path: str | int) -> float | None:
    """The finite, non-negative number at `path`. "inf", a bare Infinity and anything else are None."""
    found = at(value, *path)
    is_number = isinstance(found, int | float) and not isinstance(found, bool)
    return found if is_number and 0 <= found < 1e18 else None


def text(value: Any, *path: str | int) -> str | None:
    """The short name at `path`, fit to be stored."""
    found = at(value, *path)
    return "".join(filter(str.isprintable, found[:200])).strip() or None if isinstance(found, str) else None


def items(value: Any, *path: str | int) -> list[Any]:
    found = at(value, *path)
    return list(found.values()) if isinstance(found, Mapping) else found if isinstance(found, list) else []


def cell_number(cell: str | None, separator: str = ",") -> float | None:
    """A number as a tool printed it, or as a spreadsheet with decimal commas saved it again."""
    digits = re.sub(r"\s", "", cell or "")
    if re.search(r",\d+(e[-+]\d+)?$" if separator == ";" else r",(\d{1,2}|\d{4,})$", digits, re.IGNORECASE):
        digits = digits.replace(".", "").replace(",", ".")
    try:
        return number(float(digits.replace(",", "")))
    except ValueError:
        return None


def first(*values: Any) -> Any:
    """The first value that is known. 0 is known."""
    return next((value for value in values if value is not None), None)


def stated(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def release(runtime: str | None, version: str | None) -> str | None:
    return f"{runtime} {version}" if runtime and version else None


def ratio(total: float | None, count: float | None) -> float | None:
    return number(total / count) if total is not None and count else None


def latency_statistics(metric: str, values: Any, per_s: float, pattern: str = "{}") -> dict[str, float]:
    """A metric's statistics in seconds, from keys such as `pattern.format("p95")`."""
    found = {}
    for statistic in STATISTICS:
        for word in WORDS.get(statistic, (statistic,)):
            if (value := number(values, pattern.format(word))) is not None:
                found[f"{metric}_{statistic}"] = value / per_s
    return found


def latencies(metrics: Mapping[str, Any], per_s: float) -> dict[str, float]:
    """The statistics of several metrics, each given as an object of statistics."""
    return {k: v for metric, values in metrics.items() for k, v in latency_statistics(metric, values, per_s).items()}


def flat_latencies(run: Any, keys: Mapping[str, str], per_s: float) -> dict[str, float]:
    """The statistics in one flat object. `keys` gives each metric's pattern, such as "{}_ttft_ms"."""
    return {k: v for metric, key in keys.items() for k, v in latency_statistics(metric, run, per_s, key).items()}


def latencies_with_units(document: Document, metrics: Mapping[str, Any], unit_key: str) -> dict[str, float]:
    """Like `latencies`, for objects that each name their unit, such as "ms" or "s/token"."""
    found: dict[str, float] = {}
    for metric, values in metrics.items():
        if latency_statistics(metric, values, 1):
            unit = (text(values, unit_key) or "").partition("/")[0]
            if unit not in UNITS_PER_S:
                raise document.refuse(f"the unit of {metric} is {unit!r}, and not one of {', '.join(UNITS_PER_S)}.")
            found |= latency_statistics(metric, values, UNITS_PER_S[unit])
    return found
