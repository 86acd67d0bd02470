"""One class's demand to come."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np

from capacity.display.units import count, day, plural, share
from capacity.times import days_between
from planning.forecast.calc import paths
from planning.traffic import Traffic
from telemetry.calc.histogram import Floats
from telemetry.calc.windows import DAY_S

WARN_AFTER_DAYS, STALE_AFTER_DAYS = 7, 28


@dataclass(frozen=True)
class Outlook:
    """Busiest-hour rates, before the burst ratio."""

    history: dict[date, float]
    paths: Floats | None = None  # (paths, days), from the as-of day
    provisional: bool = False
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def outlook(traffic: Traffic, days: int) -> Outlook:
    workload = traffic.workload
    history = {d.day: rate for d in traffic.days if (rate := traffic.busiest_hour_per_s(d)) is not None}
    span = days_between(min(history), max(history) + timedelta(days=1)) if history else []
    peaks = np.array([history.get(when, np.nan) for when in span])[-paths.MAX_DAYS :]
    if not paths.has_enough(peaks):
        if workload.expected_per_day is None:
            why = f"{workload} has {plural(len(history), 'whole day')} of demand, and a forecast needs two weeks."
            return Outlook(history, warnings=[f"{why} Import older daily totals, or state its expected demand."])
        flat = np.full((paths.PATHS, days), workload.expected_per_day / DAY_S * traffic.peak_to_mean)
        return Outlook(
            history,
            flat,
            assumptions=[f"{workload} is planned from its stated {count(workload.expected_per_day)} requests a day."],
        )

    missed_days = (traffic.as_of - span[-1]).days - 1
    ended = f"{workload}'s data ends on {day(span[-1])}, {plural(missed_days, 'day')} before the plan"
    if missed_days > STALE_AFTER_DAYS:
        return Outlook(history, warnings=[f"{ended}, so there is no forecast. Sync or import newer data."])
    model = paths.fit(peaks)
    warnings = [f"{ended}. The forecast runs on from there."] if missed_days > WARN_AFTER_DAYS else []
    if provisional := len(history) < paths.PROVISIONAL_DAYS:
        warnings.append(
            f"{workload}'s forecast is provisional: with under three months of history it is mostly assumption."
        )
    weekly = share(float(np.expm1(model.growth)))
    growth = f"{workload} is forecast from {plural(len(history), 'day')}, growing {weekly} a week and slowing."
    return Outlook(history, paths.draw(model, missed_days + days)[:, missed_days:], provisional, [growth], warnings)
