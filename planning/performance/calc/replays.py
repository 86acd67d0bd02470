"""Fitting the simulator itself to runs whose requests were recorded, by replaying them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from planning.performance.calc.evidence import Observation, Rows
from planning.performance.calc.fitting import Fit, minimise
from planning.performance.calc.limits import DEFAULT_TOKEN_BUDGET, StatedLimits
from planning.performance.calc.simulator import UNLIMITED, Requests, simulate
from planning.performance.calc.steps import Limits, StepTimes
from telemetry.calc.histogram import Floats

MOST_ROWS = 3000  # replayed in each try, over all runs
MOST_RUNS = 16
NOISE = 0.05  # of a request's log latency
WORTH = 10  # independent measurements in one run
USUAL_DRIFT = 0.03
NUDGE, ROUNDS = 0.02, 8


@dataclass(frozen=True)
class Replayed:
    fit: Fit
    limits: StatedLimits
    speeds: dict[int, float]  # the logarithm of each run's own speed factor, by its place among the observations

    @property
    def drift(self) -> float:
        """The fit absorbs about two runs' worth of it, and the usual drift stands in for those."""
        squares = sum(speed**2 for speed in self.speeds.values()) + 2 * USUAL_DRIFT**2
        return float(np.sqrt(squares / max(2, len(self.speeds))))


class _Runs:
    """All runs in one simulation, far enough apart that each finds the server empty."""

    def __init__(self, runs: Sequence[Rows]) -> None:
        most = MOST_ROWS // len(runs)

        def joined(columns: list[Floats]) -> Floats:
            return np.concatenate([column[:most] for column in columns])

        self.run = joined([np.full(len(run.ttft_s), at) for at, run in enumerate(runs)]).astype(int)
        self.arrival_s = joined([run.requests.arrival_s for run in runs])
        self.lengths = [
            joined([getattr(run.requests, side) for run in runs]) for side in ("input_tokens", "output_tokens")
        ]
        measured_s = np.array([joined([run.ttft_s for run in runs]), joined([run.e2e_s for run in runs])])
        self.start_s = self.run * 50 * np.nanmax(self.arrival_s + measured_s[1])
        # A request that was still running when the rows were cut short met others that are not replayed.
        cut_s = np.array([run.requests.arrival_s[most] if len(run.ttft_s) > most else np.inf for run in runs])
        self.known = (measured_s > 0) & ((self.arrival_s + measured_s <= cut_s[self.run]) | (self.arrival_s == 0))
        self.logs = np.log(np.where(self.known, measured_s, 1))

    def errors(self, steps: StepTimes, limits: Limits, speeds: Floats) -> Floats:
        """A server that is slower by some factor is the same as arrivals that are closer by that factor."""
        arrival_s = self.start_s + self.arrival_s * np.exp(-speeds)[self.run]
        outcome = simulate(steps, limits, Requests(arrival_s, *self.lengths))
        return ((np.log([outcome.ttft_s, outcome.e2e_s]) + speeds[self.run] - self.logs) / NOISE)[self.known]


def fit_replays(seen: Sequence[Observation], start: Fit, stated: StatedLimits) -> Replayed:
    with_rows = [(at, each.rows) for at, each in enumerate(seen) if each.rows]
    chosen = dict(with_rows[:: -(-len(with_rows) // MOST_RUNS)])
    runs, speeds = _Runs(list(chosen.values())), np.zeros(len(chosen))
    weight = min(1, WORTH * len(chosen) / max(1, runs.known.sum()))

    def fitted(known: StatedLimits, offsets: Floats, nudge: float) -> tuple[Floats, float]:
        def errors(tried: Floats) -> Floats:
            return np.array([runs.errors(start.prior.parameters(row).steps, _filled(known), speeds) for row in tried])

        return minimise(errors, offsets, weight=weight, nudge=nudge, rounds=ROUNDS)

    candidates = _limits_to_try(list(chosen.values()), stated)
    rough = {known: fitted(known, np.array(start.offsets), 5 * NUDGE) for known in candidates}
    best = min(rough, key=lambda known: rough[known][1] + (known != stated))  # a limit must earn its place
    speeds = _own_speeds(runs, start.prior.parameters(rough[best][0]).steps, _filled(best), len(chosen))
    offsets, _ = fitted(best, rough[best][0], NUDGE)
    speeds = _own_speeds(runs, start.prior.parameters(offsets).steps, _filled(best), len(chosen))
    return Replayed(Fit(start.prior, offsets.tolist()), best, dict(zip(chosen, speeds.tolist(), strict=True)))


def _filled(known: StatedLimits) -> Limits:
    return Limits(known.max_batch or UNLIMITED, known.token_budget or DEFAULT_TOKEN_BUDGET, known.kv_tokens)


def _own_speeds(runs: _Runs, steps: StepTimes, limits: Limits, count: int) -> Floats:
    grid = np.linspace(-0.4, 0.4, 41)
    owners = np.array([runs.run, runs.run])[runs.known]
    costs = [np.bincount(owners, np.abs(runs.errors(steps, limits, np.full(count, each))), count) for each in grid]
    return grid[np.argmin(np.array(costs) + np.abs(grid)[:, None], axis=0)]


def _limits_to_try(runs: Sequence[Rows], stated: StatedLimits) -> list[StatedLimits]:
    """Where requests waited, the most sequences or tokens seen at once may be a limit."""
    sequences, tokens, waited = (np.concatenate(column) for column in zip(*map(_levels, runs), strict=True))
    if waited.sum() < max(3, 0.03 * len(waited)):
        return [stated]
    batch = max(1, round(np.quantile(sequences, 0.98)))  # a client's clock can show one or two too many
    batch = next((2**power for power in range(16) if abs(batch / 2**power - 1) < 0.05), batch)
    with_batch = replace(stated, max_batch=stated.max_batch or batch)
    # A sequence that was preempted looks as if it were in flight, but holds no memory.
    with_memory = [replace(stated, kv_tokens=stated.kv_tokens or round(tokens.max() * held) + 1) for held in (1, 0.92)]
    return list(dict.fromkeys([stated, with_batch, *with_memory]))


def _levels(run: Rows) -> tuple[Floats, Floats, np.ndarray]:
    """At each first token: the sequences and tokens in flight, and whether it took far longer than the quick ones."""
    known = np.flatnonzero((run.ttft_s > 0) & (run.e2e_s >= run.ttft_s))[:1500]
    inputs, outputs = run.requests.input_tokens[known], run.requests.output_tokens[known]
    first_s, last_s = ((run.requests.arrival_s + each)[known] for each in (run.ttft_s, run.e2e_s))
    now_s = first_s[:, None] + 1e-3
    running = (first_s <= now_s) & (last_s > now_s)
    progress = (now_s - first_s) / np.maximum(last_s - first_s, 1e-9)
    pace_s = np.median((last_s - first_s) / np.maximum(outputs - 1, 1)) if len(known) else 0
    quick_s = np.quantile(run.ttft_s[known], 0.1) if len(known) else 0
    waited = run.ttft_s[known] > 4 * (quick_s + pace_s)
    return running.sum(axis=1), (running * (inputs + outputs * progress)).sum(axis=1), waited
