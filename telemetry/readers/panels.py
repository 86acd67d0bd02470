"""A dashboard panel's export, such as Grafana's: a column of times, and a column of requests for each series."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from capacity.display.units import listed
from telemetry.calc.demand import VALUES
from telemetry.calc.windows import HOUR_S
from telemetry.readers import demand, demand_values
from telemetry.readers.choosing import MAX_CLASSES
from telemetry.readers.document import Document, NotResultsError
from telemetry.readers.numbers import Numbers
from telemetry.readers.records import DemandTable, ReadOptions
from telemetry.readers.table import BLANKS, TOTAL, Table, find_header, plain_name, without_total
from telemetry.readers.timestamps import Timestamps

TIMES = {plain_name(name) for name in [*demand.NAMES["timestamp"], *demand.NAMES["date"], "timestamp", "date"]}
OTHER_MEASURES = re.compile(
    r"(?:^|[^a-z])(?:tokens|latency|ttft|tpot|e2e|duration|elapsed|seconds|ms|p\d\d|bytes|util\w*|watts|temperature"
    r"|cost|amount|price|errors?|failures?|failed|concurrency|running|waiting|replicas|histogram)(?:$|[^a-z])|%"
)
JOIN = 'Put all series beside one column of times. In Grafana, choose "Series joined by time" before downloading.'
NUMBER = re.compile(r"[-+]?[0-9][0-9 ,.'\u00a0\u202f]*(?:e[-+]?[0-9]+)?(?: ?[a-z][a-z /]{0,24})?|\.[0-9]+")


def read(document: Document, options: ReadOptions) -> DemandTable | None:
    table = find_header(document, _is_header)
    if table is None or not _holds_numbers(table):
        return None
    when, *columns = sorted(table.columns, key=lambda name: plain_name(table.label(name)) not in TIMES)
    result = DemandTable(format="panel export", series={})
    if len(columns) > 1 and (totals := [n for n in columns if re.fullmatch(f"{TOTAL}|all", table.label(n))]):
        columns = [name for name in columns if name not in totals]
        result.warnings.append(f"The column {table.label(totals[0])} is taken for the others' total, and left out.")
    classes = _classes(table, columns, options)
    cells = without_total(table.whole(demand.MAX_ROWS // len(classes)), when)
    if (again := cells[when] == table.label(when)).any():
        raise table.refuse(cells[when], again, f"starts a second table. {JOIN}")
    numbers = Numbers(table, demand_values.bare(cells[columns]), columns, options.decimal)
    start_s = np.round(Timestamps(table, options, repeat_step_s=0).read(cells[when])).astype(np.int64)
    blank = pd.DataFrame({"start_s": start_s, "model": "", "part": "", **dict.fromkeys(VALUES, np.nan)}, cells.index)
    by_name = {name: demand_values.read_column(table, cells[column], numbers) for name, column in classes.items()}
    is_staggered = _take_turns(start_s, [~np.isnan(found.values) for found in by_name.values()])
    for name, found in by_name.items():
        if options.needs_counts and not options.values and not found.period_s:
            names = listed([table.label(each)[:60] for each in columns[:10]])
            cause = f"it has a column of numbers for each series ({names}), and does not say their unit."
            raise NotResultsError(document.name, f"{cause} Are they requests?").asking("values", demand_values.CHOICES)
        rows = blank.assign(value=found.values)
        rows = rows.dropna(subset="value") if is_staggered else rows
        demand.add_series(result, table, name, found, cells[when][rows.index], rows, options)
    if not result.series:
        raise document.refuse("its columns hold no numbers.")
    return replace(result, is_named_by_column=True)


def _take_turns(start_s: np.ndarray, has_values: list[np.ndarray]) -> bool:
    """Series with one step but other times are joined with a row for each, whose blanks are no gaps."""
    if len(has_values) < 2 or np.sum(has_values, axis=0).max() > 1 or min(map(np.sum, has_values)) < 3:
        return False
    steps_s = {np.median(np.diff(np.sort(start_s[own]))) for own in has_values}
    return len(steps_s) == 1 and steps_s.pop() <= HOUR_S


def refuse_unjoined(document: Document) -> None:
    """Series side by side, each with its own times. Reading the first would lose the others."""
    if table := find_header(document, _has_many_times):
        raise document.refuse(f"it has several columns of times, as if one for each series. {JOIN}", table.header_line)


def has_several_series(document: Document) -> bool:
    """Though one may have a name of a demand table's, such as `calls`. Reading only that would lose the others."""
    table = find_header(document, lambda names: "Time" in names and len(names) > 2 and _is_header(names))
    if table is None or not _holds_numbers(table):
        return False
    known = {plain_name(name) for ours, others in (demand.NAMES | demand.PARTS).items() for name in (ours, *others)}
    names = {plain_name(table.label(name)) for name in table.columns}
    return bool(names - known) and "value" not in names


def why_not_requests(document: Document) -> str:
    """Of a panel that was not read for what its columns measure."""
    table = find_header(document, _has_one_time)
    if table is None or not _holds_numbers(table):
        return ""
    names = [name[:100] for name in map(table.label, table.columns) if _is_other_measure(name)]
    advice = "Export only the series that count requests, and give any such series a name that says so."
    return f"By its name, the column {names[0]} measures something other than requests. {advice}" if names else ""


def _has_many_times(names: list[str]) -> bool:
    stems = [plain_name(name).rstrip("0123456789") for name in names]
    return stems.count("time") > 1 or stems.count("timestamp") > 1


def _has_one_time(names: list[str]) -> bool:
    return len(names) > 1 and sum(plain_name(name) in TIMES for name in names) == 1


def _is_header(names: list[str]) -> bool:
    return _has_one_time(names) and not any(plain_name(name) not in TIMES and _is_other_measure(name) for name in names)


def _is_other_measure(name: str) -> bool:
    metric = re.sub(r'\{(?:.*__name__="([^"]*)")?.*\}', r" \1 ", name.lower())
    return OTHER_MEASURES.search(metric.replace("_seconds_count", "")) is not None


def _holds_numbers(table: Table) -> bool:
    """By its first row, so that a bad cell further down is refused with its line."""
    places = [at for name, at in table.columns.items() if plain_name(table.label(name)) not in TIMES]
    rows = (cells for line, cells in table.rows() if line > table.header_line and sum(map(bool, cells)) > 1)
    cells = [row[at].strip().lower() for row in islice(rows, 1) for at in places if at < len(row)]
    return bool(cells) and all(NUMBER.fullmatch(cell) or cell in BLANKS + demand_values.NO_VALUE for cell in cells)


def _classes(table: Table, columns: list[str], options: ReadOptions) -> dict[str, str]:
    """Each class's column."""
    if options.class_column or options.model:
        raise table.document.refuse("each column is a class, so --class-column and --model cannot be used.")
    if not 0 < len(columns) <= MAX_CLASSES:
        raise table.document.refuse(f"a file can name 1 to {MAX_CLASSES:,} classes.", table.header_line)
    classes: dict[str, str] = {}
    for column in columns:
        if (name := _class_name(table.label(column))) in classes:
            cause = f"two columns are both of the series {name or table.label(column)}. Give each a name of its own."
            raise table.document.refuse(cause, table.header_line)
        classes[name] = column
    return classes


def _class_name(label: str) -> str:
    """A series without a legend is named by its labels, as in {model="llama"}, or else by its query."""
    if demand_values.QUERY.fullmatch(label):
        return ""
    if labels := re.fullmatch(r"[\w: ]*\{(.*)\}", label):
        return " ".join(value for key, value in re.findall(r'(\w+)="([^"]*)"', labels[1]) if key != "__name__")
    return re.sub(rf"(?i)(?:^|[ _]*[ _(\[]){demand_values.UNIT}[)\]]?$", "", label)
