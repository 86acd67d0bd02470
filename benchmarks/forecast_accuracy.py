"""Scores the forecaster on a folder of demand tables, beside seasonal naive.

    ./run python -m benchmarks.forecast_accuracy ../shared/data/demand

docs/forecasts.md describes the protocol.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from planning.forecast.calc import paths
from planning.forecast.calc.history import daily_peaks
from planning.forecast.calc.scoring import PERIOD_DAYS, naive_days, naive_periods, pinball
from telemetry.calc.histogram import Floats
from telemetry.readers import bundles
from telemetry.readers.records import DemandTable, ReadOptions

PERIODS = 13
TASKS = ("Days 1-28", "Days 1-90", "Periods 1-3", "Periods 4-13")
Forecaster = Callable[[Floats, int], tuple[Floats, Floats]]  # history and days, to (3, days) and (3, periods)


@dataclass(frozen=True)
class Score:
    series: str
    origin: int
    task: str
    loss: float
    naive_loss: float
    above_high: float
    below_low: float


def read_series(folder: Path) -> dict[str, Floats]:
    options, found = ReadOptions(), {}
    for document, parsed in bundles.read_all(sorted(folder.glob("*.csv")), options, []):
        assert isinstance(parsed, DemandTable)
        peaks = daily_peaks(parsed.series[""], options.zone, most_days=10_000).peaks
        found[Path(document.name).stem] = np.where(peaks > 0, peaks, np.nan)
    return found


def origins(days: int) -> list[int]:
    if days < 150:
        return [origin for origin in (14, 28, 42, 56) if origin + 28 <= days]
    return [14, 28, 56, *np.linspace(91, days - 28, 7).round().astype(int).tolist()]


def loadline(history: Floats, days: int) -> tuple[Floats, Floats]:
    drawn = paths.draw(paths.fit(history), days)
    periods = paths.period_peaks(drawn, list(range(0, days, PERIOD_DAYS)))
    return np.array([*paths.cases(drawn[:, :90]).values()]), np.array([*paths.cases(periods).values()])


def scores(name: str, peaks: Floats, origin: int, forecaster: Forecaster) -> Iterator[Score]:
    history, future = peaks[:origin][-paths.MAX_DAYS :], peaks[origin:][: PERIODS * PERIOD_DAYS]
    scale, filled = history[history > 0][-28:].mean(), np.exp(paths.filled_logs(history))
    periods = len(future) // PERIOD_DAYS
    period_peaks = np.fmax.reduce(future[: periods * PERIOD_DAYS].reshape(periods, -1), axis=1)
    by_day, by_period = forecaster(history, len(future))
    daily = by_day, naive_days(filled, 90), future
    periodic = by_period, naive_periods(filled, periods), period_peaks
    parts = (daily, 0, 28), (daily, 0, 90 * (len(future) >= 90)), (periodic, 0, 3), (periodic, 3, PERIODS)
    for task, ((ours, naive, actual), first, end) in zip(TASKS, parts, strict=True):
        if len(at := first + np.flatnonzero(actual[first:end] > 0)):
            loss, naive_loss = (float(pinball(each[:, at], actual[at]).mean() / scale) for each in (ours, naive))
            outside = float((actual[at] > ours[2, at]).mean()), float((actual[at] < ours[0, at]).mean())
            yield Score(name, origin, task, loss, naive_loss, *outside)


def cell(found: list[Score]) -> str:
    """Loss against seasonal naive, and the shares above the high case and below the low case."""
    by_series = defaultdict(list)
    for score in found:
        by_series[score.series].append((score.loss, score.naive_loss, score.above_high, score.below_low))
    if not by_series:
        return "-"
    loss, naive, above, below = np.array([np.mean(rows, axis=0) for rows in by_series.values()]).T
    return f"{np.exp(np.log(loss / naive).mean()):.2f} / {above.mean():.0%} / {below.mean():.0%}"


def report(found: list[Score]) -> None:
    groups: dict[str, Callable[[Score], bool]] = {
        "All": lambda score: True,
        "14 days of history": lambda score: score.origin == 14,
        "28 to 56 days": lambda score: 28 <= score.origin <= 56,
        "91 days or more": lambda score: score.origin >= 91,
        "LLM series only": lambda score: score.series.startswith(("openrouter", "burstgpt")),
    }
    print(f"{'':20}", *(f"{task:18}" for task in TASKS))
    for label, is_in in groups.items():
        print(f"{label:20}", *(f"{cell([s for s in found if s.task == task and is_in(s)]):18}" for task in TASKS))


def main() -> None:
    series = read_series(Path(sys.argv[1]))
    asked = [(name, peaks, origin) for name, peaks in series.items() for origin in origins(len(peaks))]
    report([score for each in asked for score in scores(*each, loadline)])
    started_s = time.process_time()
    for peaks in series.values():
        paths.cases(paths.draw(paths.fit(peaks), PERIODS * PERIOD_DAYS))
    print(f"{len(asked)} forecasts. A year's takes {(time.process_time() - started_s) / len(series):.3f} CPU s.")


if __name__ == "__main__":
    main()
