"""Keeping stored windows true to the set-up: their in-target counts follow targets, and their days the time zone."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import Max, Min

from capacity.models import Installation
from telemetry.calc.windows import REQUESTS, WINDOW_S
from telemetry.fleet.models import TargetSet, Workload
from telemetry.models import RawWindow
from telemetry.traffic.blocks import request_windows
from telemetry.traffic.read import LONGEST_S
from telemetry.traffic.store import rebuild_rollups, replace_windows


@contextmanager
def refreshing() -> Iterator[None]:
    """Wraps a change to the set-up."""
    zone_name, targets = Installation.current().timezone, _targets()
    yield
    zone_changed = Installation.current().timezone != zone_name
    retargeted = {workload_id for workload_id, *_ in targets ^ _targets()}
    for workload in Workload.objects.all() if zone_changed else Workload.objects.filter(pk__in=retargeted):
        mine = RawWindow.objects.filter(workload=workload)
        first_s, last_s = mine.filter(origin=REQUESTS).aggregate(a=Min("start_s"), b=Max("start_s")).values()
        if first_s is not None:
            end_s = last_s + WINDOW_S
            replace_windows(workload, REQUESTS, first_s, end_s, request_windows(workload, first_s, end_s))
        first_s, last_s = mine.aggregate(a=Min("start_s"), b=Max("start_s")).values()
        if zone_changed and first_s is not None:
            rebuild_rollups(workload, first_s - 2 * LONGEST_S, last_s + 3 * LONGEST_S)


def _targets() -> set[tuple[Any, ...]]:
    return {(row.workload_id, row.effective, *row.targets) for row in TargetSet.objects.all()}
