"""Blocks as CSV and xlsx, with raw values in base units."""

import csv
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from capacity.display.blocks import Block, Chart, HeatMap, Table

UNIT_SUFFIXES = {"duration": "s", "rate": "per s", "share": "0 to 1"}
NUMBER = re.compile(r"-?\d+(\.\d+)?(E[-+]\d+)?")
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
NUMBER_FORMATS = {"money": "#,##0.00####", "count": "#,##0", "share": "0.0%", "date": "yyyy-mm-dd"}
NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\'\x00-\x1f]")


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


def as_xlsx(sheets: Mapping[str, Sequence[Block]]) -> bytes:
    """A sheet for each name, with its blocks one under another."""
    book = Workbook()
    for name, blocks in sheets.items():
        sheet = book.sheet(name)
        for block in blocks:
            sheet.add_block(block)
    return book.close()


class Workbook:
    """Text is only ever written as a string, so that nothing a user typed becomes a formula, a number or a link."""

    def __init__(self) -> None:
        import xlsxwriter

        self.out = io.BytesIO()
        self.book = xlsxwriter.Workbook(self.out, {"in_memory": True})
        self.formats = {unit: self.book.add_format({"num_format": text}) for unit, text in NUMBER_FORMATS.items()}
        self.formats["heading"] = self.book.add_format({"bold": True})
        self.formats["input"] = self.book.add_format({"num_format": "#,##0.00######", "font_color": "#0000FF"})
        self.formats["total"] = self.book.add_format({"num_format": "#,##0.00"})

    def sheet(self, title: str) -> "Sheet":
        """Its name is made legal and unique."""
        name = NOT_IN_SHEET_NAMES.sub(" ", title).strip()[:31] or "Sheet"
        taken = {sheet.name.lower() for sheet in self.book.worksheets()} | {"history"}
        unique = name
        for number in range(2, len(taken) + 2):
            if unique.lower() in taken:
                unique = f"{name[:26]} {number}"
        return Sheet(self.book.add_worksheet(unique), self.formats)

    def close(self) -> bytes:
        self.book.close()
        return self.out.getvalue()


@dataclass(frozen=True)
class Formula:
    text: str
    value: float | str  # shown by readers that do not calculate


class Sheet:
    def __init__(self, worksheet: Any, formats: dict[str, Any]) -> None:
        self.worksheet, self.formats = worksheet, formats
        self.rows = 0
        worksheet.set_column(0, 0, 36)
        worksheet.set_column(1, 40, 16)

    def add_block(self, block: Block) -> None:
        header, *body = as_rows(block)
        units = [column.unit for column in block.columns] if isinstance(block, Table) else ""
        self.add_row([block.title], "heading")
        self.add_row(header, "heading")
        for row in body:
            self.add_row(row, units)
        if block.note:
            self.add_row([block.note])
        self.add_row([])

    def add_row(self, values: Sequence[Any], formats: str | Sequence[str] = "") -> int:
        """Takes one format for the row, or one for each cell. Returns the row's number, as a formula spells it."""
        for column, value in enumerate(values):
            self._write(column, value, formats if isinstance(formats, str) else formats[column])
        self.rows += 1
        return self.rows

    def _write(self, column: int, value: Any, unit: str) -> None:
        place, style = (self.rows, column), self.formats.get(unit)
        if isinstance(value, Formula):
            self.worksheet.write_formula(*place, value.text, style, value.value)
        elif isinstance(value, bool):
            self.worksheet.write_boolean(*place, value)
        elif isinstance(value, int | float | Decimal) or (unit == "money" and NUMBER.fullmatch(str(value))):
            if math.isfinite(float(value)):
                self.worksheet.write_number(*place, float(value), style)
        elif unit == "date" and re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
            self.worksheet.write_datetime(*place, date.fromisoformat(str(value)), style)
        elif str(value).startswith("<r>"):  # XlsxWriter would take it for its own markup
            self.worksheet.write_rich_string(*place, "<", "r", str(value)[2:])
        elif value is not None:
            self.worksheet.write_string(*place, str(value), style)
