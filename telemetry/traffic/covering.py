"""Ranges of many classes at once, each in as few windows as possible, with a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import F, Q, QuerySet

from telemetry.calc import spans
from telemetry.calc.overlap import resolve
from telemetry.calc.spans import Period, Span
from telemetry.calc.windows import DEMAND, HOUR_S, Window
from telemetry.models import Day, Expired, Hour, LongWindow, Month, RawWindow
from telemetry.traffic.read import LONGEST_S, columns, window_of

MOST_CLAUSES = 300  # in one query; SQLite refuses an expression that is 1,000 deep

Wanted = Mapping[int, Sequence[Span]]  # by the id of the class. A class's spans do not overlap


def covering_each(wanted: Wanted, zone: ZoneInfo, *, histograms: bool = True) -> dict[tuple[int, Span], list[Window]]:
    """Whole months, days and hours come from their rollups. A window at an end may reach outside its span."""
    found: dict[int, list[Window]] = defaultdict(list)
    rest = wanted
    rollups = (Month.objects.all(), Day.objects.all(), Hour.objects.all())
    for rows, period in zip(rollups, spans.calendar(zone), strict=True):
        if rows.model is Hour:
            _gather(found, LongWindow.objects.all(), rest, histograms, reach_s=LONGEST_S)
        tile = cache(lambda own, period=period: spans.tile(own, period))
        tiled = {pk: tile(tuple(own)) for pk, own in rest.items()}
        _gather(found, rows, {pk: whole for pk, (whole, _) in tiled.items()}, histograms)
        rest = {pk: ends for pk, (_, ends) in tiled.items() if ends}
    for pk, windows in _finest(rest, spans.calendar(zone)[2], histograms).items():
        found[pk] += windows
    return {
        (pk, (start_s, end_s)): [w for w in found[pk] if w.start_s < end_s and w.start_s + w.length_s > start_s]
        for pk, own in wanted.items()
        for start_s, end_s in own
    }


def _finest(wanted: Wanted, hour: Period, histograms: bool) -> dict[int, list[Window]]:
    """For parts of an hour. Demand rows longer than an hour are not needed: LongWindow holds what they add."""
    expired = {row.workload_id: row.span for row in Expired.objects.filter(workload__in=wanted)}
    gone = {pk: [part for span in own for part in spans.within(span, expired.get(pk))] for pk, own in wanted.items()}
    kept = {pk: [part for span in own for part in spans.without(span, expired.get(pk))] for pk, own in wanted.items()}
    raw: dict[int, list[Window]] = defaultdict(list)
    _gather(raw, RawWindow.objects.filter(origin=DEMAND, length_s__lte=HOUR_S), kept, histograms, reach_s=HOUR_S)
    around = {pk: spans.joined([*own, *((w.start_s, w.end_s) for w in raw[pk])]) for pk, own in kept.items()}
    _gather(raw, RawWindow.objects.exclude(origin=DEMAND), around, histograms, reach_s=HOUR_S)
    found = {pk: list(_ends(resolve(raw[pk]), own, hour)) for pk, own in kept.items()}
    _gather(found, Hour.objects.all(), gone, histograms, reach_s=HOUR_S)
    return found


def _ends(resolved: list[Window], ends: Sequence[Span], hour: Period) -> Iterator[Window]:
    """A window can run on into an hour whose rollup already holds that part of it."""
    hours = spans.joined(spans.widened(end, hour) for end in ends)
    for window in (w for w in resolved if any(spans.within((w.start_s, w.end_s), end) for end in ends)):
        yield from (
            window.clipped(*part) for own in hours for part in spans.within((window.start_s, window.end_s), own)
        )


def _gather(
    found: dict[int, list[Window]], rows: QuerySet[Any], wanted: Wanted, histograms: bool, reach_s: int = 0
) -> None:
    """Adds the rows that start in the spans, and those up to `reach_s` long that run into them."""
    rows = rows.alias(end_s=F("start_s") + F("length_s")) if reach_s else rows
    for group in _groups(wanted):
        clauses = [
            Q(workload__in=ids, start_s__gte=start_s - reach_s, start_s__lt=end_s)
            & (Q(end_s__gt=start_s) if reach_s else Q())
            for (start_s, end_s), ids in group.items()
        ]
        for row in rows.filter(Q(*clauses, _connector=Q.OR)).values_list("workload_id", *columns(histograms)):
            found[row[0]].append(window_of(row[1:]))


def _groups(wanted: Wanted) -> Iterator[dict[Span, list[int]]]:
    """Each span with the classes that want it. Unless there are hundreds of different spans, there is one group."""
    group: dict[Span, list[int]] = defaultdict(list)
    for pk, own in wanted.items():
        for span in own:
            group[span].append(pk)
        if len(group) >= MOST_CLAUSES:
            yield group
            group = defaultdict(list)
    if group:
        yield group
