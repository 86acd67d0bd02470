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
CASES = {"low": 0.1, "normal": 0.5, "high": 0.94}
PRIOR_GROWTH, PRIOR_SPREAD = 0.01, 0.015
SPIKE_CHANCE = 0.07


@dataclass(frozen=True)
class Fit:
    level: float
    level_spread: float
    growth: float
    growth_spread: float
    volatility: float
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
    known_days = max(MIN_DAYS, int(np.flatnonzero(peaks > 0)[-1]) + 1)
    logs = filled_logs(peaks[:known_days])[-MAX_DAYS:]
    weeks = logs[len(logs) % 7 :].reshape(-1, 7)
    weekday = np.median(weeks[-8:] - np.median(weeks[-8:], axis=1, keepdims=True), axis=0)
    weekday -= weekday.mean()
    days = (weeks - weekday).ravel()

    levels = np.median(days.reshape(-1, 7), axis=1)[-52:]
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(days, 7, mode="reflect"), 15), axis=1)
    roughness = float(np.clip(np.abs(np.diff(days[-91:])).mean() / 0.1, 0.25, 1))
    slope = median_slope(np.arange(len(levels)), levels)

    m, lag = len(levels) - 1, int(np.clip(len(levels) // 3, 1, 4))
    changes = levels[lag:] - levels[:-lag] - (lag * slope if m > 1 else 0)
    seen = 1.25 * np.abs(changes).mean() / np.sqrt(lag)
    volatility = min(0.3, float(np.sqrt((m * seen**2 + 4 * (0.12 * roughness) ** 2) / (m + 4))))
    trust = m * PRIOR_SPREAD**2 / (m * PRIOR_SPREAD**2 + volatility**2)
    growth = trust * slope + (1 - trust) * PRIOR_GROWTH

    recent = days[-28:] + growth * np.arange(len(days[-28:]))[::-1] / 7
    three, seven, month = (float(np.median(recent[-count:])) for count in (3, 7, 28))
    return Fit(
        level=0.4 * three + 0.4 * seven + 0.2 * month,
        level_spread=float(np.hypot(volatility, min(1, abs(seven - month)))),
        growth=growth,
        growth_spread=float(np.hypot(PRIOR_SPREAD * np.sqrt(1 - trust), growth)),
        volatility=volatility,
        roughness=roughness,
        weekday=weekday,
        noise=(days - smooth)[-91:].reshape(-1, 7),
        weeks=len(weeks),
        gap_days=len(peaks) - known_days,
    )


def draw(model: Fit, days: int, trending: np.ndarray | None = None) -> Floats:
    """(paths, days), from the day after the history. On a day that is not `trending`, the level stands still.

    Every series gets the same draws, so classes can be added path by path. A longer horizon only adds days.
    """
    weeks = -(-(model.gap_days + days) // 7)
    wanted = slice(model.gap_days, model.gap_days + days)
    moves = np.ones(weeks * 7)
    moves[wanted] = True if trending is None else trending
    draws = _draws(-(-weeks // 13) * 13)

    faded = np.cumsum(np.diff(faded_weeks(np.arange(weeks * 7 + 1))) * moves)[:, None]
    walk = np.cumsum(draws.steps[:weeks] * moves[::7, None], axis=0) * model.volatility
    drift = np.repeat(draws.level * model.level_spread + walk, 7, axis=0) + draws.growth * model.growth_spread * faded
    logs = _softened(drift)
    logs += model.level + model.growth * faded
    past_weeks = _softened(model.noise)[::-1] + model.weekday
    picked = (draws.picks[:weeks] * len(past_weeks)).astype(int)
    for weekday in range(7):
        logs[weekday::7] += past_weeks[:, weekday][picked]

    chance, uniform = SPIKE_CHANCE * 4 / (4 + model.weeks), draws.spikes[: weeks * 7]
    spiking = uniform < chance
    logs[spiking] -= np.log(uniform[spiking] / chance) * 0.3 * model.roughness  # exponential jumps
    paths: Floats = np.exp(logs[wanted]).T
    return paths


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


def _softened(values: Floats) -> Floats:
    """Without this, a bursty class's high case explodes."""
    softened: Floats = np.minimum(values, 2 * np.log1p(np.maximum(values, 0) / 2))
    return softened
