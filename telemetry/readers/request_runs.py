"""A load test kept as request rows: one load point for each run."""

import numpy as np
import pandas as pd

from telemetry.calc.histogram import Floats
from telemetry.calc.load_points import MAX_REQUESTS, REQUEST_COLUMNS, STATISTICS, LoadPoint
from telemetry.calc.requests import is_completed, latencies
from telemetry.readers.benchmarks.values import stated
from telemetry.readers.document import Document


def points_of_runs(document: Document, rows: pd.DataFrame) -> list[LoadPoint]:
    points = []
    for name, run in rows.groupby("run", sort=False):
        if run["offered_rate"].nunique() > 1 or run["concurrency"].nunique() > 1:
            raise document.refuse(
                f"the run {name!r} has more than one rate or concurrency. Give each load its own run."
            )
        points.append(_point(str(name), run))
    return points


def statistics(metric: str, values: Floats) -> dict[str, float]:
    known = values[~np.isnan(values)]
    if not len(known):
        return {}
    figures = [known.mean(), *np.percentile(known, [float(name[1:]) for name in STATISTICS[1:]])]
    return {f"{metric}_{name}": float(figure) for name, figure in zip(STATISTICS, figures, strict=True)}


def _point(name: str, run: pd.DataFrame) -> LoadPoint:
    done = run[is_completed(run)]
    duration_s = _known((run["time_s"] + run["e2e_s"]).max() - run["time_s"].min())
    return LoadPoint(
        offered_rate=_known(run["offered_rate"].max()),
        offered_concurrency=_known(run["concurrency"].max()),
        request_rate_achieved=len(done) / duration_s if duration_s else None,
        completed=len(done),
        failed=len(run) - len(done),
        mean_input_tokens=_known(done["input_tokens"].mean()),
        mean_output_tokens=_known(done["output_tokens"].mean()),
        output_tokens_per_s=float(done["output_tokens"].sum()) / duration_s if duration_s else None,
        duration_s=duration_s,
        arrivals=_arrivals(run["time_s"].to_numpy()) if run["offered_rate"].max() > 0 else None,
        latency_s={k: v for metric, values in latencies(run).items() for k, v in statistics(metric, values).items()},
        requests=_requests(done, run["time_s"].min()),
        details=stated(
            run=name,
            input_tokens_std=_known(done["input_tokens"].std()),
            output_tokens_std=_known(done["output_tokens"].std()),
            sent_share=_sent_share(run),
        ),
    )


def _requests(done: pd.DataFrame, start_s: float) -> dict[str, list[float | None]]:
    rows = done.assign(arrival_s=done["time_s"] - start_s).sort_values("arrival_s", kind="stable")[:MAX_REQUESTS]
    return {name: [_known(value) for value in rows[name]] for name in REQUEST_COLUMNS}


def _sent_share(run: pd.DataFrame) -> float | None:
    """The rate at which requests really arrived, over the rate that was asked for."""
    expected = (run["time_s"].max() - run["time_s"].min()) * run["offered_rate"].max()
    return float((len(run) - 1) / expected) if expected > 0 else None


def _arrivals(times_s: Floats) -> str | None:
    """Poisson gaps vary as much as their mean, and even ones hardly at all."""
    gaps = np.diff(np.sort(times_s))
    if len(gaps) < 4 or not gaps.mean():
        return None
    return "even" if gaps.std() < 0.35 * gaps.mean() else "poisson"


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
