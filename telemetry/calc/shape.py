"""The shape of traffic: its peaks, its week, and the spread of its lengths."""

from dataclasses import dataclass
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from telemetry.calc.histogram import Floats, Histogram
from telemetry.calc.percentiles import Distribution, describe, share_within
from telemetry.calc.rollups import MIN_OBSERVED
from telemetry.calc.windows import HOUR_S


@dataclass(frozen=True)
class Rhythm:
    busiest_hour_per_s: float | None
    week_per_s: list[list[float | None]]  # mean arrivals for each hour of each weekday, from Monday; empty if unknown


@dataclass(frozen=True)
class LengthBand:
    above: int
    up_to: int | None
    share: float


@dataclass(frozen=True)
class Lengths:
    tokens: Distribution
    bands: list[LengthBand]


def rhythm(hours: Floats, zone: ZoneInfo) -> Rhythm:
    """From rows of start, arrivals, observed seconds and estimated seconds. The rows of one hour add up."""
    total = pd.DataFrame(hours, columns=["start_s", "arrived", "observed_s", "estimated_s"]).groupby("start_s").sum()
    seen = total[total["observed_s"] >= MIN_OBSERVED * HOUR_S]
    if seen.empty:
        return Rhythm(None, [])
    rates = seen["arrived"] / (seen["observed_s"] + seen["estimated_s"]).clip(upper=HOUR_S)
    local = pd.to_datetime(seen.index, unit="s", utc=True).tz_convert(zone)
    week = rates.groupby(local.day_of_week * 24 + local.hour).mean().reindex(range(7 * 24)).to_numpy().reshape(7, 24)
    return Rhythm(float(rates.max()), [[None if np.isnan(rate) else rate for rate in day] for day in week.tolist()])


def lengths(histogram: Histogram | None) -> Lengths:
    """The bands lie between 1, 2, 5, 10, 20 and so on, as the buckets of most runtimes do."""
    if histogram is None or not histogram.count or histogram.is_mean_only:
        return Lengths(describe(histogram), [])
    steps = [digit * 10**power for power in range(8) for digit in (1, 2, 5)]
    lowest, highest = (
        histogram.buckets[:, 0].min(),
        histogram.buckets[:, :2][np.isfinite(histogram.buckets[:, :2])].max(),
    )
    edges = [step for step in steps if lowest < step <= highest]
    within = [0, *(share_within(histogram, edge).estimate for edge in edges), 1]
    first = max((step for step in steps if step <= lowest), default=0)
    is_open = bool(np.isinf(histogram.buckets[:, 1]).any())
    last = None if is_open else next((step for step in steps if step > highest), None)
    bounds = zip([first, *edges], [*edges, last], strict=True)
    bands = [LengthBand(*edge, high - low) for edge, (low, high) in zip(bounds, pairwise(within), strict=True)]
    return Lengths(describe(histogram), bands if bands[-1].share > 1e-9 else bands[:-1])
