"""Storing each kind of file under its unpublished upload. A new kind registers its own `store`."""

import hashlib
import json
from collections import Counter
from dataclasses import replace
from functools import singledispatch

import numpy as np
import pandas as pd

from capacity.errors import InputError
from capacity.jobs.leases import report
from capacity.results import plain
from telemetry.calc import demand
from telemetry.calc.requests import COLUMNS
from telemetry.calc.windows import DAY_S, DEMAND, REQUESTS
from telemetry.fleet.models import Workload
from telemetry.imports.batch import Batch, FileResult
from telemetry.models import StoredPoint, Upload
from telemetry.readers.benchmarks.gaps import benchmark_warnings
from telemetry.readers.records import Benchmark, DemandTable, Parsed, RequestLog
from telemetry.traffic.blocks import blocks_of, demand_rows, frames, request_rows, write_block


@singledispatch
def store(parsed: Parsed, upload: Upload, batch: Batch, result: FileResult) -> None:
    """Writes in short transactions, and counts in `result` the rows added, skipped and replaced."""
    raise InputError(f"{result.file}: this {parsed.format} can be inspected, but not imported.")


@store.register
def _benchmark(parsed: Benchmark, upload: Upload, batch: Batch, result: FileResult) -> None:
    profiles = batch.profiles(result, [point.profile or "" for point in parsed.points])
    for name, profile in profiles.items():
        points = [point for point in parsed.points if (point.profile or "") == name]
        result.warnings += benchmark_warnings(points, profile.name, profile.devices, bool(batch.destination.replicas))
    seen = StoredPoint.objects.filter(profile__in=profiles.values())
    known = set(seen.values_list("profile_id", "digest"))
    rows = []
    for point in parsed.points:
        profile = profiles[point.profile or ""]
        # The digest is of the point as the file gives it, so importing it again with other --replicas corrects it.
        digest = hashlib.sha256(json.dumps(plain(replace(point, profile=None)), sort_keys=True).encode()).hexdigest()
        values = plain(point.per_replica(batch.destination.replicas or point.replicas))
        if (profile.pk, digest) not in known:
            result.added += 1
        elif (last := seen.filter(profile=profile, digest=digest).last()) and last.values != values:
            result.replaced += 1
        else:
            result.skipped += 1
        known.add((profile.pk, digest))
        rows.append(StoredPoint(upload=upload, profile=profile, digest=digest, values=values))
    StoredPoint.objects.bulk_create(rows)


@store.register
def _demand(parsed: DemandTable, upload: Upload, batch: Batch, result: FileResult) -> None:
    workloads = [batch.workload(result, name) for name in parsed.series]
    if repeated := [workload for workload, times in Counter(workloads).items() if times > 1]:
        raise InputError(f"{result.file}: the class {repeated[0]} is spelt in two ways, or left empty in some rows.")
    for workload, rows in zip(workloads, parsed.series.values(), strict=True):
        first_s, last_s = rows["start_s"].min(), (rows["start_s"] + rows["length_s"]).max()
        added, skipped, replaced = demand.changes(demand_rows(workload, first_s, last_s, batch.pending), rows)
        result.added += added
        result.skipped += skipped
        result.replaced += replaced
        write_block(upload, workload, DEMAND, rows)
        batch.touch(workload, DEMAND, first_s, last_s)


@store.register
def _requests(parsed: RequestLog, upload: Upload, batch: Batch, result: FileResult) -> None:
    if parsed.is_relative:
        raise InputError(
            f"{result.file}: its times count from the start of the trace. Say when that was, with --start T."
        )
    workloads: dict[str, Workload] = {}
    earlier = [pk for pk in batch.pending if pk != upload.pk]
    seen_ids = np.empty(0, np.uint64)
    spans: dict[tuple[Workload, float], int] = Counter()
    total = 0
    for chunk in parsed.chunks:
        total += len(chunk)
        ids = chunk["request_id"]
        chunk = chunk[(ids == 0) | ~(ids.duplicated() | np.isin(ids, seen_ids))]
        seen_ids = np.concatenate([seen_ids, chunk["request_id"][chunk["request_id"] != 0]])
        for (name, day), rows in chunk.groupby(["class", chunk["time_s"] // DAY_S]):
            workload = workloads[name] = workloads.get(name) or batch.workload(result, name)
            if len(rows := _without_moved(workload, rows[list(COLUMNS)], earlier)):
                write_block(upload, workload, REQUESTS, rows)
                batch.touch(workload, REQUESTS, rows["time_s"].min(), rows["time_s"].max())
                spans[workload, day] += len(rows)
        report(batch.job, 0.3, f"Read {total:,} requests")

    for (workload, day), rows_written in spans.items():
        bounds = day * DAY_S, (day + 1) * DAY_S
        if blocks_of(workload, REQUESTS, *bounds, earlier).exists():
            rows_written = len(request_rows(workload, *bounds, batch.pending)) - len(
                request_rows(workload, *bounds, earlier)
            )
        result.added += rows_written
    result.skipped = total - result.added


def _without_moved(workload: Workload, rows: pd.DataFrame, earlier: list[int]) -> pd.DataFrame:
    """Drops requests that an earlier file holds under the same id at another time, within a day.

    Those that it holds at the same time are kept, and counted once when read, so either file can stand alone.
    """
    if not rows["request_id"].any():
        return rows
    nearby = blocks_of(workload, REQUESTS, rows["time_s"].min() - DAY_S, rows["time_s"].max() + DAY_S, earlier)
    for file in frames(nearby):
        times = file[file["request_id"] != 0].drop_duplicates("request_id").set_index("request_id")["time_s"]
        rows = rows[~((rows["request_id"].map(times) - rows["time_s"]).abs() > 0)]
    return rows
