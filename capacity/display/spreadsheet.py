"""Blocks as CSV, with raw values in base units."""

import csv
import io
import re
from typing import Any

from capacity.display.blocks import Block, Chart, HeatMap, Table

UNIT_SUFFIXES = {"duration": "s", "rate": "per s", "share": "0 to 1"}
NUMBER = re.compile(r"-?\d+(\.\d+)?")


def as_rows(block: Block) -> list[list[Any]]:
    """A header, then the data."""
    if isinstance(block, Table):
        suffixes = {**UNIT_SUFFIXES, "money": block.currency}
        header = [f"{c.label} ({suffixes[c.unit]})" if suffixes.get(c.unit) else c.label for c in block.columns]
        return [header, *([cell.value for cell in row] for row in block.rows)]
    if isinstance(block, Chart):
        rows: list[list[Any]] = [["series", block.x_label or "x", block.y_label or "y", "lower edge"]]
        for series in block.series:
            lows = series.low or [None] * len(series.x)
            rows += [[series.name, *point] for point in zip(series.x, series.y, lows, strict=True)]
        return rows
    if isinstance(block, HeatMap):
        return [["", *block.x], *([label, *row] for label, row in zip(block.y, block.values, strict=True))]
    return [[block.text]]


def as_csv(block: Block) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([_inert(value) for value in row] for row in as_rows(block))
    return out.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula. An apostrophe keeps it text."""
    if isinstance(value, str) and value.lstrip()[:1] in tuple("=+-@") and not NUMBER.fullmatch(value):
        return f"'{value}"
    return value
