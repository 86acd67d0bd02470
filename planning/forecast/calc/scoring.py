"""How good a forecast was: its pinball loss, beside that of repeating the past."""

import numpy as np

from telemetry.calc.histogram import Floats

QUANTILES = np.array([0.1, 0.5, 0.9])  # what the low, normal and high cases are scored as
PERIOD_DAYS = 28


def pinball(forecast: Floats, actual: Floats) -> Floats:
    """`forecast` is (3, n), and the loss of each of the n is the mean over the three cases."""
    error = actual - np.maximum(forecast, 0)
    loss: Floats = np.maximum(QUANTILES[:, None] * error, (QUANTILES[:, None] - 1) * error).mean(axis=0)
    return loss


def naive_days(history: Floats, days: int) -> Floats:
    """(3, days). Seasonal naive repeats last week, with bands from the history's own errors that many weeks ahead."""
    weeks_ahead = np.arange(days) // 7 + 1
    return _banded(history, history, np.resize(history[-7:], days), weeks_ahead)


def naive_periods(history: Floats, periods: int) -> Floats:
    """(3, periods). The peak of each coming 28 days is that of the last 28."""
    padded = np.pad(history, (PERIOD_DAYS - 1, 0), mode="edge")
    peaks = np.lib.stride_tricks.sliding_window_view(padded, PERIOD_DAYS).max(axis=1)
    return _banded(history, peaks, np.full(periods, peaks[-1]), (np.arange(periods) + 1) * 4)


def _banded(history: Floats, series: Floats, centre: Floats, weeks_ahead: np.ndarray) -> Floats:
    """Errors are relative to the 28-day mean. Beyond half the history they widen with the root of the horizon."""
    counts = np.minimum(np.arange(1, len(history) + 1), PERIOD_DAYS)
    means = np.convolve(history, np.ones(PERIOD_DAYS))[: len(history)] / counts
    furthest = max(1, len(history) // 14)
    bands = {}
    for weeks in np.unique(np.minimum(weeks_ahead, furthest)):
        errors = (series[7 * weeks :] - series[: -7 * weeks]) / means[7 * weeks :]
        bands[weeks] = np.quantile(errors, QUANTILES) - np.median(errors)
    widths = np.array([bands[min(weeks, furthest)] * np.sqrt(max(1, weeks / furthest)) for weeks in weeks_ahead])
    banded: Floats = centre + widths.T * means[-1]
    return banded
