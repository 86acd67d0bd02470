"""Daily peaks to come, as simulated paths. docs/forecasts.md explains the method.

The work is on logarithms, in whole weeks counted back from the last day. Rates are log units a week.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from telemetry.calc.histogram import Floats

METHOD = 1  # raised whenever the same history would give other paths
PATHS = 2000
MIN_DAYS = 14
MAX_DAYS = 730
PROVISIONAL_DAYS = 91
MONTH_DAYS = 365.25 / 12
# The high case is exceeded about one time in ten, because real demand has a heavier upper tail than the paths.
CASES = {"low": 0.1, "normal": 0.5, "high": 0.95}
PRIOR_GROWTH, PRIOR_SPREAD = 0.01, 0.015
STEEPEST = 0.5  # a slope beyond this is a jump or an accident, and not a trend
SPIKE_CHANCE = 0.07
LONGEST_GAP_DAYS = 56
SD_PER_MEAN_SIZE = 1.25  # of a normal distribution


@dataclass(frozen=True)
class Fit:
    level: float
    level_spread: float
    passing: float  # the part of the level that is a swing, and fades
    growth: float
    growth_spread: float
    volatility: float
    memory: float  # how much of the random walk outlasts a week
    roughness: float
    weekday: Floats  # from the weekday after the last day
    noise: Floats  # past weeks, one a row
    weeks: int
    gap_days: int  # unknown days at the end of the history, which the paths cross first


@dataclass(frozen=True)
class _Draws:
    level: Floats
    growth: Floats
    steps: Floats  # (weeks, paths)
    picks: Floats  # (weeks, paths)
    spikes: Floats  # (days, paths)


def fit(peaks: Floats) -> Fit:
    """`peaks` has one value a day. NaN, and a day with nothing above 0, is a gap."""
    first, end = _usable(peaks)
    logs = filled_logs(peaks[first:end])[-MAX_DAYS:]
    weeks = logs[len(logs) % 7 :].reshape(-1, 7)
    weekday = np.median(weeks[-8:] - np.median(weeks[-8:], axis=1, keepdims=True), axis=0)
    weekday -= weekday.mean()
    days = (weeks - weekday).ravel()

    levels = np.median(days.reshape(-1, 7), axis=1)[-52:]
    roughness = float(np.clip(np.abs(np.diff(days[-91:])).mean() / 0.1, 0.25, 1))
    slope = median_slope(np.arange(len(levels)), levels)
    volatility = _volatility(levels, slope, roughness)
    evidence = (len(levels) - 1) * PRIOR_SPREAD**2
    trust = evidence / (evidence + volatility**2)
    steadiness = _steadiness(levels, slope)
    growth = (trust * min(slope, STEEPEST) + (1 - trust) * PRIOR_GROWTH) * (1 - 0.6 * steadiness)

    recent = days[-91:] + growth * np.arange(len(days[-91:]))[::-1] / 7
    three, seven, month, quarter = (float(np.median(recent[-count:])) for count in (3, 7, 28, 91))
    level = 0.4 * three + 0.4 * seven + 0.2 * month
    # Only an ordinary swing is expected to pass. The rest of a larger one is a new level.
    swing = float(np.clip(level - quarter, -2 * volatility, 2 * volatility))
    return Fit(
        level=level,
        level_spread=float(np.hypot(1.2 * volatility, 0.7 * min(1, abs(seven - month)))),
        passing=swing * (steadiness + (0.3 if swing < 0 else 0)),
        growth=growth,
        growth_spread=float(np.hypot(PRIOR_SPREAD * np.sqrt(1 - trust), growth)),
        volatility=volatility,
        memory=1 - 0.1 * steadiness,
        roughness=roughness,
        weekday=weekday,
        noise=_noise(days),
        weeks=len(weeks),
        gap_days=len(peaks) - end,
    )


def draw(model: Fit, days: int, trending: np.ndarray | None = None) -> Floats:
    """(paths, days), from the day after the history. On a day that is not `trending`, the level stands still.

    Every series gets the same draws, so classes can be added path by path. A longer horizon only adds days.
    """
    weeks = -(-(model.gap_days + days) // 7)
    wanted = slice(model.gap_days, model.gap_days + days)
    moves = np.ones(weeks * 7)
    moves[wanted] = True if trending is None else trending
    draws, ahead = _draws(-(-weeks // 13) * 13), np.arange(weeks * 7 + 1)

    faded = np.cumsum(np.diff(faded_weeks(ahead)) * moves)
    drift = np.repeat(draws.level * model.level_spread + _walk(model, draws.steps, moves[::7]), 7, axis=0)
    drift += draws.growth * model.growth_spread * faded[:, None]
    # Demand falls less far than it rises, so falls are scaled down over the first quarter.
    logs = _softened(drift, falls=1 - 0.4 * np.minimum(np.cumsum(moves) / 91, 1)[:, None])
    logs += (model.level + model.growth * faded - model.passing * (1 - 0.5 ** (ahead[1:] / 21)))[:, None]
    past_weeks = _softened(model.noise)[::-1]
    # A few weeks show the size of the noise poorly. The median path gets less, or one spike would recur every month.
    noise_scale = 1 + np.clip(0.5 * draws.level - 0.5, -1, 0.5) / len(past_weeks)
    picked = (draws.picks[:weeks] * len(past_weeks)).astype(int)
    for weekday in range(7):
        logs[weekday::7] += model.weekday[weekday] + past_weeks[:, weekday][picked] * noise_scale

    chance, uniform = SPIKE_CHANCE * 4 / (4 + model.weeks), draws.spikes[: weeks * 7]
    spiking = uniform < chance
    logs[spiking] -= np.log(uniform[spiking] / chance) * 0.3 * model.roughness  # exponential jumps
    paths: Floats = np.exp(logs[wanted]).T
    return paths


def path_ranks() -> np.ndarray:
    """How high each path tends to run, whatever the series: by its level, its growth and half a year of its walk."""
    draws = _draws(26)
    tendency = draws.level + 2 * draws.growth + 2 * draws.steps.sum(axis=0) / np.sqrt(26)
    ranks: np.ndarray = tendency.argsort().argsort()
    return ranks


def cases(values: Floats) -> dict[str, Floats]:
    """Each case's percentile across paths."""
    ordered = np.sort(values, axis=0)
    return {case: ordered[round(quantile * (len(values) - 1))].copy() for case, quantile in CASES.items()}


def period_peaks(paths: Floats, first_days: list[int]) -> Floats:
    """Each path's peak in the periods that start on those days."""
    peaks: Floats = np.maximum.reduceat(paths, first_days, axis=1)
    return peaks


def faded_weeks(days: np.ndarray) -> Floats:
    """How many weeks' worth of growth have accrued, when growth halves each year."""
    weeks: Floats = 75 * (1 - 0.5 ** (days / 7 / 52))
    return weeks


def per_month(log_per_week: float) -> float:
    return float(np.expm1(log_per_week * MONTH_DAYS / 7))


def median_slope(x: np.ndarray, y: Floats) -> float:
    """The Theil-Sen slope."""
    earlier, later = np.triu_indices(len(x), 1)
    return float(np.median((y[later] - y[earlier]) / (x[later] - x[earlier])))


@lru_cache(maxsize=2)
def _draws(weeks: int) -> _Draws:
    streams = [np.random.default_rng([2026, stream]) for stream in range(4)]
    level, growth = streams[0].standard_normal((2, PATHS))
    steps, picks = streams[1].standard_normal((weeks, PATHS)), streams[2].random((weeks, PATHS))
    return _Draws(level, growth, steps, picks, streams[3].random((weeks * 7, PATHS)))


def filled_logs(peaks: Floats) -> Floats:
    """An unknown day takes its weekday's last known value, or else a neighbour's."""
    logs = np.log(np.where(peaks > 0, peaks, np.nan))
    known = np.flatnonzero(~np.isnan(logs))
    for at in np.flatnonzero(np.isnan(logs)):
        earlier = known[(known < at) & (known % 7 == at % 7)]
        logs[at] = logs[earlier[-1] if len(earlier) else known[np.abs(known - at).argmin()]]
    return logs


def _usable(peaks: Floats) -> tuple[int, int]:
    """From the first busy day, or the first after a long gap, to the last. It is never under two weeks."""
    busy = np.flatnonzero(peaks > 0)
    end = max(MIN_DAYS, int(busy[-1]) + 1)
    restarts = [busy[0], *busy[1:][np.diff(busy) > LONGEST_GAP_DAYS]]
    first = max((day for day in restarts if (busy >= day).sum() >= MIN_DAYS), default=busy[0])
    return min(int(first), end - MIN_DAYS), end


def _weekly_change(levels: Floats, slope: float, lag: int) -> float:
    """The spread of one week's change, as changes over `lag` weeks show it. Two weeks cannot show a slope too."""
    changes = levels[lag:] - levels[:-lag] - (lag * slope if len(levels) > 2 else 0)
    return float(SD_PER_MEAN_SIZE * np.abs(changes).mean() / np.sqrt(lag))


def _volatility(levels: Floats, slope: float, roughness: float) -> float:
    seen = _weekly_change(levels, slope, int(np.clip(len(levels) // 3, 1, 4)))
    return min(0.3, float(np.sqrt(np.average([seen**2, (0.12 * roughness) ** 2], weights=[len(levels) - 1, 4]))))


def _steadiness(levels: Floats, slope: float) -> float:
    """0 if changes add up over months, as with a trend or a random walk, and towards 1 if they cancel out."""
    lag = min(26, len(levels) // 2)
    ratio = _weekly_change(levels, 0, lag) / (_weekly_change(levels, slope, 1) + 1e-9)
    return max(0, 1 - ratio**2) * (1 - 1 / lag)


def _noise(days: Floats) -> Floats:
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(days[-98:], 7, mode="reflect"), 15), axis=1)
    weeks: Floats = (days[-91:] - smooth[-91:]).reshape(-1, 7)
    return weeks


def _walk(model: Fit, steps: Floats, moves: Floats) -> Floats:
    walk, position = np.empty((len(moves), PATHS)), np.zeros(PATHS)
    for week, is_moving in enumerate(moves):
        position = walk[week] = position * model.memory + steps[week] * model.volatility if is_moving else position
    return walk


def _softened(values: Floats, falls: Floats | float = 1) -> Floats:
    """Without this, a bursty class's high case explodes."""
    softened: Floats = 2 * np.log1p(np.maximum(values, 0) / 2)
    softened += np.minimum(values, 0) * falls
    return softened
