"""The window-edges method: exact increases from each series' last value in each window.

PromQL's increase() extrapolates, and misses a restart whose counter overtakes its old value.
"""

from dataclasses import dataclass

import numpy as np

from telemetry.calc.histogram import Floats
from telemetry.calc.windows import WINDOW_S


@dataclass(frozen=True)
class Samples:
    labels: dict[str, str]
    times_s: Floats
    values: Floats

    @property
    def process(self) -> tuple[tuple[str, str], ...]:
        return tuple((name, self.labels[name]) for name in ("job", "instance", "pod") if name in self.labels)


@dataclass(frozen=True)
class Life:
    """What one process's witness series shows."""

    scrapes_s: Floats
    restarts_s: Floats  # the first scrape after each restart
    is_new: bool  # it started within the time that was read, so its first values count in full


def life_of(counter: Samples, start_time: Samples | None, read_from_s: int) -> Life:
    restarts_s = counter.times_s[1:][np.diff(counter.values) < 0]
    if start_time is None:
        return Life(counter.times_s, restarts_s, False)
    restarts_s = np.union1d(restarts_s, start_time.times_s[1:][np.abs(np.diff(start_time.values)) > 1])
    return Life(np.union1d(counter.times_s, start_time.times_s), restarts_s, bool(start_time.values[0] >= read_from_s))


def window_of(times_s: Floats, start_s: int) -> np.ndarray:
    """Windows hold (start, end]."""
    return np.asarray(np.ceil((times_s - start_s) / WINDOW_S) - 1, dtype=int)


def increases(series: Samples, life: Life, start_s: int, windows: int) -> Floats:
    """How much a counter rose in each window. A rise across a gap is spread over the gap."""
    values, at = series.values, window_of(series.times_s, start_s)
    is_reset = (np.diff(np.searchsorted(life.restarts_s, series.times_s, side="right")) > 0) | (np.diff(values) < 0)
    born_later = series.times_s[0] > life.scrapes_s[0] and (
        at[0] > window_of(life.scrapes_s[:1], start_s)[0] or len(life.restarts_s)
    )
    rises = np.concatenate(
        [[values[0] if life.is_new or born_later else 0], np.where(is_reset, values[1:], np.diff(values))]
    )
    first = np.concatenate([at[:1], np.where(is_reset, at[1:], np.minimum(at[:-1] + 1, at[1:]))])
    result = np.zeros(windows)
    whole = (first == at) & (at >= 0)
    np.add.at(result, at[whole], rises[whole])
    for begin, end, rise in zip(first[first < at], at[first < at], rises[first < at], strict=True):
        result[max(begin, 0) : max(end + 1, 0)] += rise / (end - begin + 1)
    return result
