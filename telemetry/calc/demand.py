"""Demand rows: arrivals per interval."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from telemetry.calc.windows import DEMAND, WINDOW_S, Tally, Window

VALUES = ["value", "input_tokens", "output_tokens", "cached_tokens"]
COLUMNS = ["start_s", "length_s", *VALUES]  # of a frame of demand rows, which is in time order


def as_requests(rows: pd.DataFrame, request_tokens: float) -> pd.DataFrame:
    """From rows whose value is a number of tokens."""
    return rows.assign(value=rows["value"] / request_tokens)


def overlay(files: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The rows of several files, oldest first. A newer row replaces its interval.

    Where newer rows cover only part of an older, longer one, the rest of it stays, at its old mean rate.
    """
    rows = files[0]
    for newer in files[1:]:
        touched = overlaps(rows, newer)
        kept = [rows[~touched], *_uncovered(rows[touched], newer), newer]
        rows = pd.concat(kept).sort_values("start_s", ignore_index=True)
    return rows


def overlaps(rows: pd.DataFrame, others: pd.DataFrame) -> np.ndarray:
    first, last = _overlapping(rows, others)
    return np.asarray(last > first)


def changes(old: pd.DataFrame, new: pd.DataFrame) -> tuple[int, int]:
    """How many of the new rows are added, and how many replace others. The rest are already there."""
    same = len(new.merge(old, on=COLUMNS))
    overlapping = int(overlaps(new, old).sum())
    return len(new) - overlapping, overlapping - same


def lengths_at(rows: pd.DataFrame, start_s: np.ndarray) -> np.ndarray | None:
    """The length of the row that starts at each time, or else of the one that ends then. None if one has neither."""
    lengths_s = rows["length_s"].to_numpy()
    known = dict(zip(rows["start_s"] + lengths_s, lengths_s, strict=True))
    known.update(zip(rows["start_s"], lengths_s, strict=True))
    return np.array([known[at_s] for at_s in start_s], np.int64) if known.keys() >= set(start_s) else None


def _overlapping(rows: pd.DataFrame, others: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    first = np.searchsorted(others["start_s"] + others["length_s"], rows["start_s"], side="right")
    return first, np.searchsorted(others["start_s"], rows["start_s"] + rows["length_s"])


def _uncovered(rows: pd.DataFrame, newer: pd.DataFrame) -> list[pd.DataFrame]:
    starts, ends = newer["start_s"].to_numpy(), (newer["start_s"] + newer["length_s"]).to_numpy()
    pieces = []
    for (start_s, length_s, *values), first, last in zip(
        rows[COLUMNS].to_numpy(), *_overlapping(rows, newer), strict=True
    ):
        for gap_start, gap_end in zip(
            [start_s, *ends[first:last]], [*starts[first:last], start_s + length_s], strict=True
        ):
            if (gap_s := gap_end - gap_start) > 0:
                pieces.append([int(gap_start), int(gap_s), *(value * gap_s / length_s for value in values)])
    return [pd.DataFrame(pieces, columns=COLUMNS)] if pieces else []


def windows_of(rows: pd.DataFrame) -> Iterator[Window]:
    """One window for each row, except that rows shorter than five minutes are gathered."""
    rows = rows.assign(observed_s=rows["length_s"], sized=rows["value"].where(rows["input_tokens"].notna()))
    short = rows["length_s"] < WINDOW_S
    gathered = rows[short].groupby(rows["start_s"][short] // WINDOW_S * WINDOW_S).sum(min_count=1)
    rows = pd.concat([rows[~short], gathered.assign(start_s=gathered.index, length_s=WINDOW_S)])
    for row in rows.astype(object).where(rows.notna(), None).itertuples():
        tally = Tally(
            observed_s=min(row.observed_s, row.length_s),
            arrived=row.value,
            input_tokens=row.input_tokens,
            output_tokens=row.output_tokens,
            cached_tokens=row.cached_tokens,
            sized=row.sized,
        )
        yield Window(int(row.start_s), int(row.length_s), DEMAND, tally)
