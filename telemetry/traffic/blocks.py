"""Request and demand rows, kept as they were imported so that windows can be made from them again."""

from collections.abc import Collection, Iterator
from itertools import groupby, pairwise

import pandas as pd
import pyarrow as pa
from django.db.models import Q, QuerySet

from capacity.models import Installation
from capacity.times import day_at, midnight_s
from telemetry.calc import demand, requests
from telemetry.calc.windows import DAY_S, DEMAND, REQUESTS, WINDOW_S, Window
from telemetry.fleet.models import Workload
from telemetry.models import Block, Upload

SLICE_ROWS = 500_000  # about this many request rows are in memory at once


def write_block(upload: Upload, workload: Workload, origin: str, rows: pd.DataFrame) -> None:
    table, sink = pa.Table.from_pandas(rows, preserve_index=False).replace_schema_metadata(), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table)
    first_s = rows["time_s" if origin == REQUESTS else "start_s"].min()
    last_s = (rows["time_s"] if origin == REQUESTS else rows["start_s"] + rows["length_s"]).max()
    data = sink.getvalue().to_pybytes()
    Block.objects.create(
        upload=upload, workload=workload, origin=origin, first_s=first_s, last_s=last_s, rows=len(rows), data=data
    )


def blocks_of(
    workload: Workload, origin: str, start_s: float, end_s: float, pending: Collection[int] = ()
) -> QuerySet[Block]:
    """The published blocks that touch a range, and those of the `pending` uploads, oldest import first."""
    seen = Block.objects.filter(Q(upload__published=True) | Q(upload__in=pending), workload=workload, origin=origin)
    return seen.filter(first_s__lt=end_s, last_s__gte=start_s).order_by("upload_id", "pk")


def frames(blocks: QuerySet[Block]) -> list[pd.DataFrame]:
    """One for each file."""
    return [
        pa.concat_tables(pa.ipc.open_stream(bytes(data)).read_all() for _, data in same).to_pandas()
        for _, same in groupby(blocks.values_list("upload_id", "data"), lambda row: row[0])
    ]


def request_rows(workload: Workload, start_s: float, end_s: float, pending: Collection[int] = ()) -> pd.DataFrame:
    """The requests that arrived in a range, each once, in time order, with calc.requests.COLUMNS."""
    files = frames(blocks_of(workload, REQUESTS, start_s, end_s, pending))
    return requests.count_once([file[(file["time_s"] >= start_s) & (file["time_s"] < end_s)] for file in files])


def demand_rows(workload: Workload, start_s: float, end_s: float, pending: Collection[int] = ()) -> pd.DataFrame:
    files = frames(blocks_of(workload, DEMAND, start_s, end_s, pending))
    return demand.overlay(files) if files else pd.DataFrame(columns=demand.COLUMNS, dtype=float)


def request_windows(workload: Workload, start_s: int, end_s: int, pending: Collection[int] = ()) -> Iterator[Window]:
    """Made from the rows, and judged by the targets of their day. The range is on window edges."""
    zone = Installation.current().zone
    nearby = blocks_of(workload, REQUESTS, start_s - 2 * DAY_S, end_s + 2 * DAY_S, pending)
    pieces = list(nearby.values_list("upload_id", "first_s", "last_s", "rows"))
    spans = requests.observed_spans(pieces)
    cuts = {start_s, end_s, *(midnight_s(day, zone) for day in workload.target_changes()), *_cuts(pieces)}
    for first_s, last_s in pairwise(sorted(cut for cut in cuts if start_s <= cut <= end_s)):
        limits_s = workload.targets_on(day_at(first_s, zone)).limits_s()
        yield from requests.windows_of(
            request_rows(workload, first_s, last_s, pending), spans, limits_s, first_s, last_s
        )


def _cuts(pieces: list[tuple[int, float, float, int]]) -> Iterator[int]:
    held = 0
    for _, first_s, _, rows in sorted(pieces, key=lambda piece: piece[1]):
        if held >= SLICE_ROWS:
            yield int(first_s // WINDOW_S * WINDOW_S)
            held = 0
        held += rows
