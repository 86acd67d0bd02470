"""Percentiles and shares, with the range in which each is certain to lie.

Inside a bucket the estimate follows the probit spline: a monotone cubic through the points (log bound, inverse normal
of the cumulative share). It is exact for a log-normal, which latencies roughly are.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from telemetry.calc.histogram import Floats, Histogram

QUANTILES = {"p50": 0.5, "p95": 0.95, "p99": 0.99}
Bounds = tuple[float | None, float | None]  # None above: beyond the top bound


@dataclass(frozen=True)
class Distribution:
    count: int | None = None
    mean: float | None = None
    p50: float | None = None
    p95: float | None = None
    p99: float | None = None
    bounds: dict[str, Bounds | None] = field(default_factory=lambda: dict.fromkeys(QUANTILES))


@dataclass(frozen=True)
class Share:
    low: float
    estimate: float
    high: float


def describe(histogram: Histogram | None) -> Distribution:
    if histogram is None or not histogram.count:
        return Distribution(count=None if histogram is None else 0)
    p50, p95, p99 = (quantile(histogram, q) for q in QUANTILES.values())
    bounds = {name: quantile_bounds(histogram, q) for name, q in QUANTILES.items()}
    return Distribution(round(histogram.count), histogram.mean, p50, p95, p99, {**bounds})


def describe_values(values: Floats) -> Distribution:
    """Exact, by nearest rank."""
    known = np.sort(values[~np.isnan(values)])
    if not len(known):
        return Distribution()
    exact = {name: nearest_rank(known, q) for name, q in QUANTILES.items()}
    p50, p95, p99 = (exact[name] if is_enough(len(known), q) else None for name, q in QUANTILES.items())
    return Distribution(len(known), float(known.mean()), p50, p95, p99, {name: (x, x) for name, x in exact.items()})


def nearest_rank(ordered: Floats, q: float) -> float:
    return float(ordered[max(0, math.ceil(q * len(ordered) - 1e-9) - 1)])


def is_enough(count: float, q: float) -> bool:
    """A p99 of fewer than 100 requests is only their maximum."""
    return count * (1 - q) >= 1 - 1e-6


def quantile_bounds(histogram: Histogram, q: float) -> tuple[float, float | None]:
    """The enclosing bucket: the quantile if every observation sat at its bucket's lower edge, and at its upper."""
    edges = []
    for side in (0, 1):
        ordered = histogram.buckets[np.argsort(histogram.buckets[:, side], kind="stable")]
        cumulative = ordered[:, 2].cumsum()
        edges.append(float(ordered[np.searchsorted(cumulative, q * cumulative[-1] * (1 - 1e-12)), side]))
    return edges[0], None if math.isinf(edges[1]) else edges[1]


def quantile(histogram: Histogram, q: float) -> float | None:
    """None in the first or the +Inf bucket, where any figure would be invented, and with too few requests."""
    if not is_enough(histogram.count, q):
        return None
    low, high = quantile_bounds(histogram, q)
    if low <= 0 or high is None:
        return None
    grid = np.geomspace(low, high, 65)
    return float(np.interp(q, _cumulative(histogram, grid), grid))


def share_within(histogram: Histogram, limit: float) -> Share:
    """The share at or under `limit`. It is exact when the limit is a bucket bound."""
    lows, highs, counts = histogram.buckets.T
    low = float(counts[highs <= limit * (1 + 1e-9)].sum() / counts.sum())
    high = float(counts[(lows < limit * (1 - 1e-9))].sum() / counts.sum())
    if high <= low:
        return Share(low, low, low)
    return Share(low, min(high, max(low, float(_cumulative(histogram, np.array([limit]))[0]))), high)


def _cumulative(histogram: Histogram, at: Floats) -> Floats:
    """The estimated share at or under each of `at`."""
    from scipy.special import ndtr, ndtri

    lows, highs = _closed_edges(histogram)
    counts = histogram.buckets[:, 2]
    edges = np.log(np.unique([lows, highs]))
    inside = (edges[:, None] - np.log(lows)) / np.maximum(np.log(highs / lows), 1e-12)
    shares = np.clip(inside, 0, 1) @ counts / counts.sum()
    if len(edges) < 2:
        return np.ones_like(at)

    margin = min(0.25 / counts.sum(), 0.25)
    clipped = np.clip(shares, margin, 1 - margin)
    x = np.clip(np.log(at), edges[0], edges[-1])
    bucket = np.clip(np.searchsorted(edges, x) - 1, 0, len(edges) - 2)
    rise = clipped[bucket + 1] - clipped[bucket]
    part = (ndtr(_pchip(edges, ndtri(clipped), x, bucket)) - clipped[bucket]) / np.maximum(rise, 1e-300)
    result: Floats = shares[bucket] + np.clip(part, 0, 1) * (shares[bucket + 1] - shares[bucket])
    return result


def _closed_edges(histogram: Histogram) -> tuple[Floats, Floats]:
    """Finite, positive edges. The first bucket is given a floor from the mean, and the +Inf bucket a ceiling.

    A lone bucket has no neighbours to show where in it the values lie, so it is narrowed around their mean.
    """
    (lows, highs, _), mean = histogram.buckets.T, histogram.mean or 0
    if len(lows) == 1 and 0 < lows[0] < mean <= highs[0] < np.inf:
        reach = max(1.001, min(mean / lows[0], highs[0] / mean))
        return np.maximum(lows, mean / reach), np.minimum(highs, mean * reach)
    highs = np.where(np.isinf(highs), np.maximum(lows, max(mean, 1e-9)) * 10, np.maximum(highs, 1e-9))
    floors = highs / 100 if histogram.mean is None else np.minimum(highs, max(histogram.mean, 1e-9)) / 30
    return np.where(lows > 0, lows, floors), highs


def _pchip(x: Floats, y: Floats, at: Floats, piece: np.ndarray) -> Floats:
    """Fritsch and Butland's monotone cubic for rising y. SciPy's own takes a second to import."""
    widths, slopes = np.diff(x), np.diff(y) / np.diff(x)
    tangents = np.full(len(x), slopes[0])
    if len(x) > 2:
        w1, w2 = 2 * widths[1:] + widths[:-1], widths[1:] + 2 * widths[:-1]
        safe = np.maximum(slopes, 1e-100)
        tangents[1:-1] = (w1 + w2) / (w1 / safe[:-1] + w2 / safe[1:])
        for end, inner in ((0, 1), (-1, -2)):
            slope = slopes[end] + widths[end] * (slopes[end] - slopes[inner]) / (widths[end] + widths[inner])
            tangents[end] = min(max(slope, 0), 3 * slopes[end])
    t = (at - x[piece]) / widths[piece]
    bend = (1 - t) * (tangents[piece] - slopes[piece]) - t * (tangents[piece + 1] - slopes[piece])
    result: Floats = y[piece] + widths[piece] * t * (slopes[piece] + (1 - t) * bend)
    return result
