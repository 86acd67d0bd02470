"""Pulling every source, a chunk at a time. A chunk and the cursor are committed together, so a sync can resume."""

from dataclasses import dataclass, field
from datetime import datetime

import numpy as np
from django.db import transaction
from django.utils import timezone

from capacity.jobs.leases import report
from capacity.jobs.models import Job
from capacity.stored import inputs_changed
from capacity.times import moment_at
from telemetry.calc.windows import DAY_S, HOUR_S, PROMETHEUS, WINDOW_S
from telemetry.fleet.models import Pool, Source, Workload
from telemetry.prometheus.calc import vllm
from telemetry.prometheus.client import Client, SourceError
from telemetry.prometheus.models import SyncState
from telemetry.prometheus.pull import Chunk, pull
from telemetry.traffic.store import replace_readings, replace_windows

LOCK = "sync"
CHUNK_S = 6 * HOUR_S
FIRST_SYNC_S = 15 * DAY_S  # Prometheus's default retention
LAG_S = 120  # for scrapes that are still on their way


@dataclass
class SourceResult:
    name: str
    from_: datetime
    to: datetime
    windows: int = 0
    error: str | None = None


@dataclass
class Synced:
    sources: list[SourceResult] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def sync_job(job: Job, start_s: int | None = None, end_s: int | None = None) -> Synced:
    result = Synced()
    for source in Source.active():
        if workloads := list(source.workloads.filter(archived=False)):
            result.sources.append(_sync_source(job, source, workloads, start_s, end_s))
        else:
            result.warnings.append(f"No class reads from the source {source}.")
    return result


def _sync_source(
    job: Job, source: Source, workloads: list[Workload], start_s: int | None, end_s: int | None
) -> SourceResult:
    state, client = SyncState.objects.get_or_create(source=source)[0], Client(source)
    latest_s = (int(timezone.now().timestamp()) - LAG_S) // WINDOW_S * WINDOW_S
    end_s = min(latest_s, -(-end_s // WINDOW_S) * WINDOW_S if end_s else latest_s)
    start_s = min(end_s, (start_s or state.until_s or end_s - FIRST_SYNC_S) // WINDOW_S * WINDOW_S)
    result = SourceResult(source.name, moment_at(start_s), moment_at(end_s))
    try:
        for first_s in range(start_s, end_s, CHUNK_S):
            last_s = min(first_s + CHUNK_S, end_s)
            chunk = pull(client, first_s, last_s)
            with transaction.atomic():
                report(job, (last_s - start_s) / (end_s - start_s), f"{source}, to {moment_at(last_s):%d %b %H:%M} UTC")
                result.windows += _store(source, workloads, chunk, first_s, last_s)
                if state.until_s is None or first_s <= state.until_s < last_s:
                    state.until_s = last_s
                    state.save()
    except SourceError as error:
        result.error = str(error)
    SyncState.objects.filter(pk=state.pk).update(error=result.error or "")
    return result


def _store(source: Source, workloads: list[Workload], chunk: Chunk, start_s: int, end_s: int) -> int:
    """Where the source has nothing, as past its retention, what was stored stays."""
    stored = 0
    for workload in workloads:
        own = chunk.matching([workload.match])
        scraped = np.any([track.values for track in own.scrapes], axis=0)
        if own.scrapes and (windows := list(vllm.windows_of(own.tracks, scraped, start_s))):
            replace_windows(workload, PROMETHEUS, windows[0].start_s, end_s, windows, source)
            replace_readings(workload, source, windows[0].start_s, end_s, vllm.states_of(own.tracks, start_s))
            stored += len(windows)
    for pool in Pool.active().filter(workloads__in=workloads).distinct():
        own = chunk.matching([w.match | pool.match for w in pool.workloads.all() if w in workloads])
        if states := list(vllm.states_of(own.tracks, start_s)):
            replace_readings(pool, source, states[0].start_s, end_s, states)
    if stored:
        inputs_changed()
    return stored
