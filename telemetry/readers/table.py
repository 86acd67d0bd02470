"""Tables as people save them: any common separator, a workbook, or JSON lines, with titles and empty rows.

The header is the first row that holds the wanted columns, so no dialect is guessed.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pandas as pd

from capacity.errors import InputError
from telemetry.readers.document import MAX_LINE_CHARS, Document

SEPARATORS = ",;\t|"
HEADER_WITHIN = 60  # rows
CHUNK_ROWS = 100_000
MAX_COLUMNS = 2_000
BLANKS = ["", "null", "none", "nan", "na", "n/a", "#n/a", "-", "–", "—"]

Row = tuple[int, list[str]]  # the line's number, and its cells
Names = Mapping[str, Sequence[str]]  # our name for a column: its other spellings, best first

csv.field_size_limit(MAX_LINE_CHARS)


@dataclass
class Table:
    document: Document
    separator: str  # "" for a workbook or JSON, whose numbers have no regional spelling
    header: list[str]
    header_line: int
    columns: dict[str, int]  # our name: its place in a row
    rows: Callable[[], Iterator[Row]]

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def label(self, column: str) -> str:
        """The column's name as the file spells it."""
        return self.header[self.columns[column]].strip()

    def refuse(self, cells: pd.Series, bad: Any, cause: str) -> InputError:
        """Names the first of `cells` that the mask `bad` picks."""
        line, text = next(iter(cells[bad].items()))
        shown = f"{text[:60]!r} {cause}" if text else "the cell is empty."
        return self.document.refuse(f"column {self.label(str(cells.name))}: {shown}", line)

    def chunks(self) -> Iterator[pd.DataFrame]:
        """The known columns as trimmed text, indexed by line number."""
        body = self._body()
        is_empty = True
        while rows := list(islice(body, CHUNK_ROWS)):
            is_empty = False
            lines = pd.Index([line for line, _ in rows])
            yield pd.DataFrame(
                {
                    name: pd.Series([cells[at] for _, cells in rows], lines, dtype="str").str.strip()
                    for name, at in self.columns.items()
                }
            )
        if is_empty:
            raise self.document.refuse("there are no rows under the header.", self.header_line)

    def whole(self, max_rows: int) -> pd.DataFrame:
        chunks = []
        for chunk in self.chunks():
            chunks.append(chunk)
            if sum(map(len, chunks)) > max_rows:
                raise self.document.refuse(f"a table of this kind can have at most {max_rows:,} rows.")
        return pd.concat(chunks)

    def _body(self) -> Iterator[Row]:
        width = max(at for at, name in enumerate(self.header) if name.strip()) + 1
        for line, cells in self.rows():
            if line <= self.header_line or not "".join(cells).strip() or cells == self.header or cells[0][:1] == "#":
                continue
            if len(cells) > width and "".join(cells[width:]).strip():
                cause = f"the row has {len(cells)} cells, and the header {width}. Is a number's comma unquoted?"
                raise self.document.refuse(cause, line)
            yield line, cells if len(cells) >= width else cells + [""] * (width - len(cells))


def plain_name(name: str) -> str:
    """Without case, spaces or punctuation, except that `arrivals` stays apart from `arrival_s`."""
    return "arrivals!" if name.strip().lower() == "arrivals" else re.sub(r"[\W_]+", "", name.lower())


def is_blank(cells: pd.Series) -> pd.Series:
    return cells.str.lower().isin(BLANKS)


def find_table(document: Document, names: Names, accept: Callable[[Collection[str]], bool]) -> Table | None:
    """The table whose header `accept` likes, given our names for the columns in it."""
    for separator, first_rows, rows in _readings(document):
        for line, cells in first_rows:
            columns = _columns(cells, names)
            if accept(columns):
                _check_header(document, line, cells, columns)
                return Table(document, separator, cells, line, columns, rows)
    return None


def _columns(header: list[str], names: Names) -> dict[str, int]:
    places = {plain_name(cell): at for at, cell in reversed(list(enumerate(header)))}
    found = {
        name: [places[key] for key in map(plain_name, [name, *others]) if key in places]
        for name, others in names.items()
    }
    return {name: at[0] for name, at in found.items() if at}


def _check_header(document: Document, line: int, header: list[str], columns: dict[str, int]) -> None:
    if len(header) > MAX_COLUMNS:
        raise document.refuse(f"a table can have at most {MAX_COLUMNS:,} columns.", line)
    keys = [plain_name(cell) for cell in header]
    for at in columns.values():
        if keys.count(keys[at]) > 1:
            raise document.refuse(f"two columns are named {header[at].strip()}. Remove or rename one.", line)


def _readings(document: Document) -> Iterator[tuple[str, list[Row], Callable[[], Iterator[Row]]]]:
    """Each way to split the file into rows: its separator, its first rows, and all of them."""
    if document.is_zip:
        for sheet in _sheets(document):
            yield "", sheet[:HEADER_WITHIN], sheet.__iter__
        return
    first_lines = io.StringIO(document.head, newline="").readlines()[:HEADER_WITHIN]
    if keys := _json_keys(first_lines):
        yield "", [(0, keys)], lambda: _json_rows(document, keys)
        return
    for separator in SEPARATORS:
        if separator in document.head:
            first_rows: list[Row] = [(n, next(_split([line], separator), [])) for n, line in enumerate(first_lines, 1)]
            yield separator, first_rows, lambda separator=separator: _text_rows(document, separator)  # type: ignore[misc]


def _split(lines: Any, separator: str, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _text_rows(document: Document, separator: str) -> Iterator[Row]:
    reader = _split(document.lines(), separator, strict=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise document.refuse(
            f"a quotation mark is out of place, or the file is cut short ({error}).", reader.line_num
        ) from None


def _sheets(document: Document) -> list[list[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(document.whole()))
        sheets = [book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names]
    except CalamineError:
        return []
    return [[(line, [_cell_text(cell) for cell in row]) for line, row in enumerate(sheet, 1)] for sheet in sheets]


def _cell_text(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _json_keys(lines: list[str]) -> list[str]:
    keys: dict[str, None] = {}
    for line in lines:
        try:
            keys |= dict.fromkeys(json.loads(line)) if line.lstrip().startswith("{") else {}
        except (ValueError, RecursionError):
            break
    return list(keys)


def _json_rows(document: Document, keys: list[str]) -> Iterator[Row]:
    for number, line in enumerate(document.lines(), 1):
        if line.strip():
            try:
                record = json.loads(line)
                yield number, [_cell_text(record.get(key)) for key in keys]
            except (ValueError, RecursionError, AttributeError):
                raise document.refuse("the line is not a JSON object, or is cut short.", number) from None
