"""Histograms that merge exactly.

Only occupied buckets are kept, each with both of its edges. Histograms with different bounds therefore merge without
loss: their buckets overlap, and whatever is certain about each stays certain about the sum.
"""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

# A stored histogram is known by its place here, so new names go at the end.
NAMES = ("ttft", "tpot", "itl", "e2e", "queue", "input_length", "output_length", "prefill", "decode", "tool")
STEPS_PER_DECADE = 40  # for request rows: buckets 6% wide
SMALLEST = 1e-6


@dataclass(frozen=True)
class Histogram:
    buckets: Floats  # rows of (low, high, count), sorted; a bucket holds low < x <= high
    total: float  # the sum of the observations; NaN if unknown

    @property
    def count(self) -> float:
        return float(self.buckets[:, 2].sum())

    @property
    def mean(self) -> float | None:
        return self.total / self.count if self.count and not np.isnan(self.total) else None

    @property
    def is_mean_only(self) -> bool:
        """True of one bucket that holds everything, as from a runtime that reports only a sum and a count."""
        return bool(len(self.buckets) and (self.buckets[:, :2] == (0, np.inf)).all())

    def scaled(self, factor: float) -> "Histogram":
        return Histogram(self.buckets * (1, 1, factor), self.total * factor)


def from_counts(bounds: ArrayLike, counts: ArrayLike, total: float) -> Histogram:
    """From rising upper bounds, the last of them infinite, and the count in each bucket (not cumulative)."""
    buckets = np.zeros((np.size(bounds), 3))
    buckets[:, 1], buckets[:, 2] = bounds, counts
    buckets[1:, 0] = buckets[:-1, 1]
    return Histogram(buckets[buckets[:, 2] > 0], float(total))


def merge(parts: Sequence[Histogram]) -> Histogram:
    if len(parts) == 1:
        return parts[0]
    rows = np.concatenate([part.buckets for part in parts])
    total = sum(part.total for part in parts)
    if not len(rows):
        return Histogram(rows, total)
    rows = rows[np.lexsort((rows[:, 0], rows[:, 1]))]
    firsts = np.flatnonzero(np.concatenate([[True], (rows[1:, :2] != rows[:-1, :2]).any(axis=1)]))
    merged = rows[firsts]
    merged[:, 2] = np.add.reduceat(rows[:, 2], firsts)
    return Histogram(merged, total)


def pack(histograms: Mapping[str, Histogram]) -> bytes:
    """Little-endian doubles, deflated: for each histogram its name's number, its rows and its sum, then its buckets."""
    parts = [
        part
        for name, histogram in histograms.items()
        for part in ([NAMES.index(name), len(histogram.buckets), histogram.total], histogram.buckets.ravel())
    ]
    return zlib.compress(np.concatenate(parts).astype("<f8").tobytes(), 1) if parts else b""


def unpack(data: bytes) -> dict[str, Histogram]:
    rows = np.frombuffer(zlib.decompress(data) if data else b"", dtype="<f8").reshape(-1, 3)
    histograms, at = {}, 0
    while at < len(rows):
        name, size, total = rows[at].tolist()
        histograms[NAMES[int(name)]] = Histogram(rows[at + 1 : at + 1 + int(size)], total)
        at += 1 + int(size)
    return histograms
