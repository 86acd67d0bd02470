"""How often a planted cause is found, and how long 30 days of one class take to diagnose and to backtest.

    ./run python -m benchmarks.diagnosis

The histories come from benchmarks/planted.py, which the rules were developed against, so the accuracy is a ceiling.
"""

import os
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from itertools import product

import django
import numpy as np

from benchmarks.planted import FAULTS, T0, Planted, plant

SHAPES = [(4, 2, 0), (24, 13, 0.6), (120, 85, 0.6)]  # hours, the hour of the fault, and the daily cycle
# The baseline blames whichever of these moved the most, as someone reading a dashboard would.
DASHBOARD = {
    "completed": "demand",
    "input": "longer_requests",
    "cache_hit": "cache_misses",
    "kv_use": "kv_pressure",
    "cpu_use": "host_cpu",
    "gpu_clock_mhz": "thermal_or_power",
    "disk_busy": "storage_or_network",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LOADLINE_HOME=home, DJANGO_SETTINGS_MODULE="capacity.settings")
        django.setup()
        from capacity.database import prepared

        accuracy()
        with prepared():
            speed()


def accuracy() -> None:
    from tests.diagnosis.support import episodes

    for noise in (0, 0.05, 0.1):
        counts: Counter[str] = Counter()
        for seed, (cause, (hours, first, cycle), replicas) in enumerate(product(FAULTS, SHAPES, (2, 8)), 1000):
            planted = plant(
                [(cause, first, first + 1.5)], hours, replicas=replicas, cycle=cycle, noise=noise, seed=seed
            )
            longest = max(episodes(planted), key=lambda episode: episode.missed_s, default=None)
            counts.update(cases=1, right=bool(longest and longest.cause == cause))
            counts.update(baseline=_moved_most(planted, first) == cause)
        print(f"Noise {noise:.0%}: {counts['right']} of {counts['cases']} right; the baseline, {counts['baseline']}.")


def _moved_most(planted: Planted, first: int) -> str:
    def move(name: str) -> float:
        values = np.nanmean(planted.pods[name], axis=0)
        return abs(float(np.log(values[first * 12 : first * 12 + 18].mean() / values[: first * 12][-18:].mean())))

    return DASHBOARD[max(DASHBOARD, key=move)]


def speed() -> None:
    from capacity.times import moment_at
    from planning.diagnosis.backtest import BacktestOptions, backtest
    from planning.diagnosis.diagnose import diagnose, period_of
    from planning.diagnosis.findings import find
    from telemetry.traffic import read
    from tests.diagnosis.support import SETUP, store

    plants = [(cause, 24 * day + 13, 24 * day + 15) for day, cause in enumerate([*FAULTS] * 3)]
    chat = store(plant(plants, 720, replicas=24, cycle=0.6), setup=SETUP.replace("replicas: 4", "replicas: 24"))
    end_s = T0 + 720 * 3600
    month, week = ((moment_at(start_s), moment_at(end_s)) for start_s in (T0, end_s - 168 * 3600))
    _timed("Reading 30 days (the baseline)", lambda: (read.windows(chat, T0, end_s), read.states(chat, T0, end_s)))
    _timed("Diagnosing 30 days", lambda: diagnose(period_of(chat, *month)))
    _timed("Diagnosing 7 days", lambda: diagnose(period_of(chat, *week)))
    _timed("Findings of 30 days, by the hour", lambda: find(*month))
    _timed("Backtesting 30 days", lambda: backtest(chat, T0, end_s, BacktestOptions()))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


def _timed(what: str, work: Callable[[], object]) -> None:
    started_s = time.process_time()
    work()
    print(f"{what}: {time.process_time() - started_s:.2f} CPU s")


if __name__ == "__main__":
    main()
