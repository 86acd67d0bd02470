"""Daily peaks straight from a file's rows, in the file's own unit."""

from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from capacity.display.units import duration, plural
from planning.forecast.calc.paths import MAX_DAYS, MIN_DAYS
from telemetry.calc.histogram import Floats
from telemetry.calc.rollups import MIN_HOURS, MIN_OBSERVED
from telemetry.calc.windows import DAY_S, HOUR_S

MIN_BUSY_DAYS = 3
WHOLE_DAY_S = 23 * HOUR_S  # the shortest that a change of the clocks makes one


@dataclass(frozen=True)
class DailyPeaks:
    last_day: date
    peaks: Floats  # one a day; NaN is unknown
    unit: str
    warnings: list[str]


def why_no_forecast(peaks: Floats) -> str | None:
    known, busy = int(np.isfinite(peaks).sum()), int((peaks > 0).sum())
    if len(peaks) < MIN_DAYS or known < MIN_DAYS // 2:
        return f"it has {plural(known, 'whole day')} of demand, and a forecast needs two weeks."
    if not busy:
        return "every day's demand is zero."
    if busy < MIN_BUSY_DAYS:
        return f"its demand is above zero on only {plural(busy, 'day')}, and a forecast needs {MIN_BUSY_DAYS}."
    return None


def daily_peaks(rows: pd.DataFrame, zone: ZoneInfo, most_days: int = MAX_DAYS) -> DailyPeaks:
    """`rows` has `start_s`, `length_s` and `value`, in time order. The unit is that of the last row."""
    is_total = rows["length_s"] >= WHOLE_DAY_S
    # A day's total belongs to the day that holds most of it.
    wall_s = _wall_s(rows["start_s"] + rows["length_s"].where(is_total, 0) // 2, zone)
    rows = rows.assign(day=wall_s // DAY_S, hour=rows["start_s"] - wall_s % HOUR_S)
    totals, fine = rows[is_total].groupby("day")["value"].max(), rows[~is_total]
    warnings = []
    if is_total.iloc[-1]:
        whole = fine.groupby("day")[["value", "length_s"]].sum().query(f"length_s >= {WHOLE_DAY_S}")
        peaks, unit = totals.combine_first(whole["value"]), "a day"
    else:
        unit_s = int(fine["length_s"].iloc[-1])
        peaks, unit = _busiest_hours_per_s(fine) * unit_s, _unit(unit_s)
        if len(totals):
            warnings.append(f"{plural(len(totals), 'daily total')} cannot show a busiest hour, and are left out.")
    first_day, last_day = int((rows if is_total.iloc[-1] else fine)["day"].min()), int(rows["day"].max())
    days = np.arange(max(first_day, last_day - most_days + 1), last_day + 1)
    last = date.fromordinal(date(1970, 1, 1).toordinal() + last_day)
    return DailyPeaks(last, peaks.reindex(days).to_numpy(float), unit, warnings)


def _unit(row_s: int) -> str:
    if row_s < HOUR_S:
        return f"in {duration(row_s)} of the day's busiest hour"
    return f"in the day's busiest {'hour' if row_s == HOUR_S else duration(row_s)}"


def _busiest_hours_per_s(rows: pd.DataFrame) -> pd.Series:
    hours = rows.groupby(["day", "hour"])[["value", "length_s"]].sum()
    hours = hours[hours["length_s"] >= MIN_OBSERVED * HOUR_S]
    known_hours = np.maximum(hours["length_s"] / HOUR_S, 1).groupby("day").sum()
    return (hours["value"] / hours["length_s"]).groupby("day").max()[known_hours >= MIN_HOURS]


def _wall_s(unix_s: pd.Series, zone: ZoneInfo) -> pd.Series:
    return (
        pd.to_datetime(unix_s, unit="s", utc=True).dt.tz_convert(zone).dt.tz_localize(None).dt.as_unit("s").astype(int)
    )
