"""Fitting step times to observations: robust least squares on logarithms, with log-normal priors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from planning.performance.calc.evidence import Observation
from planning.performance.calc.means import Operating, Parameters, latencies_s
from planning.performance.calc.steps import StepTimes
from telemetry.calc.histogram import Floats

PACE_NOISE, FIRST_NOISE = 0.03, 0.15  # of the logarithm
BURST_NOISE = 5  # times more: a burst has no steady state
# Each parameter's median, its unit, and the sigma of its logarithm. The units are the least that any point measured: of
# the time per output token, the time to the first token, and that time for each prompt token.
PRIORS = {
    "base_s": (0.7, "pace", 0.7),
    "root_s": (0.035, "pace", 3.0),
    "sequence_s": (1 / 4, "batching", 0.6),
    "context_s": (1 / 1800, "", 1.8),
    "prompt_s": (0.03, "first", 1.0),
    "prompt_token_s": (0.4, "token", 1.0),
    "attention_s": (1 / 11_000, "", 0.7),
    "overhead_s": (0.18, "first", 1.0),
    "lag": (1.2, "", 0.7),
    "herd": (0.1, "", 1.0),
    "herd_power": (0.8, "", 0.3),
}
FEW_TOKENS = 12
CROWDED = 2  # users who send together spend more of their first token outside the steps
PARAMETERS = len(PRIORS)
NUDGE = 1e-4


@dataclass(frozen=True)
class Prior:
    """Centres and sigmas of the parameters' logarithms, in the order of StepTimes and then of the herd."""

    centres: list[float]
    sigmas: list[float]

    def parameters(self, offsets: Floats) -> Parameters:
        """`offsets` are in sigmas. Given rows of them, each parameter is a column that broadcasts over points."""
        logs = np.array(self.centres) + np.array(self.sigmas) * offsets
        values = list(np.exp(logs.T)[..., None]) if logs.ndim > 1 else np.exp(logs).tolist()
        steps = StepTimes(*values[:9])
        token_s = steps.prompt_token_s  # all arithmetic runs at one speed, so these three are stated relative to it
        tied = steps._replace(
            sequence_s=steps.sequence_s * token_s,
            context_s=steps.context_s * token_s,
            attention_s=steps.attention_s * token_s,
        )
        return Parameters(tied, *values[9:])


@dataclass(frozen=True)
class Fit:
    prior: Prior
    offsets: list[float]

    @cached_property
    def parameters(self) -> Parameters:
        return self.prior.parameters(np.array(self.offsets))

    def as_prior(self) -> "Fit":
        """The same parameters, as the centre of a new prior."""
        centres = np.array(self.prior.centres) + np.array(self.prior.sigmas) * self.offsets
        return Fit(Prior(centres.tolist(), self.prior.sigmas), [0.0] * PARAMETERS)

    def gradients(self, at: Operating) -> tuple[Floats, Floats]:
        """Of log TPOT and log TTFT by the offsets: a row for each point."""
        pace, first = (np.log(values) for values in latencies_s(self._nudged, at))
        return (pace[1:] - pace[0]).T / NUDGE, (first[1:] - first[0]).T / NUDGE

    @cached_property
    def _nudged(self) -> Parameters:
        return self.prior.parameters(np.array(self.offsets) + NUDGE * np.eye(PARAMETERS + 1, PARAMETERS, -1))


def prior_for(seen: Sequence[Observation]) -> Prior:
    firsts = [_quickest_s(each) for each in seen if each.first_s]
    pace_s = min(each.pace_s for each in seen if each.pace_s)
    first_s, token_s = np.min(firsts, axis=0) if firsts else (4 * pace_s, pace_s / 100)
    if all(each.loop == "closed" and each.users > 1 for each in seen):
        first_s *= CROWDED
    # Where a step's time is worth few prompt tokens, as on a CPU, arithmetic is the limit and batching gains little.
    unbatched = 1 / (1 + (pace_s / token_s / FEW_TOKENS) ** 2)
    units = {"pace": pace_s, "first": first_s, "token": token_s, "batching": 1 + 4 * unbatched, "": 1}
    sigmas = [sigma * (1.5 if unit == "token" and not firsts else 1) for _, unit, sigma in PRIORS.values()]
    return Prior([float(np.log(centre * units[unit])) for centre, unit, _ in PRIORS.values()], sigmas)


def residuals(parameters: Parameters, seen: Sequence[Observation]) -> tuple[Floats, Floats]:
    """The logarithms of measured over fitted TPOT and TTFT. NaN where nothing was measured."""
    pace_s, first_s = latencies_s(parameters, Operating.of(seen))
    measured = _measured_s(seen)
    return np.log(measured[0] / pace_s), np.log(measured[1] / first_s)


def fit_means(seen: Sequence[Observation], start: Fit | None = None, bias: Floats | None = None) -> Fit:
    """`bias` has rows for TPOT and TTFT: the logarithm of what the simulator gives over what the formulas give."""
    prior, at = start.prior if start else prior_for(seen), Operating.of(seen)
    targets = np.log(_measured_s(seen)) - (0 if bias is None else bias)
    targets[1, [each.is_queued for each in seen]] = np.nan
    noise = np.outer([PACE_NOISE, FIRST_NOISE], [BURST_NOISE if each.loop == "burst" else 1 for each in seen])
    known = ~np.isnan(targets.ravel())

    def errors(offsets: Floats) -> Floats:
        fitted = np.log(np.concatenate(latencies_s(prior.parameters(offsets), at), axis=1))
        return ((fitted - targets.ravel()) / noise.ravel())[:, known]

    offsets, _ = minimise(errors, np.array(start.offsets) if start else np.zeros(PARAMETERS))
    return Fit(prior, offsets.tolist())


def minimise(
    errors: Callable[[Floats], Floats], start: Floats, *, weight: float = 1, nudge: float = NUDGE, rounds: int = 40
) -> tuple[Floats, float]:
    """Gauss-Newton on soft-L1 errors plus a standard normal prior. The best offsets, and their cost.

    `errors` maps rows of offsets to rows of errors. SciPy's solvers take longer to import than this takes to run.
    """

    def costs(offsets: Floats) -> Floats:
        loss = 2 * weight * (np.sqrt(1 + errors(offsets) ** 2) - 1).sum(axis=1)
        return np.nan_to_num(loss + (offsets**2).sum(axis=1), nan=np.inf)

    best, cost, size = start, costs(start[None])[0], len(start)
    for _ in range(rounds):
        nudged = errors(best + nudge * np.eye(size + 1, size, -1))
        slopes, weights = (nudged[1:] - nudged[0]) / nudge, weight / np.sqrt(1 + nudged[0] ** 2)
        step = np.linalg.solve((slopes * weights) @ slopes.T + np.eye(size), -slopes @ (weights * nudged[0]) - best)
        tried = best + np.outer([2, 1, 0.5, 0.2, 0.05], step / max(1, np.abs(step).max()))
        tried_costs = costs(tried)
        gain = cost - tried_costs.min()
        if gain > 0:
            best, cost = tried[tried_costs.argmin()], tried_costs.min()
        if not gain > 1e-3:
            break
    return best, float(cost)


def with_queues_marked(seen: Sequence[Observation]) -> tuple[list[Observation], Fit]:
    """Marks the points at which requests waited for a place, and fits without their first tokens."""
    marked = [replace(each, is_queued=each.fell_behind) for each in seen]
    fit = fit_means(marked)
    for _ in range(2):
        excess = residuals(fit.parameters, marked)[1]
        found = [_waited(each, over) and not each.is_queued for each, over in zip(marked, excess, strict=True)]
        if not any(found):
            break
        marked = [replace(each, is_queued=each.is_queued or new) for each, new in zip(marked, found, strict=True)]
        fit = fit_means(marked, fit)
    return marked, fit


def _waited(seen: Observation, excess: float) -> bool:
    waiting = seen.per_s * (seen.first_s or 0)
    return bool(seen.loop != "lockstep" and excess > np.log(2) and waiting > max(2, seen.sequences / 10))


def _quickest_s(seen: Observation) -> tuple[float, float]:
    """Its time to the first token, whole and for each prompt token. Rows can leave out the requests that queued."""
    if rows := seen.rows:
        known = rows.ttft_s > 0
        first_s, prompts = rows.ttft_s[known], np.maximum(rows.requests.input_tokens[known], 1)
        return float(np.quantile(first_s, 0.1)), float(np.quantile(first_s / prompts, 0.1))
    together = seen.users if seen.loop == "lockstep" else 1
    tokens = max(1, together * seen.shape.input_tokens * (1 - seen.shape.cached_share))
    return seen.first_s or 0, (seen.first_s or 0) / tokens


def _measured_s(seen: Sequence[Observation]) -> Floats:
    return np.array([[each.pace_s for each in seen], [each.first_s for each in seen]], dtype=float)
