"""Which windows missed their targets, and the stretches of them that are more than chance."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri, rel_entr

from planning.diagnosis.calc.history import Flags, History, Places, ratio
from telemetry.calc.histogram import Floats, Histogram
from telemetry.calc.targets import LatencyTarget, Targets
from telemetry.calc.windows import Tally

PAUSE_S = 600  # targets that hold for no longer than this do not end an episode
UNSEEN_S = 1800  # nor does a gap in the data of this length
SHORTEST_S = 600  # a shorter stretch counts only if it is SEVERE
SEVERE = 0.25  # of its requests late
ODDS = math.log(1e5)  # how much likelier a stretch must be under a missed target than under one that is just met
MEAN_ALLOWS = 0.5


@dataclass(frozen=True)
class Check:
    """One target, window by window."""

    target: str
    metric: str  # as an action names it
    goal: float
    allowed: float  # the share that may be late
    late: Floats  # NaN where it cannot be told
    count: Floats

    @property
    def missed(self) -> Flags:
        return self.late > self.allowed * self.count * (1 + 1e-9)


@dataclass(frozen=True)
class Misses:
    checks: list[Check]
    judged: Flags
    missed: Flags  # in an episode
    healthy: Flags  # judged, in target, and outside every episode
    late: Floats  # requests
    stretches: list[Places]  # the missed windows of each episode

    def checks_missed(self, places: Places) -> list[Check]:
        """Worst first."""
        late = [(float(check.late[places][check.missed[places]].sum()), check) for check in self.checks]
        return [check for amount, check in sorted(late, key=lambda pair: -pair[0]) if amount]


def misses_of(history: History, tallies: Sequence[Tally], targets: Sequence[tuple[Targets, Flags]]) -> Misses:
    """`targets` holds each set of targets, and the windows to which it applies."""
    checks = [check for each, applies in targets for check in _checks(history, tallies, each, applies)]
    nothing = np.zeros(len(history), dtype=bool)
    judged = np.any([nothing, *(np.isfinite(check.late) & (check.count > 0) for check in checks)], axis=0)
    stalled = ~judged & (history["waiting"] >= 1) & (history["completed"] == 0) & judged.any()
    over = np.any([stalled, *(check.missed for check in checks)], axis=0)
    judged |= stalled
    runs = (_trimmed(run, checks, stalled) for run in _runs(history, over, judged))
    stretches = [run for run in runs if len(run) and _is_real(history, run, checks, stalled)]
    missed, inside = nothing.copy(), nothing.copy()
    for places in stretches:
        missed[places] = inside[places[0] : places[-1] + 1] = True
    shares = np.max([nothing, *(np.nan_to_num(ratio(check.late, check.count)) for check in checks)], axis=0)
    requests = np.nan_to_num(history["request_rate"] * history["seen_s"])
    return Misses(checks, judged, missed, judged & ~inside, shares * requests, stretches)


def _checks(history: History, tallies: Sequence[Tally], targets: Targets, applies: Flags) -> list[Check]:
    checks = []
    for target in targets.latency:
        late, count = _late(history, tallies, target)
        statistic = target.statistic if target.statistic in ("mean", "p50", "p95", "p99") else ""
        metric, goal = (f"{target.metric}_{statistic}", target.limit_s) if statistic else ("in_target_share", 0.0)
        allowed = MEAN_ALLOWS if target.quantile is None else 1 - target.quantile
        checks.append(Check(str(target), metric, goal or 1 - allowed, allowed, np.where(applies, late, np.nan), count))
    if (limit := targets.max_error_share) is not None:
        lost = [
            None if t.failed is None and t.rejected is None else (t.failed or 0) + (t.rejected or 0) for t in tallies
        ]
        late = np.where(applies, np.array(lost, dtype=float), np.nan)
        count = late + np.nan_to_num(history["completed"])
        checks.append(Check(f"errors <= {limit * 100:g}%", "error_share", limit, limit, late, count))
    return checks


def _late(history: History, tallies: Sequence[Tally], target: LatencyTarget) -> tuple[Floats, Floats]:
    """The observations over the limit, and all of them.

    Where there is only a mean, or only the gap between tokens for a target on time per token, a mean over the limit
    makes the whole window late.
    """
    late, count = _over_limit([tally.histograms.get(target.metric) for tally in tallies], history, target)
    mean_s = history["pace" if target.metric == "tpot" else target.metric]
    by_mean = np.isfinite(mean_s) & (np.isnan(late) | (target.quantile is None))
    count = np.where(count > 0, count, np.nan_to_num(history["completed"]))
    return np.where(by_mean, count * (mean_s > target.limit_s), late), count


def _over_limit(found: list[Histogram | None], history: History, target: LatencyTarget) -> tuple[Floats, Floats]:
    """For all windows at once. Inside a bucket the share follows a log-normal through the bucket's edges."""
    size, limit_s = len(found), target.limit_s
    buckets = [histogram.buckets if histogram else np.empty((0, 3)) for histogram in found]
    window = np.repeat(np.arange(size), [len(each) for each in buckets]).astype(np.intp)
    lows, highs, counts = np.concatenate([np.empty((0, 3)), *buckets]).T
    is_under = highs <= limit_s * (1 + 1e-9)
    is_across = ~is_under & (lows < limit_s * (1 - 1e-9))
    count, under, across = (
        np.bincount(window, counts * part, size).astype(float) for part in (True, is_under, is_across)
    )
    low_s, high_s = np.full(size, limit_s / 2), np.full(size, limit_s * 2)
    low_s[window[is_across]], high_s[window[is_across]] = lows[is_across], highs[is_across]
    is_mean_only = (low_s == 0) & np.isinf(high_s)
    low_s, high_s = np.where(low_s > 0, low_s, limit_s / 30), np.where(np.isinf(high_s), limit_s * 10, high_s)

    floor, ceiling = ratio(under, count), ratio(under + across, count)
    # A bucket that holds the median says little by its edges alone, so the mean stands in for the median.
    mean_s = history[target.metric]
    is_split = (floor < 0.5) & (ceiling > 0.5) & (low_s < mean_s) & (mean_s < high_s)
    is_above, is_below = is_split & (mean_s <= limit_s), is_split & (mean_s > limit_s)
    low_s, high_s = np.where(is_above, mean_s, low_s), np.where(is_below, mean_s, high_s)
    margin = ratio(np.full(size, 0.25), np.maximum(count, 1))
    z_low, z_high = (
        ndtri(np.clip(edge, margin, 1 - margin))
        for edge in (np.where(is_above, 0.5, floor), np.where(is_below, 0.5, ceiling))
    )
    within = ndtr(z_low + (z_high - z_low) * np.log(limit_s / low_s) / np.log(high_s / low_s))
    return np.where(is_mean_only, np.nan, count * (1 - np.clip(within, floor, ceiling))), count


def _runs(history: History, over: Flags, judged: Flags) -> list[Places]:
    places = np.flatnonzero(over)
    if not len(places):
        return []
    held_s = np.diff(np.cumsum(history.length_s * (judged & ~over))[places])
    apart_s = history.start_s[places[1:]] - history.end_s[places[:-1]]
    return np.split(places, np.flatnonzero((held_s > PAUSE_S) | (apart_s > UNSEEN_S)) + 1)


def _trimmed(places: Places, checks: list[Check], stalled: Flags) -> Places:
    """Without windows at either end that are over by no more than chance, if any window is clearly over."""
    odds = np.max(
        [stalled[places] * ODDS, *(_odds(c.late[places], c.count[places], c.allowed) for c in checks)], axis=0
    )
    clear = np.flatnonzero(odds >= ODDS / 4)
    return places[clear[0] : clear[-1] + 1] if len(clear) else places


def _is_real(history: History, places: Places, checks: list[Check], stalled: Flags) -> bool:
    """Over the whole stretch, with the windows in it that held."""
    is_long, whole = history.length_s[places].sum() >= SHORTEST_S, slice(places[0], places[-1] + 1)
    for check in checks:
        late, count = np.nansum(check.late[whole]), np.nansum(check.count[whole] + check.late[whole] * 0)
        if _odds(np.array(late), np.array(count), check.allowed) >= ODDS and (is_long or late >= SEVERE * count):
            return True
    return bool(is_long and stalled[places].any())


def _odds(late: Floats, count: Floats, allowed: float) -> Floats:
    """The binomial log likelihood ratio of the share that was late against the allowed one. 0 if it is not above."""
    share, allowed = np.clip(ratio(late, count), 0, 1), max(allowed, 1e-6)
    return np.where(share > allowed, count * (rel_entr(share, allowed) + rel_entr(1 - share, 1 - allowed)), 0)
