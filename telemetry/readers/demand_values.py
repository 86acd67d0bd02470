"""What a demand table's values are: counts, rates, or a counter's readings. A doubt is asked about, never guessed."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from capacity.display.units import duration
from telemetry.calc.demand import VALUES
from telemetry.calc.windows import DAY_S, HOUR_S
from telemetry.readers.numbers import Numbers
from telemetry.readers.table import Table, is_blank

COUNTS, RATES, COUNTER = KINDS = ("counts", "rates", "counter")
CHOICES = (
    "Say what they are: --values rates for requests a second, which are then multiplied by each row's length; "
    "--values counts for the requests in each interval; or --values counter for a running total."
)
PERIODS_S = {
    **dict.fromkeys(["s", "sec", "second"], 1),
    **dict.fromkeys(["m", "min", "minute"], 60),
    **dict.fromkeys(["h", "hr", "hour"], HOUR_S),
    "d": DAY_S,
}
SHORT_UNITS_S = {"rps": 1, "qps": 1, "reqps": 1, "rpm": 60, "qpm": 60, "reqpm": 60}
REQUESTS_PER = r"(?:c|r|ops|req|reqs|requests|calls|queries)(?: ?/ ?| \(?per )"
UNIT = rf"(?:{REQUESTS_PER}({'|'.join(PERIODS_S)})|({'|'.join(SHORT_UNITS_S)}))"
SCALES = {"": 1, "k": 1e3, "m": 1e6, "mil": 1e6, "b": 1e9, "bil": 1e9}
# As Grafana formats a value: 4.23 req/s, or 1.20K req/m. Source: grafana-data, valueFormats/categories.ts.
FORMATTED = rf"^(.*[0-9]) ?({'|'.join(SCALES)}) ?{UNIT}?$"
NO_VALUE = ["undefined", "no data", "no value"]
QUERY = re.compile(
    r"(?:sum\b[^(]*(?:\([\w, ]*\))? *\()?(i?rate|increase)\([^\[]*\[(?:(\d+)([smhd])|[^\]]*)\]\)[\w\s(),]*"
)
NO_SERVICE_RATE = 100_000  # a second; fractions above this are estimated counts
LONG_RUNNING = 10_000  # a counter this high shows in a few readings, which each add a little to it


@dataclass(frozen=True)
class Column:
    label: str
    values: np.ndarray
    period_s: int | None  # that each value counts the requests of, where its name or its cells say


def read_column(table: Table, cells: pd.Series, numbers: Numbers) -> Column:
    label = table.label(str(cells.name))
    if not cells.str.contains("[A-Za-z]$").any():
        return Column(label, numbers.read(cells), stated_period_s(label))
    text = cells.str.lower()
    cells = cells.mask(text.isin(NO_VALUE), "")
    text = text.mask(cells.str.contains(r"[0-9] ?[mb]\b"), "")  # 5m could be anything but five million
    figure, scale, period, short = (part for _, part in text.str.extract(FORMATTED).items())
    if (foreign := figure.isna() & text.str.fullmatch(r"[0-9][0-9.,]* ?[a-z][a-z /]*")).any():
        raise table.refuse(cells, foreign, "is not a number of requests, or a rate of them such as 4.2 req/s.")
    values = numbers.read(figure.fillna(cells).rename(cells.name)) * scale.fillna("").map(SCALES).to_numpy(float)
    periods_s = period.map(PERIODS_S).astype(float).fillna(short.map(SHORT_UNITS_S).astype(float))
    if periods_s.isna().all():
        return Column(label, values, stated_period_s(label))
    period_s = periods_s.dropna().iloc[0]
    if (other := (periods_s != period_s) & ~is_blank(cells) & (values != 0)).any():
        raise table.refuse(cells, other, "is not in the unit of the column's other cells.")
    return Column(label, values, int(period_s))


def bare(cells: pd.DataFrame) -> pd.DataFrame:
    """Without units, so that the decimal mark shows."""
    return cells.apply(lambda column: column.str.replace(r"([0-9]) ?[A-Za-z][A-Za-z /]*$", r"\1", regex=True))


def stated_period_s(label: str) -> int | None:
    """From a name such as requests_per_minute, or a query such as sum(increase(requests_total[5m]))."""
    if query := QUERY.fullmatch(label):
        return 1 if query[1] != "increase" else int(query[2] or 0) * PERIODS_S[query[3] or "s"] or None
    unit = re.search(rf"(?:^|[ (\[]){UNIT}[)\]]?$", label.lower().replace("_", " "))
    return (PERIODS_S[unit[1]] if unit[1] else SHORT_UNITS_S[unit[2]]) if unit else None


def why_not_counts(label: str, rows: pd.DataFrame) -> str:
    """Requests are whole. `rows` has `value` and `length_s`."""
    values, length_s = rows["value"][rows["value"] > 0], rows["length_s"].median()
    fractions = values[(values - values.round()).abs() > 1e-6]
    if length_s == 1 or len(fractions) <= len(values) / 4 or values.median() >= NO_SERVICE_RATE:
        return ""
    return (
        f"the column {label} holds fractions such as {fractions.iloc[0]:g}, so it may be a rate. "
        f"Are its values requests a second, or the requests in each {duration(length_s)}?"
    )


def looks_like_counter(label: str, rows: pd.DataFrame) -> bool:
    """Real demand soon falls. A counter falls only when it starts again, and then a long way."""
    values, length_s = rows["value"].to_numpy(), rows["length_s"].median()
    rises = np.diff(values)
    is_reset = (rises < 0) & (values[1:] < values[:-1] / 2)
    most_resets = len(rises) * (0.05 if length_s < HOUR_S else 0.02)
    if ((rises < 0) & ~is_reset).any() or is_reset.sum() > most_resets or (rises > 0).sum() <= len(rises) / 2:
        return False
    if re.search(r"(?i)_total\b|cumul|counter|running", label):
        return len(rises) >= 3
    if length_s < DAY_S - HOUR_S:
        creeps = len(rises) >= 3 and rises.min() > 0 and values[0] >= max(LONG_RUNNING, 50 * rises.max())
        return bool(creeps) or len(rises) >= (9 if length_s < HOUR_S else 23)
    # Days can grow steadily. A counter starts near zero, or rises by a different amount each day.
    return len(rises) >= 13 and bool(values[0] <= 2 * np.median(rises) or (np.diff(rises) < -2).mean() > 0.1)


def counter_rates(readings: pd.DataFrame, counters: pd.Series) -> pd.DataFrame:
    """Each reading's rise a second until the next. A counter that falls has started again from zero."""
    known = readings[["start_s", *VALUES]].dropna(subset="value")
    following = known.groupby(counters).shift(-1)
    rises = following - known
    rises = rises.mask(rises < 0, following)
    return readings.assign(**{name: rises[name] / rises["start_s"] for name in VALUES})


def over_lengths(rows: pd.DataFrame, period_s: int) -> pd.DataFrame:
    """From values that each count `period_s`, to the requests and tokens of each row."""
    return rows.assign(**{name: (rows[name] * rows["length_s"] / period_s).round(6) for name in VALUES})
