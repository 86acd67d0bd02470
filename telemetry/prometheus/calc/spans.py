"""Sets of time, as sorted lists of (start, end) that do not touch."""

from collections.abc import Iterable, Sequence

import numpy as np

from telemetry.calc.windows import WINDOW_S
from telemetry.prometheus.calc.samples import Flags

Spans = list[tuple[int, int]]
AnySpans = Iterable[Sequence[int]]


def union(*sets: AnySpans) -> Spans:
    merged: Spans = []
    for start, end in sorted((start, end) for spans in sets for start, end in spans if start < end):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def without(spans: AnySpans, removed: AnySpans) -> Spans:
    left = union(spans)
    for first, last in removed:
        left = union(part for start, end in left for part in ((start, min(end, first)), (max(start, last), end)))
    return left


def within(spans: AnySpans, start: int, end: int) -> Spans:
    return union((max(first, start), min(last, end)) for first, last in spans)


def length_s(spans: AnySpans) -> int:
    return sum(end - start for start, end in union(spans))


def of_windows(flags: Flags, start_s: int) -> Spans:
    edges_s = (start_s + WINDOW_S * np.flatnonzero(np.diff(flags, prepend=False, append=False))).tolist()
    return list(zip(edges_s[::2], edges_s[1::2], strict=True))
