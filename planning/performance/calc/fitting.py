"""Fitting step times to observations: robust least squares on logarithms, with log-normal priors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from planning.performance.calc.evidence import Observation
from planning.performance.calc.means import Operating, Parameters, latencies_s
from planning.performance.calc.steps import StepTimes
from telemetry.calc.histogram import Floats

PACE_NOISE, FIRST_NOISE = 0.03, 0.15  # of the logarithm
BURST_NOISE = 5  # times more: a burst has no steady state
PARAMETERS = 11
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

    @property
    def parameters(self) -> Parameters:
        return self.prior.parameters(np.array(self.offsets))

    def gradients(self, at: Operating) -> tuple[Floats, Floats]:
        """Of log TPOT and log TTFT by the offsets: a row for each point."""
        nudged = np.array(self.offsets) + NUDGE * np.eye(PARAMETERS + 1, PARAMETERS, -1)
        pace, first = (np.log(values) for values in latencies_s(self.prior.parameters(nudged), at))
        return (pace[1:] - pace[0]).T / NUDGE, (first[1:] - first[0]).T / NUDGE


def prior_for(seen: Sequence[Observation]) -> Prior:
    firsts = [(each.first_s, each) for each in seen if each.first_s]
    paces = [each.pace_s for each in seen if each.pace_s]
    pace_s = min(paces, default=0) or min(first_s for first_s, _ in firsts) / 4
    first_s = min((first_s for first_s, _ in firsts), default=4 * pace_s)
    token_s = min((first_s / _prompt_tokens(each) for first_s, each in firsts), default=pace_s / 60)
    pairs = [
        (0.7 * pace_s, 0.7),  # base_s
        (0.05 * pace_s, 3),  # root_s
        (1 / 4, 0.6),  # sequence_s
        (1 / 1500, 2),  # context_s
        (0.05 * first_s, 1),  # prompt_s
        (0.4 * token_s, 1 if firsts else 1.5),  # prompt_token_s
        (1 / 15_000, 0.7),  # attention_s
        (0.2 * first_s, 1),  # overhead_s
        (1, 0.7),  # lag
        (0.1, 1),  # herd
        (0.8, 0.3),  # herd_power
    ]
    return Prior([float(np.log(centre)) for centre, _ in pairs], [float(sigma) for _, sigma in pairs])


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

    return Fit(prior, minimise(errors, np.array(start.offsets) if start else np.zeros(PARAMETERS)).tolist())


def minimise(
    errors: Callable[[Floats], Floats], start: Floats, *, weight: float = 1, nudge: float = NUDGE, rounds: int = 40
) -> Floats:
    """Gauss-Newton on soft-L1 errors plus a standard normal prior. `errors` maps rows of offsets to rows of errors.

    SciPy's solvers take longer to import than this takes to run, and cannot try many steps in one call.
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
    return best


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


def _prompt_tokens(seen: Observation) -> float:
    together = seen.users if seen.loop == "lockstep" else 1
    return float(max(1, together * seen.shape.input_tokens * (1 - seen.shape.cached_share)))


def _measured_s(seen: Sequence[Observation]) -> Floats:
    return np.array([[each.pace_s for each in seen], [each.first_s for each in seen]], dtype=float)
