"""The state of replicas: each window's reading, and their averages by the UTC hour, the day and thirty days."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db import transaction
from django.db.models import Q

from capacity.database import insert_rows
from telemetry.calc import spans
from telemetry.calc.overloads import state_pressure
from telemetry.calc.signals import State, combine
from telemetry.calc.spans import Span
from telemetry.calc.states import Average, average, of_state
from telemetry.calc.windows import DAY_S, HOUR_S
from telemetry.fleet.models import Pool, Source, Workload
from telemetry.models import MeanReading, Reading, Strain

LENGTHS_S = (HOUR_S, DAY_S, 30 * DAY_S)
STATE = [field.name for field in fields(State)]
AVERAGE = [field.name for field in fields(Average)]

Subject = Workload | Pool


def replace_readings(subject: Subject, source: Source, start_s: int, end_s: int, states: Iterable[State]) -> None:
    rows = [(subject.pk, source.pk, s.start_s, s.length_s, json.dumps(s.values), json.dumps(s.labels)) for s in states]
    with transaction.atomic():
        type(subject).objects.select_for_update(no_key=True).get(pk=subject.pk)
        Reading.objects.filter(_of(subject, (start_s, end_s)), source=source).delete()
        insert_rows(Reading, [_column(subject), "source_id", *STATE], rows)
        rebuild_averages(subject, (start_s, end_s))


def rebuild_averages(subject: Subject, span: Span) -> None:
    span = spans.widened(span, spans.fixed(HOUR_S))
    states = finest_states(subject, span)
    Strain.objects.filter(_of(subject, span), waiting__isnull=False).delete()
    backlogs = [(subject.pk, p.start_s, p.length_s, True, p.waiting) for p in map(state_pressure, states) if p]
    insert_rows(Strain, [_column(subject), "start_s", "length_s", "is_certain", "waiting"], backlogs)

    for shorter_s, length_s in zip((None, *LENGTHS_S), LENGTHS_S, strict=False):
        span = spans.widened(span, spans.fixed(length_s))
        parts = averages(subject, span, shorter_s) if shorter_s else list(map(of_state, states))
        periods = groupby(parts, lambda part, length_s=length_s: part.start_s - part.start_s % length_s)  # type: ignore[misc]
        means = [average(inside, start_s, length_s) for start_s, inside in periods]
        rows = [(subject.pk, m.start_s, length_s, *(json.dumps(getattr(m, n)) for n in AVERAGE[2:])) for m in means]
        MeanReading.objects.filter(_of(subject, span), length_s=length_s).delete()
        insert_rows(MeanReading, [_column(subject), *AVERAGE], rows)


def finest_states(subject: Subject, span: Span) -> list[State]:
    """One for each window that has not expired, with the sources combined."""
    return _combined(Reading.objects.filter(_of(subject, span)).order_by("start_s").values_list(*STATE))


def averages(subject: Subject, span: Span, length_s: int) -> list[Average]:
    """Those of one of LENGTHS_S that start in the span."""
    rows = MeanReading.objects.filter(_of(subject, span), length_s=length_s)
    return [Average(*row) for row in rows.order_by("start_s").values_list(*AVERAGE)]


def average_of_each(subjects: Sequence[Subject], span: Span) -> dict[int, Average]:
    """Over the windows that start in the span, by id, in two queries. The subjects are all of one kind."""
    if not subjects:
        return {}
    column, ids = _column(subjects[0]), [subject.pk for subject in subjects]
    rest, tiles = [span], Q(pk=None)
    for length_s in reversed(LENGTHS_S):
        whole, rest = spans.tile(rest, spans.fixed(length_s))
        tiles |= Q(*(_in(column, ids, part) & Q(length_s=length_s) for part in whole), _connector=Q.OR)
    ends = Q(Q(pk=None), *(_in(column, ids, part) for part in rest), _connector=Q.OR)

    parts: dict[int, list[Average]] = defaultdict(list)
    for pk, *row in MeanReading.objects.filter(tiles).values_list(column, *AVERAGE):
        parts[pk].append(Average(*row))
    rows = sorted(Reading.objects.filter(ends).values_list(column, *STATE), key=itemgetter(0, 1))
    for pk, own in groupby(rows, itemgetter(0)):
        parts[pk] += map(of_state, _combined(row[1:] for row in own))
    return {pk: average(sorted(parts[pk], key=lambda part: part.start_s), span[0], span[1] - span[0]) for pk in ids}


def _combined(rows: Iterable[Any]) -> list[State]:
    return [combine([State(*row) for row in same]) for _, same in groupby(rows, itemgetter(0))]


def _column(subject: Subject) -> str:
    return "pool_id" if isinstance(subject, Pool) else "workload_id"


def _of(subject: Subject, span: Span) -> Q:
    return _in(_column(subject), [subject.pk], span)


def _in(column: str, ids: list[int], span: Span) -> Q:
    return Q(**{f"{column}__in": ids}, start_s__gte=span[0], start_s__lt=span[1])
