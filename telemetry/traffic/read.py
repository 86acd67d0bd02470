"""Reading what is stored. Except for `raw_windows`, what comes back is resolved: it can simply be added."""

from collections import defaultdict
from dataclasses import fields
from datetime import date, timedelta
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import F, Max, QuerySet

from capacity.times import day_at, midnight_s
from telemetry.calc.histogram import unpack
from telemetry.calc.overlap import resolve
from telemetry.calc.rollups import DayDemand
from telemetry.calc.signals import State, combine
from telemetry.calc.windows import DAY_S, DEMAND, HOUR_S, NUMBERS, Tally, Window, add
from telemetry.fleet.models import Pool, Workload
from telemetry.models import DailyDemand, Day, Hour, RawWindow, Reading

LONGEST_S = DAY_S + HOUR_S  # of any window


def raw_windows(workload: Workload, start_s: int, end_s: int, *, histograms: bool = True) -> list[Window]:
    """Those that touch the range, and whatever lies inside a demand row that does."""
    mine = RawWindow.objects.filter(workload=workload)
    rows = mine.filter(origin=DEMAND, start_s__gt=start_s - LONGEST_S, start_s__lt=end_s)
    demand = [window for window in _windows(rows, histograms=False) if window.end_s > start_s]
    first_s, last_s = min([start_s, *(w.start_s for w in demand)]), max([end_s, *(w.end_s for w in demand)])
    rows = mine.exclude(origin=DEMAND).filter(start_s__gt=first_s - HOUR_S, start_s__lt=last_s)
    return demand + _windows(rows.alias(end_s=F("start_s") + F("length_s")).filter(end_s__gt=first_s), histograms)


def windows(workload: Workload, start_s: int, end_s: int, *, histograms: bool = True) -> list[Window]:
    """The finest windows that touch the range, in time order. Those at its ends may reach outside it."""
    resolved = resolve(raw_windows(workload, start_s, end_s, histograms=histograms))
    return [window for window in resolved if window.end_s > start_s and window.start_s < end_s]


def hours(workload: Workload, start_s: int, end_s: int, *, histograms: bool = True) -> list[Window]:
    """One for each hour and origin. Daily totals are not in them."""
    return _windows(Hour.objects.filter(workload=workload, start_s__gte=start_s, start_s__lt=end_s), histograms)


def days(workload: Workload, start_s: int, end_s: int, *, histograms: bool = True) -> list[Window]:
    return _windows(Day.objects.filter(workload=workload, start_s__gte=start_s, start_s__lt=end_s), histograms)


def covering(workload: Workload, start_s: int, end_s: int, zone: ZoneInfo) -> list[Window]:
    """The range in as few windows as possible: whole days from their rollups, and the ends from the finest."""
    first_s = midnight_s(day_at(start_s - 1, zone) + timedelta(days=1), zone)
    last_s = midnight_s(day_at(end_s, zone), zone)
    if first_s >= last_s:
        return windows(workload, start_s, end_s)
    before = windows(workload, start_s, first_s) if start_s < first_s else []
    after = windows(workload, last_s, end_s) if last_s < end_s else []
    return [
        *(window.clipped(window.start_s, first_s) for window in before),
        *days(workload, first_s, last_s),
        *(window.clipped(last_s, window.end_s) for window in after),
    ]


def merged(resolved: list[Window]) -> list[Window]:
    """One window for each start, with the origins added."""
    groups: dict[tuple[int, int], list[Window]] = defaultdict(list)
    for window in resolved:
        groups[window.start_s, window.length_s].append(window)
    return [Window(*place, same[0].origin, add([w.tally for w in same])) for place, same in sorted(groups.items())]


def daily_demand(workload: Workload, before: date, *, most_days: int = 730) -> list[DayDemand]:
    """The last days that have data, oldest first."""
    rows = DailyDemand.objects.filter(workload=workload, day__lt=before).order_by("-day")[:most_days]
    return [DayDemand(*row) for row in rows.values_list(*(field.name for field in fields(DayDemand)))][::-1]


def last_seen_s(workload: Workload) -> int | None:
    """When the class's newest window ends."""
    newest = RawWindow.objects.filter(workload=workload)
    if (start_s := newest.aggregate(last=Max("start_s"))["last"]) is None:
        return None
    return int(start_s + newest.filter(start_s=start_s).aggregate(length=Max("length_s"))["length"])


def states(subject: Workload | Pool, start_s: int, end_s: int) -> list[State]:
    """One for each window, with the sources combined."""
    rows = Reading.objects.filter(**{"pool" if isinstance(subject, Pool) else "workload": subject})
    rows = rows.filter(start_s__gte=start_s, start_s__lt=end_s).order_by("start_s")
    found = (State(*row) for row in rows.values_list("start_s", "length_s", "values", "labels"))
    return [combine(list(same)) for _, same in groupby(found, lambda state: state.start_s)]


def _windows(rows: QuerySet[Any], histograms: bool) -> list[Window]:
    columns = ["start_s", "length_s", "origin", *NUMBERS, *(["histograms"] if histograms else [])]
    return [
        Window(*row[:3], Tally(*row[3 : 3 + len(NUMBERS)], unpack(bytes(row[-1])) if histograms else {}))  # type: ignore[call-arg]
        for row in rows.order_by("start_s").values_list(*columns)
    ]
