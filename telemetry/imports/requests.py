"""Storing request rows, each once. The work grows in step with the rows, in 8 to 16 bytes of memory for each."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd
from django.db.models import F, QuerySet, Sum
from django.db.models.functions import Abs

from capacity.display.units import plural
from capacity.errors import InputError
from capacity.jobs.leases import report
from telemetry.calc.request_windows import slices
from telemetry.calc.requests import COLUMNS
from telemetry.calc.windows import REQUESTS
from telemetry.fleet.models import Workload
from telemetry.imports.batch import Batch, FileResult
from telemetry.imports.kinds import store, unexpired
from telemetry.models import Block, Upload
from telemetry.readers.records import RequestLog
from telemetry.traffic import blocks

REPEATS = "repeats"  # the origin of rows that are set aside, in case the import that already holds them is undone
COMPARED_ROWS = 2_000_000  # ids are compared with the stored rows nearest in time: this many,
COMPARED_RATIO = 10  # or this many times the file's rows


@store.register
def _requests(parsed: RequestLog, upload: Upload, batch: Batch, result: FileResult) -> None:
    if parsed.is_relative:
        raise InputError(
            f"{result.file}: its times count from the start of the trace. Say when that was, with --start T."
        )
    workloads: dict[str, Workload] = {}
    total = 0
    for chunk in parsed.chunks:
        total += len(chunk)
        workloads |= {name: batch.workload(result, name) for name in chunk["class"].unique() if name not in workloads}
        by_id = {workload.pk: workload for workload in workloads.values()}
        for pk, rows in chunk.groupby(chunk["class"].map({name: w.pk for name, w in workloads.items()})):
            rows = rows[(rows["request_id"] == 0) | ~rows["request_id"].duplicated()]
            blocks.write_blocks(upload, by_id[pk], REQUESTS, unexpired(by_id[pk], rows[list(COLUMNS)], result))
        report(batch.job, 0.3, f"Read {total:,} requests")

    earlier = [pk for pk in batch.pending if pk != upload.pk]
    for workload in set(workloads.values()):
        report(batch.job, 0.4, f"Looking for repeats in {workload}")
        _drop_repeated_ids(_own(upload, workload).filter(has_ids=True))
        if moved := set_aside_known(upload, workload, earlier):
            result.warnings.append(
                f"{plural(moved, 'request has', 'requests have')} an id that an earlier import holds at another time, "
                "and counted once. If the ids only number the rows of each file, remove their column."
            )
        result.added += _new_rows(upload, workload, earlier)
    result.skipped = total - result.added


def _own(upload: Upload, workload: Workload) -> QuerySet[Block]:
    return upload.blocks.filter(workload=workload, origin=REQUESTS).order_by("pk")


def _drop_repeated_ids(own: QuerySet[Block]) -> None:
    """Within one file, the first row with an id stands."""
    ids = _sorted(ids for ids, _ in _identities(own))
    repeated = np.unique(ids[1:][ids[1:] == ids[:-1]])
    is_seen = np.zeros(len(repeated), dtype=bool)
    for block, rows in _holding(own, repeated):
        found = _is_in(rows["request_id"].to_numpy(), repeated)
        places = np.searchsorted(repeated, rows["request_id"][found])
        found[found] = is_seen[places]
        is_seen[places] = True
        if found.any():
            blocks.keep_only(block, rows[~found])


def set_aside_known(upload: Upload, workload: Workload, pending: Collection[int] = ()) -> int:
    """Sets aside, and counts, the requests that an earlier import holds under the same id at another time.

    Those that it holds at the same time stay, and are counted once when read.
    """
    own = _own(upload, workload).filter(has_ids=True)
    others = blocks.visible(pending).filter(workload=workload, origin=REQUESTS, has_ids=True, upload__lt=upload.pk)
    if not own.exists() or not others.exists():
        return 0
    ids, pairs = (_sorted(both[side] for both in _identities(own)) for side in (0, 1))
    nearest = others.order_by(Abs(F("last_s") - own[0].first_s)).values_list("pk", "rows")
    candidates = np.array(list(nearest))
    limit = max(COMPARED_ROWS, COMPARED_RATIO * len(ids))
    compared = others.filter(pk__in=candidates[candidates[:, 1].cumsum() <= limit, 0][:20_000].tolist())
    moved = _sorted(known[_is_in(known, ids) & ~_is_in(at, pairs)] for known, at in _identities(compared))
    total = 0
    for block, rows in _holding(own, moved):
        found = _is_in(rows["request_id"].to_numpy(), moved)
        blocks.write_blocks(upload, workload, REPEATS, rows[found])
        blocks.keep_only(block, rows[~found])
        total += int(found.sum())
    return total


def _new_rows(upload: Upload, workload: Workload, earlier: list[int]) -> int:
    own, pending = _own(upload, workload), [*earlier, upload.pk]
    added = 0
    for span in blocks.affected(own).get((workload.pk, REQUESTS), []):
        if not blocks.blocks_of(workload, REQUESTS, *span, earlier).exists():
            added += own.filter(first_s__gte=span[0], first_s__lt=span[1]).aggregate(rows=Sum("rows"))["rows"]
            continue
        for part in slices(blocks.pieces_near(workload, span, pending), span, blocks.SLICE_ROWS):
            after, before = (len(blocks.request_rows(workload, *part, uploads)) for uploads in (pending, earlier))
            added += after - before
    return added


def _identities(stored: QuerySet[Block]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each block, its ids, and each id mixed with its time."""
    for data in stored.values_list("data", flat=True).iterator(20):
        table = blocks.table_of(data)
        ids, time_s = table["request_id"].to_numpy(), table["time_s"].to_numpy()
        yield ids[ids != 0], (ids ^ pd.util.hash_array(time_s.round(3)))[ids != 0]


def _holding(stored: QuerySet[Block], ids: np.ndarray) -> Iterator[tuple[Block, pd.DataFrame]]:
    for pk in list(stored.values_list("pk", flat=True)) if len(ids) else ():
        block = Block.objects.get(pk=pk)
        table = blocks.table_of(block.data)
        if _is_in(table["request_id"].to_numpy(), ids).any():
            yield block, table.to_pandas()


def _sorted(parts: Iterator[np.ndarray]) -> np.ndarray:
    values = np.concatenate([np.empty(0, np.uint64), *parts])
    values.sort()
    return values


def _is_in(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.asarray(ordered[np.minimum(np.searchsorted(ordered, values), len(ordered) - 1)] == values)
