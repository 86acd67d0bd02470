"""Ranges of Unix seconds, which include their start and leave out their end, and the rollups that tile them."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from capacity.times import add_months, day_at, midnight_s
from telemetry.calc.windows import HOUR_S

Span = tuple[int, int]
Spans = Iterable[Sequence[int]]  # in any order, and perhaps as JSON's lists
Period = Callable[[int], Span]  # the hour, day or month that holds a moment


def fixed(length_s: int) -> Period:
    return lambda at_s: (at_s - at_s % length_s, at_s - at_s % length_s + length_s)


def calendar(zone: ZoneInfo) -> tuple[Period, Period, Period]:
    """Months, days and hours on the zone's clock."""

    def month(at_s: int) -> Span:
        day = day_at(at_s, zone)
        return midnight_s(add_months(day, 0), zone), midnight_s(add_months(day, 1), zone)

    def day(at_s: int) -> Span:
        day = day_at(at_s, zone)
        return midnight_s(day, zone), midnight_s(day + timedelta(days=1), zone)

    def hour(at_s: int) -> Span:
        first_s, last_s = day(at_s)
        start_s = at_s - (at_s - first_s) % HOUR_S
        return start_s, min(start_s + HOUR_S, last_s)

    return month, day, hour


def tile(spans: Iterable[Span], period: Period) -> tuple[list[Span], list[Span]]:
    """The parts of `spans` that are whole periods, and what is left at their ends."""
    whole, rest = [], []
    for start_s, end_s in spans:
        first_s, last_s = period(start_s - 1)[1], period(end_s)[0]
        if first_s < last_s:
            whole.append((first_s, last_s))
            rest += without((start_s, end_s), (first_s, last_s))
        else:
            rest.append((start_s, end_s))
    return whole, rest


def widened(span: Span, period: Period) -> Span:
    return period(span[0])[0], period(span[1] - 1)[1]


def within(span: Span, limit: Span | None) -> list[Span]:
    first_s, last_s = (max(span[0], limit[0]), min(span[1], limit[1])) if limit else (0, 0)
    return [(first_s, last_s)] if first_s < last_s else []


def without(span: Span, hole: Span | None) -> list[Span]:
    parts = [(span[0], min(span[1], hole[0])), (max(span[0], hole[1]), span[1])] if hole else [span]
    return [(first_s, last_s) for first_s, last_s in parts if first_s < last_s]


def cut(span: Span, cuts: Iterable[int]) -> list[Span]:
    return list(pairwise([span[0], *sorted({at_s for at_s in cuts if span[0] < at_s < span[1]}), span[1]]))


def joined(spans: Iterable[Span], gap_s: int = 0) -> list[Span]:
    """In order, with those that are at most `gap_s` apart made one."""
    result: list[Span] = []
    for start_s, end_s in sorted(spans):
        if result and start_s - result[-1][1] <= gap_s:
            result[-1] = (result[-1][0], max(end_s, result[-1][1]))
        else:
            result.append((start_s, end_s))
    return result


def union(*sets: Spans) -> list[Span]:
    return joined((start_s, end_s) for spans in sets for start_s, end_s in spans if start_s < end_s)


def all_within(spans: Spans, limit: Span) -> list[Span]:
    return [part for span in union(spans) for part in within(span, limit)]


def all_without(spans: Spans, holes: Spans) -> list[Span]:
    left = union(spans)
    for hole in union(holes):
        left = [part for span in left for part in without(span, hole)]
    return left


def total_s(spans: Spans) -> int:
    return sum(end_s - start_s for start_s, end_s in union(spans))


def at_clock(days: Sequence[date], clock: time, zone: ZoneInfo) -> list[int]:
    return [int(datetime.combine(day, clock, zone).timestamp()) for day in days]
