"""Money, currencies and months as people and providers write them."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from decimal import Decimal

import pandas as pd

from telemetry.readers.billing.parquet import is_parquet, parquet_table
from telemetry.readers.document import Document
from telemetry.readers.numbers import Numbers
from telemetry.readers.records import ReadOptions
from telemetry.readers.table import Names, Table, find_table, is_blank
from telemetry.readers.timestamps import DAY_AND_MONTH, Timestamps

SYMBOLS = {"€": "EUR", "£": "GBP", "₹": "INR", "$": "USD"}
CODES = ("usd", "eur", "gbp", "chf", "cad", "aud", "nzd", "jpy", "cny", "inr", "sgd", "sek", "nok", "dkk", "pln", "brl")
MARK = r"^([-+−(]?)\s*(?:[A-Z]{0,2}[$€£¥₹]|[A-Z]{3})\s*(?=[-−.,\d])|\s*(?:[$€£¥₹]|\b[A-Z]{3})(\)?)$"
LARGEST = Decimal(10**15)
MONTH_SPELLINGS = {
    r"^((?:19|20)\d\d)[-/.M ]?(0[1-9]|1[0-2])$": r"\1-\2-01",
    r"^(\d{4})[-/.](\d)$": r"\1-0\2-01",
    r"^(\d\d?)[-/.](\d{4})$": r"\2-\1-01",
    r"^([A-Za-z]{3})[a-zA-Z]*\.?[-/ ]+(\d{4})$": r"1 \1 \2",
    r"^([A-Za-z]{3})[a-zA-Z]*\.?[-/ ']+(\d\d)$": r"1 \1 20\2",
}


def any_table(document: Document, names: Names, accept: Callable[[Collection[str]], bool]) -> Table | None:
    return (parquet_table if is_parquet(document) else find_table)(document, names, accept)


def text(chunk: pd.DataFrame, column: str) -> pd.Series:
    """Empty for NULL and its like, and for a column that is not there."""
    if column not in chunk:
        return pd.Series("", chunk.index, dtype="str", name=column)
    return chunk[column].where(~is_blank(chunk[column]), "")


class Amounts:
    """Reads a table's money exactly, with or without a currency sign or an accountant's brackets."""

    def __init__(self, table: Table, sample: pd.DataFrame, columns: list[str], options: ReadOptions) -> None:
        bare = pd.DataFrame({name: _bare(sample[name]) for name in columns if name in sample})
        self.table, self.numbers = table, Numbers(table, bare, columns, options.decimal)

    def read(self, cells: pd.Series, *, blank: Decimal | None = None, signed: bool = True) -> pd.Series:
        missing = is_blank(cells)
        spelt = self.numbers.plain(_bare(cells.where(~missing, ""))).tolist()
        amounts = pd.Series([Decimal(each) if each else blank for each in spelt], cells.index, dtype=object)
        if (huge := amounts[~missing].abs() > LARGEST).any():
            raise self.table.refuse(cells[~missing], huge, "is too large.")
        if not signed and (negative := amounts[~missing] < 0).any():
            raise self.table.refuse(cells[~missing], negative, "is negative.")
        return amounts


def currencies(table: Table, chunk: pd.DataFrame, amounts: list[str]) -> pd.Series:
    """From the currency column, or else the header or the amounts' own signs. Empty where none says."""
    codes = text(chunk, "currency").str.upper().replace(SYMBOLS)
    if (bad := ~codes.str.fullmatch("([A-Z]{3})?")).any():
        raise table.refuse(chunk["currency"], bad, "is not a three-letter currency code, such as USD.")
    if in_header := _in_header(table, amounts):
        if (other := ~codes.isin(["", in_header])).any():
            raise table.refuse(chunk["currency"], other, f"is not the {in_header} that the header names. Keep one.")
        codes = codes.where(codes != "", in_header)
    for cells in (text(chunk, name) for name in amounts):
        if cells.str.contains("[$€£₹]|[A-Z]{3}").any():
            marks = cells.str.extract("([A-Z]{3}|[€£₹]|(?<![A-Z])[$])")[0].fillna("")
            signs = marks.replace(SYMBOLS)
            is_other_dollar = (marks == "$") & ~codes.isin(["EUR", "GBP", "INR"])
            if (mixed := (signs != "") & (codes != "") & (signs != codes) & ~is_other_dollar).any():
                raise table.refuse(cells, mixed, "is not in the row's currency.")
            codes = codes.where(codes != "", signs)
    return codes


def _in_header(table: Table, amounts: list[str]) -> str:
    """As in cost_eur or Amount (€). Many currencies are written $, so it names none."""
    labels = [table.label(name) for name in amounts if name in table]
    marks = re.findall("|".join([*CODES, "[€£₹]"]), " ".join(labels).lower())
    if len(codes := {SYMBOLS.get(mark, mark.upper()) for mark in marks}) > 1:
        raise table.document.refuse(f"the price columns mix currencies: {', '.join(labels)}.", table.header_line)
    return "".join(codes)


def with_date_order(options: ReadOptions, *starts: pd.Series) -> ReadOptions:
    """Billing periods start on the first of a month, which tells how 4/1/25 is meant."""
    parts = pd.concat(starts).drop_duplicates().str.extract(DAY_AND_MONTH).dropna()
    day_first, month_first = ((parts[at].astype(int) == 1).all() for at in (0, 2))
    if options.date_order or day_first == month_first:
        return options
    return replace(options, date_order="day-first" if day_first else "month-first")


def times_s(table: Table, cells: pd.Series, options: ReadOptions) -> pd.Series:
    """Unix times. A time without an offset is in UTC, as FOCUS has it."""
    distinct = cells.drop_duplicates()
    spelt = distinct
    for pattern, full in MONTH_SPELLINGS.items():
        spelt = spelt.str.replace(pattern, full, regex=True)
    reader = Timestamps(table, ReadOptions(date_order=options.date_order), 0)
    return cells.map(dict(zip(distinct, reader.read(spelt), strict=True))).astype(float)


def months(unix_s: pd.Series) -> pd.Series:
    return unix_s.map({each: pd.Timestamp(each, unit="s").date().replace(day=1) for each in unix_s.unique()})


def _bare(cells: pd.Series) -> pd.Series:
    if not cells.str.contains(r"[$€£¥₹(]|[A-Z]{3}").any():
        return cells
    unmarked = cells.mask(cells.str.contains(r"\d"), cells.astype(object).str.replace(MARK, r"\1\2", regex=True))
    return unmarked.astype("str").str.replace(r"^\((.+)\)$", r"-\1", regex=True)
