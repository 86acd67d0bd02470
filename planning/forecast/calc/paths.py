"""Daily peaks to come, as simulated paths. docs/forecasts.md explains the method.

The work is on logarithms, in whole weeks counted back from the last day. Rates are log units a week.
"""

from dataclasses import dataclass

import numpy as np

from telemetry.calc.histogram import Floats

PATHS = 2000
MIN_DAYS = 14
MAX_DAYS = 730
PROVISIONAL_DAYS = 91
# The high case is exceeded about one time in ten, because real demand has a heavier upper tail than the paths.
CASES = {"low": 0.1, "normal": 0.5, "high": 0.94}
PRIOR_GROWTH, PRIOR_SPREAD = 0.01, 0.015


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


def has_enough(peaks: Floats) -> bool:
    return len(peaks) >= MIN_DAYS and int((peaks > 0).sum()) >= MIN_DAYS // 2


def fit(peaks: Floats) -> Fit:
    """`peaks` has one value a day. NaN, and a day with nothing above 0, is a gap."""
    logs = _filled(np.log(np.where(peaks > 0, peaks, np.nan))[-MAX_DAYS:])
    weeks = logs[len(logs) % 7 :].reshape(-1, 7)
    weekday = np.median(weeks[-8:] - np.median(weeks[-8:], axis=1, keepdims=True), axis=0)
    weekday -= weekday.mean()
    days = (weeks - weekday).ravel()

    levels = np.median(days.reshape(-1, 7), axis=1)[-52:]
    smooth = np.median(np.lib.stride_tricks.sliding_window_view(np.pad(days, 7, mode="reflect"), 15), axis=1)
    roughness = float(np.clip(np.abs(np.diff(days[-91:])).mean() / 0.1, 0.25, 1))
    earlier, later = np.triu_indices(len(levels), 1)
    slope = float(np.median((levels[later] - levels[earlier]) / (later - earlier)))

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
    )


def draw(model: Fit, days: int) -> Floats:
    """(paths, days). Every series gets the same draws, so classes can be added path by path.

    A longer horizon only adds days: it leaves the earlier ones as they were.
    """
    weeks = -(-days // 7)
    streams = [np.random.default_rng([2026, stream]) for stream in range(5)]
    level_z, growth_z = streams[0].standard_normal((2, PATHS))
    faded = (75 * (1 - 0.5 ** (np.arange(1, weeks * 7 + 1) / 7 / 52)))[:, None]
    walk = np.repeat(streams[1].standard_normal((weeks, PATHS)).cumsum(axis=0) * model.volatility, 7, axis=0)
    drift = level_z * model.level_spread + growth_z * model.growth_spread * faded + walk
    back = (streams[2].random((weeks, PATHS)) * len(model.noise)).astype(int)
    noise = _softened(model.noise)[-1 - back].transpose(0, 2, 1).reshape(weeks * 7, PATHS)
    logs = model.level + model.growth * faded + np.tile(model.weekday, weeks)[:, None] + _softened(drift) + noise

    chance, uniform = 0.07 * 4 / (4 + model.weeks), streams[3].random(logs.shape)
    spikes = uniform < chance
    logs[spikes] -= np.log(uniform[spikes] / chance) * 0.3 * model.roughness  # exponential jumps
    paths: Floats = np.exp(logs[:days]).T
    return paths


def cases(values: Floats) -> dict[str, Floats]:
    """Each case's percentile across paths."""
    return dict(zip(CASES, np.quantile(values, list(CASES.values()), axis=0), strict=True))


def _filled(logs: Floats) -> Floats:
    """An unknown day takes its weekday's last known value, or else a neighbour's."""
    logs = logs.copy()
    known = np.flatnonzero(~np.isnan(logs))
    for at in np.flatnonzero(np.isnan(logs)):
        earlier = known[(known < at) & (known % 7 == at % 7)]
        logs[at] = logs[earlier[-1] if len(earlier) else known[np.abs(known - at).argmin()]]
    return logs


def _softened(values: Floats) -> Floats:
    """Without this, a bursty class's high case explodes."""
    return np.where(values > 0, 2 * np.log1p(np.maximum(values, 0) / 2), values)
