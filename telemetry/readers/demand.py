"""Loadline's demand table: a timestamp, and the requests in the interval that starts then."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from capacity.display.units import duration, plural
from telemetry.calc.demand import COLUMNS, VALUES
from telemetry.calc.windows import DAY_S, HOUR_S
from telemetry.readers.choosing import Chooser, with_class_column
from telemetry.readers.columns import CACHED_TOKENS, CLASS, DATE, INPUT_TOKENS, MODEL, OUTPUT_TOKENS, TIME
from telemetry.readers.document import Document
from telemetry.readers.numbers import Numbers
from telemetry.readers.records import DemandTable, ReadOptions
from telemetry.readers.table import TOTAL, Table, find_table, is_blank, without_total
from telemetry.readers.timestamps import Timestamps, time_cells

NAMES = {
    "timestamp": [*TIME, "ds", "hour", "period", "interval_start", "period_start", "window_start", "bucket"],
    "date": DATE,
    "value": [
        "requests",
        "request_count",
        "num_requests",
        "total_requests",
        "count",
        "demand",
        "arrivals",
        "calls",
        "api_requests",
        "api_calls",
        "n_requests",
        "requests_count",
        "requests_total",
        "number_of_requests",
        "reqs",
        "y",
    ],
    "class": CLASS,
    "model": MODEL,
    "input_tokens": [*INPUT_TOKENS, "total_input_tokens", "total_prompt_tokens"],
    "output_tokens": [*OUTPUT_TOKENS, "total_output_tokens", "total_completion_tokens"],
    "cached_tokens": CACHED_TOKENS,
}
MAX_ROWS = 5_000_000
USUAL_S = np.array(
    [1, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, HOUR_S, 2 * HOUR_S, 3 * HOUR_S, 6 * HOUR_S, 12 * HOUR_S, DAY_S]
)
RUN = 5  # this many hourly or daily steps in a row, in a finer file, are rows of that length


def read(document: Document, options: ReadOptions) -> DemandTable | None:
    table = find_table(document, with_class_column(NAMES, options), _is_header)
    if table is None:
        return None
    chooser = Chooser(table, options)
    cells = chooser.choose(without_total(table.whole(MAX_ROWS), "date" if "date" in table else "timestamp"))
    result = DemandTable(format="demand table", series={}, warnings=chooser.finish())
    times = time_cells(cells)
    numbers = Numbers(table, cells, VALUES, options.decimal)
    names, models = (cells[name] if name in cells else times.str[:0] for name in ("class", "model"))
    start_s = Timestamps(table, options, repeat_step_s=0).read(times, names + "\n" + models)
    rows = pd.DataFrame({name: numbers.read(cells[name]) if name in table else np.nan for name in VALUES}, cells.index)
    rows["start_s"], rows["model"] = np.round(start_s).astype(np.int64), models

    for name, own in rows.groupby(names, sort=False):
        distinct = _distinct(table, times, own, result.warnings)
        if len(series := _series(table, str(name), times, distinct, options, result.warnings)):
            result.series[str(name)] = series
    if not result.series:
        raise document.refuse(f"the column {table.label('value')} holds no numbers.")
    if any(map(_looks_cumulative, result.series.values())):
        result.warnings.append(
            f"The column {table.label('value')} never falls, like a running total. Each value is read as the requests "
            "of its own interval: if it is a counter, export its increases."
        )
    return result


def _is_header(found: Collection[str]) -> bool:
    return "value" in found and ("timestamp" in found or "date" in found)


def _looks_cumulative(rows: pd.DataFrame) -> bool:
    """Real demand falls at some hour of two days."""
    values, lengths_s = rows["value"], rows["length_s"]
    is_telling = lengths_s.max() <= HOUR_S and lengths_s.sum() >= 2 * DAY_S
    return bool(is_telling and values.is_monotonic_increasing and values.nunique() > len(values) / 2)


def _distinct(table: Table, times: pd.Series, rows: pd.DataFrame, warnings: list[str]) -> pd.DataFrame:
    """One row for each time, in order. Several models' rows add up, and a gap in one of them is a gap in the sum."""
    distinct = rows.drop_duplicates().sort_values("start_s", kind="stable")
    if (repeated := distinct.duplicated(["start_s", "model"])).any():
        cause = "appears twice with different values. Keep one row, or name the column that parts them with "
        raise table.refuse(times[distinct.index], repeated, cause + "--class-column.")
    is_unnamed = is_blank(distinct["model"]) | distinct["model"].str.fullmatch(f"{TOTAL}|all( models)?")
    if (summed := is_unnamed & (distinct["value"] > 0) & distinct.duplicated("start_s", keep=False)).any():
        cause = "has rows for models and one for none, which could be their total. Remove it, or name its model."
        raise table.refuse(times[distinct.index], summed, cause)
    if len(distinct) < len(rows):
        warnings.append(f"{plural(len(rows) - len(distinct), 'row is', 'rows are')} repeated, and counted once.")
    totals = distinct.groupby("start_s")[VALUES].sum(skipna=False).reset_index()
    return totals.set_axis(distinct.drop_duplicates("start_s").index)


def _series(
    table: Table, name: str, times: pd.Series, distinct: pd.DataFrame, options: ReadOptions, warnings: list[str]
) -> pd.DataFrame:
    times, start_s = times[distinct.index], distinct["start_s"].to_numpy()
    if (lengths_s := _as_stored_s(name, times, start_s, options)) is None:
        lengths_s = _lengths_s(table, times, start_s, options, warnings)
    else:
        warnings.append(
            f"The file does not show its rows' interval, so it is taken from the stored rows: "
            f"{duration(lengths_s[0])}. If that is wrong, undo the import and state --interval."
        )
    distinct["length_s"] = lengths_s
    if gaps := int(distinct["value"].isna().sum()):
        warnings.append(f"{plural(gaps, 'row has', 'rows have')} no value. That is a gap, not zero demand.")
    return distinct.dropna(subset="value")[COLUMNS].reset_index(drop=True)


def _as_stored_s(name: str, times: pd.Series, start_s: np.ndarray, options: ReadOptions) -> np.ndarray | None:
    """A lone row, or scattered corrections, are as long as the stored rows that they correct or follow."""
    if options.interval_s or not options.stored_lengths_s or _shows_interval(start_s, options):
        return None
    if len(start_s) == 1 and _is_date(times.iloc[0]):
        return None
    lengths_s = options.stored_lengths_s(name, start_s)
    if lengths_s is None or (np.diff(start_s) <= lengths_s[:-1]).any():
        return None
    is_daily = lengths_s >= DAY_S - HOUR_S
    if not is_daily.all() and _is_date(times.iloc[0]):
        return None
    return _with_clock_changes(np.where(is_daily, DAY_S, lengths_s), start_s, options)


def _shows_interval(start_s: np.ndarray, options: ReadOptions) -> bool:
    """Its shortest step is an hour, or goes from one midnight to the next, or comes three times within a day."""
    if not len(gaps_s := np.diff(start_s)):
        return False
    shortest_s, wall = gaps_s.min(), _wall(start_s, options)
    if shortest_s >= DAY_S - HOUR_S:
        return bool(shortest_s <= DAY_S + HOUR_S and (wall == wall.normalize()).all())
    return bool(shortest_s == HOUR_S or (gaps_s == shortest_s).sum() >= 3)


def _is_date(text: str) -> bool:
    return ":" not in text and not text.isdigit()


def _wall(start_s: np.ndarray, options: ReadOptions) -> pd.DatetimeIndex:
    return pd.to_datetime(start_s, unit="s", utc=True).tz_convert(options.zone).tz_localize(None)


def _lengths_s(
    table: Table, times: pd.Series, start_s: np.ndarray, options: ReadOptions, warnings: list[str]
) -> np.ndarray:
    """Each row's interval: the file's usual step. A longer step is a gap."""
    gaps_s = np.diff(start_s)
    nearest = USUAL_S[np.abs(np.log(gaps_s[:, None] / USUAL_S)).argmin(axis=1)]
    steps_s = np.where(np.abs(gaps_s / nearest - 1) < 0.05, nearest, gaps_s)  # a day of 23 hours is a day
    usual_s = options.interval_s or _usual_step_s(table, times, steps_s)
    if (early := np.concatenate([[False], steps_s < usual_s])).any():
        raise table.refuse(times, early, f"is less than the rows' interval ({duration(usual_s)}) after the row before.")

    lengths_s = np.full(len(start_s), usual_s)
    wall = _wall(start_s, options)
    for longer_s in (HOUR_S, DAY_S):
        if longer_s > usual_s and not options.interval_s:
            is_step = pd.Series(np.append(steps_s == longer_s, False) & (wall == wall.floor(f"{longer_s}s")))
            in_run = (is_step & (is_step.groupby((~is_step).cumsum()).transform("sum") >= RUN)).to_numpy()
            lengths_s[in_run] = longer_s
            lengths_s[-1] = lengths_s[-2] if in_run[-2] else lengths_s[-1]
            if in_run.any():
                warnings.append(
                    f"{plural(in_run.sum(), 'row')} are {duration(longer_s)} apart, and each is read as that long."
                )
    return _with_clock_changes(lengths_s, start_s, options)


def _with_clock_changes(lengths_s: np.ndarray, start_s: np.ndarray, options: ReadOptions) -> np.ndarray:
    """A day runs to the next midnight, and no row runs into the next."""
    wall = _wall(start_s, options)
    next_midnight = (wall + pd.Timedelta(days=1)).tz_localize(
        options.zone, ambiguous=np.ones(len(wall), bool), nonexistent="shift_forward"
    )
    day_s = next_midnight.as_unit("s").asi8 - start_s
    lengths_s = np.where((lengths_s == DAY_S) & (wall == wall.normalize()), day_s, lengths_s)
    return np.minimum(lengths_s, np.append(np.diff(start_s), 2 * DAY_S))


def _usual_step_s(table: Table, times: pd.Series, steps_s: np.ndarray) -> int:
    if not len(steps_s):
        if _is_date(times.iloc[0]):
            return DAY_S
        raise table.refuse(
            times,
            times.notna(),
            "is the only row of its class, so its interval is unknown. State it, as in --interval 1h.",
        )
    sizes, counts = np.unique(steps_s, return_counts=True)
    common = sizes[(counts >= min(3, counts.max())) | np.isin(sizes, (HOUR_S, DAY_S))]
    if common[0] > DAY_S:
        cause = (
            f"starts rows that are {duration(common[0])} apart, which cannot show a day's peak. "
            "If each is the total of one day, pass --interval 1d."
        )
        raise table.refuse(times, times.notna(), cause)
    return int(common[0])
