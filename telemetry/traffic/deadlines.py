"""Whether batch classes finished each day's work by its deadline."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, time, timedelta
from zoneinfo import ZoneInfo

from capacity.times import day_at, days_between
from telemetry.calc.spans import Span, at_clock
from telemetry.calc.targets import Deadline
from telemetry.calc.windows import DAY_S, Window
from telemetry.fleet.models import Workload
from telemetry.traffic.covering import covering_each

MOST_DAYS = 31  # the last of a range
SEEN = 0.8  # of a run's time, for a shortfall to be a miss and not a gap in the data
ALL = 0.99  # of a day's arrivals: on a light day, this many in time meets the deadline


@dataclass(frozen=True)
class BatchDay:
    day: date
    arrived: float | None  # during the run, and on a day that fell short, until the next run too
    done: float | None  # by the deadline
    met: bool | None


def batch_days(deadlines: Mapping[Workload, Deadline], span: Span, zone: ZoneInfo) -> dict[Workload, list[BatchDay]]:
    """The days whose run, from the class's start time to its deadline, lies in the span."""
    runs = {workload: _runs(workload, deadline, span, zone) for workload, deadline in deadlines.items()}
    if not runs:
        return {}
    windows = covering_each({w.pk: list(own.values()) for w, own in runs.items()}, zone, histograms=False)
    days = {
        w: {run: _day(day, run, windows[w.pk, run], deadlines[w]) for day, run in own.items()}
        for w, own in runs.items()
    }
    rests = {w.pk: [_rest(run) for run, day in own.items() if day.met is False] for w, own in days.items()}
    later = covering_each(rests, zone, histograms=False)
    return {
        w: [_if_light(day, run, later[w.pk, _rest(run)]) if day.met is False else day for run, day in own.items()]
        for w, own in days.items()
    }


def _rest(run: Span) -> Span:
    """From a run's deadline to the next start."""
    return run[1], max(run[1], run[0] + DAY_S)


def _runs(workload: Workload, deadline: Deadline, span: Span, zone: ZoneInfo) -> dict[date, Span]:
    last, starts_at = day_at(span[1], zone), workload.starts_at or time()
    days = days_between(last - timedelta(days=MOST_DAYS), last + timedelta(days=1))
    lead = timedelta(days=starts_at >= deadline.by)
    starts, ends = at_clock([day - lead for day in days], starts_at, zone), at_clock(days, deadline.by, zone)
    runs = [(day, run) for day, *run in zip(days, starts, ends, strict=True) if span[0] <= run[0] < run[1] <= span[1]]
    return {day: (start_s, end_s) for day, (start_s, end_s) in runs[-MOST_DAYS:]}


def _day(day: date, run: Span, windows: list[Window], deadline: Deadline) -> BatchDay:
    tallies = [window.clipped(*run).tally for window in windows if window.tally.completed is not None]
    if not tallies:
        return BatchDay(day, None, None, None)
    # Request rows are counted where they arrived, so only their in-target count says that they finished in time.
    done = round(sum(t.completed or 0 if t.in_target is None else t.in_target + (t.unjudged or 0) for t in tallies))
    arrived, seen_s = sum(t.arrived or 0 for t in tallies), sum(t.observed_s + t.estimated_s for t in tallies)
    is_seen = seen_s >= SEEN * (run[1] - run[0]) or arrived >= deadline.units
    return BatchDay(day, round(arrived), done, True if done >= deadline.units else False if is_seen else None)


def _if_light(day: BatchDay, run: Span, later: list[Window]) -> BatchDay:
    """Too few by the deadline is no miss if that was all the work there was. A day without work is not judged."""
    arrived = round((day.arrived or 0) + sum(window.clipped(*_rest(run)).tally.arrived or 0 for window in later))
    return replace(day, arrived=arrived, met=(day.done or 0) >= ALL * arrived if arrived else None)
