"""Writing windows. Rollups change in the same transaction, so they never disagree with the windows."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.db import transaction

from capacity.database import insert_rows
from capacity.models import Installation
from capacity.times import day_at, midnight_s
from telemetry.calc.histogram import pack
from telemetry.calc.overlap import resolve
from telemetry.calc.rollups import roll_up
from telemetry.calc.signals import State
from telemetry.calc.windows import NUMBERS, Window
from telemetry.fleet.models import Pool, Source, Workload
from telemetry.models import DailyDemand, Day, Hour, RawWindow, Reading
from telemetry.traffic.read import raw_windows

COLUMNS = ["workload_id", "start_s", "length_s", "origin", *NUMBERS, "histograms"]
BATCH_DAYS = 31


def replace_windows(
    workload: Workload, origin: str, start_s: int, end_s: int, windows: Iterable[Window], source: Source | None = None
) -> None:
    """Makes `windows` all that an origin and source have starting in a range. Repeating it changes nothing."""
    rows = [(*row, source and source.pk) for row in _rows(workload, windows)]
    with transaction.atomic():
        Workload.objects.select_for_update(no_key=True).get(pk=workload.pk)  # one writer at a time for each class
        old = RawWindow.objects.filter(workload=workload, origin=origin, source=source)
        old.filter(start_s__gte=start_s, start_s__lt=end_s).delete()
        insert_rows(RawWindow, [*COLUMNS, "source_id"], rows)
        rebuild_rollups(workload, start_s, end_s)


def rebuild_rollups(workload: Workload, start_s: int, end_s: int) -> None:
    """For every day that the range touches."""
    zone = Installation.current().zone
    first, last = day_at(start_s, zone), day_at(end_s - 1, zone)
    while first <= last:
        end = min(first + timedelta(days=BATCH_DAYS), last + timedelta(days=1))
        from_s, to_s = midnight_s(first, zone), midnight_s(end, zone)
        rolled = roll_up(resolve(raw_windows(workload, from_s, to_s)), zone)
        days = [day for date, day in rolled.items() if first <= date < end]
        for model in (Hour, Day):
            model.objects.filter(workload=workload, start_s__gte=from_s, start_s__lt=to_s).delete()
        DailyDemand.objects.filter(workload=workload, day__gte=first, day__lt=end).delete()
        insert_rows(Hour, COLUMNS, _rows(workload, (hour for day in days for hour in day.hours)))
        insert_rows(Day, COLUMNS, _rows(workload, (total for day in days for total in day.totals)))
        DailyDemand.objects.bulk_create(
            DailyDemand(workload=workload, **asdict(day.demand)) for day in days if day.demand
        )
        first = end


def replace_readings(
    subject: Workload | Pool, source: Source, start_s: int, end_s: int, states: Iterable[State]
) -> None:
    kind = "pool" if isinstance(subject, Pool) else "workload"
    rows = [(subject.pk, source.pk, s.start_s, s.length_s, json.dumps(s.values), json.dumps(s.labels)) for s in states]
    with transaction.atomic():
        Reading.objects.filter(**{kind: subject}, source=source, start_s__gte=start_s, start_s__lt=end_s).delete()
        insert_rows(Reading, [f"{kind}_id", "source_id", "start_s", "length_s", "values", "labels"], rows)


def _rows(workload: Workload, windows: Iterable[Window]) -> Iterator[tuple[Any, ...]]:
    for window in windows:
        numbers = (getattr(window.tally, name) for name in NUMBERS)
        yield workload.pk, window.start_s, window.length_s, window.origin, *numbers, pack(window.tally.histograms)
