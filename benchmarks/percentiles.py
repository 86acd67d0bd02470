"""Percentiles from vLLM's buckets against those of the requests: `python -m benchmarks.percentiles [LOG...]`.

The baseline is a real Prometheus's histogram_quantile. Each LOG is a request table with ttft_s and e2e_s. Every
sample is rescaled by 0.5 to 2, so that it meets the bounds in many places.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import prometheus_server as prometheus
from benchmarks.prometheus_server import REQUEST_BOUNDS, TOKEN_BOUNDS, TTFT_BOUNDS
from telemetry.calc.histogram import Floats, from_counts
from telemetry.calc.percentiles import QUANTILES, nearest_rank, quantile, quantile_bounds

TRIALS, REQUESTS, AT_S = 60, 5000, 1772323200
RNG = np.random.default_rng(7)
SHAPES: dict[str, tuple[list[float], Callable[[], Floats]]] = {
    "TTFT, log-normal": (TTFT_BOUNDS, lambda: RNG.lognormal(-1.5, 0.6, REQUESTS)),
    "TTFT, cache hit or miss": (
        TTFT_BOUNDS,
        lambda: RNG.lognormal(RNG.choice([-3, -0.5], REQUESTS, p=[0.6, 0.4]), 0.4),
    ),
    "TTFT, prefill and a queue": (TTFT_BOUNDS, lambda: 0.08 + RNG.exponential(0.4, REQUESTS)),
    "TTFT, heavy tail": (TTFT_BOUNDS, lambda: 0.15 * (1 + RNG.pareto(2, REQUESTS))),
    "TPOT, narrow": (TOKEN_BOUNDS, lambda: RNG.normal(0.035, 0.004, REQUESTS)),
    "End to end, gamma": (REQUEST_BOUNDS, lambda: RNG.gamma(2.5, 3, REQUESTS)),
    "End to end, capped output": (
        REQUEST_BOUNDS,
        lambda: np.minimum(RNG.lognormal(1.8, 0.8, REQUESTS), RNG.normal(17, 2, REQUESTS)),
    ),
    "End to end, uniform": (REQUEST_BOUNDS, lambda: RNG.uniform(2, 9, REQUESTS)),
}
Trial = tuple[str, list[float], Floats]


def trials(logs: list[str]) -> Iterator[Trial]:
    for name, (bounds, draw) in SHAPES.items():
        yield from ((name, bounds, np.sort(draw() * 2 ** RNG.uniform(-1, 1))) for _ in range(TRIALS))
    for log in logs:
        rows = pd.read_csv(log).query("status == 'ok' and output_tokens > 1")
        tpot_s = (rows["e2e_s"] - rows["ttft_s"]) / (rows["output_tokens"] - 1)
        columns = {
            "TTFT": (TTFT_BOUNDS, rows["ttft_s"]),
            "TPOT": (TOKEN_BOUNDS, tpot_s),
            "end to end": (REQUEST_BOUNDS, rows["e2e_s"]),
        }
        for name, (bounds, values) in columns.items():
            yield from ((f"Logged {name}", bounds, np.sort(values * 2 ** RNG.uniform(-1, 1))) for _ in range(TRIALS))


def cumulative(bounds: list[float], values: Floats) -> list[int]:
    return [*np.searchsorted(values, bounds, side="right").tolist(), len(values)]


def servers_quantiles(every: list[Trial]) -> dict[tuple[int, float], float]:
    lines = (
        f'x_bucket{{trial="{number}",le="{bound}"}} {count} {AT_S}\n'
        for number, (_, bounds, values) in enumerate(every)
        for bound, count in zip([*bounds, "+Inf"], cumulative(bounds, values), strict=True)
    )
    with tempfile.TemporaryDirectory() as folder:
        prometheus.load(Path(folder), lines)
        with prometheus.serving(Path(folder)) as (url, _):
            answers = {q: prometheus.query(url, f"histogram_quantile({q}, x_bucket)", AT_S) for q in QUANTILES.values()}
    return {(int(labels["trial"]), q): value for q, found in answers.items() for labels, value in found}


def main(logs: list[str]) -> None:
    every = list(trials(logs))
    linear, errors, withheld, outside = servers_quantiles(every), defaultdict(list), 0, 0
    for number, (name, bounds, values) in enumerate(every):
        histogram = from_counts([*bounds, np.inf], np.diff(cumulative(bounds, values), prepend=0), values.sum())
        for q in QUANTILES.values():
            true, (low, high) = nearest_rank(values, q), quantile_bounds(histogram, q)
            outside += not low <= true <= (high or np.inf)
            if (estimate := quantile(histogram, q)) is None:
                withheld += 1
                continue
            for group in (name, "All logged" if name.startswith("Logged") else "All made up"):
                errors[group, q].append([abs(estimate / true - 1), abs(linear[number, q] / true - 1)])
    print(f"{'Median error, %':28}{'Loadline p50, p95, p99':>24}{'histogram_quantile':>24}")
    for name in sorted(dict.fromkeys(name for name, _ in errors), key=lambda name: name.startswith("All")):
        medians = np.array([np.median(errors[name, q], axis=0) for q in QUANTILES.values()]).T * 100
        print(f"{name:28}" + "".join(f"{value:8.1f}" for value in medians.ravel()))
    print(f"Of {len(every) * len(QUANTILES)} percentiles, {withheld} were withheld and {outside} left their range.")


if __name__ == "__main__":
    main(sys.argv[1:])
