"""Mean latencies in closed form. They are smooth in the step times, which a simulation is not, so the fit uses them."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np

from planning.performance.calc.evidence import Observation
from planning.performance.calc.steps import (
    Amount,
    Limits,
    Shape,
    StepTimes,
    decode_s,
    most_prompts_per_step,
    prefill_s,
)


@dataclass(frozen=True)
class Parameters:
    """In a closed loop users tend to send together, and each waits for `herd x (users - 1)^herd_power` prompts."""

    steps: StepTimes
    herd: Amount
    herd_power: Amount


@dataclass(frozen=True)
class Operating:
    """A replica at work. The flags are 0 or 1."""

    shape: Shape
    per_s: Amount
    pace_s: Amount
    sequences: Amount
    users: Amount = 0  # 0 in an open loop
    is_poisson: Amount = 0
    is_lockstep: Amount = 0

    @classmethod
    def of(cls, seen: Sequence[Observation]) -> "Operating":
        shape = Shape(*np.array([astuple(each.shape) for each in seen]).T)
        rows = [
            (
                each.per_s,
                each.pace_s or 0,
                each.sequences,
                each.users,
                each.arrivals == "poisson" and each.loop == "open" and not each.is_queued,
                each.loop == "lockstep",
            )
            for each in seen
        ]
        return cls(shape, *np.array(rows, dtype=float).T)


def latencies_s(parameters: Parameters, at: Operating) -> tuple[Amount, Amount]:
    """Mean TPOT and TTFT. The throughput and pace on the right-hand side are `at`'s, so saturation is no pole."""
    steps, shape = parameters.steps, at.shape
    is_closed, others = at.users > 0, 1 - (at.users > 0) / np.maximum(at.users, 1)
    in_open = at.sequences + np.where(at.is_poisson, 1, np.exp(-at.sequences))
    company = np.where(is_closed, 1 + at.sequences * others, in_open)  # as one decoding sequence sees it
    alone_s, prompt_s = decode_s(steps, company, company * shape.context_tokens), prefill_s(steps, shape)
    prefilling = at.per_s * prompt_s * others  # the share of time
    pace_s = alone_s + (1 - at.is_lockstep) * prefilling * at.pace_s

    # An arrival waits out the step under way and those planned ahead. Its own step may hold other prompts too.
    busy = -np.expm1(-at.sequences)
    share = np.minimum(prefilling, 0.95)
    clumps_s = share * prompt_s * (1 + shape.input_spread**2) * (0.5 + share + steps.lag) / (1 - share**2)
    own_s = np.where(at.is_poisson, prompt_s + pace_s + clumps_s, np.maximum(prompt_s + alone_s, pace_s))
    open_s = own_s + (0.5 + steps.lag) * busy * at.pace_s
    herd = parameters.herd * np.maximum(at.users - 1, 0) ** parameters.herd_power
    closed_s = prompt_s * (1 + herd) + alone_s * (1 + (0.5 + steps.lag) * (at.users > 1))
    first_s = steps.overhead_s + np.where(is_closed, closed_s, open_s)
    return pace_s, np.where(at.is_lockstep, steps.base_s + at.users * prompt_s, first_s)


def in_open_loop(steps: StepTimes, limits: Limits, shape: Shape, per_s: float, is_poisson: bool = True) -> Operating:
    """The steady state at a rate, or at saturation if the rate is above it."""
    prompts = most_prompts_per_step(limits, shape) * _GRID
    pace_s = _pace_s(steps, shape, prompts, 1)
    rates = prompts / pace_s
    per_s = min(per_s, float(rates[-1]))
    settled_s = float(np.interp(per_s, rates, pace_s))
    return Operating(shape, per_s, settled_s, per_s * settled_s * (shape.output_tokens - 1), 0, is_poisson)


def in_closed_loop(
    parameters: Parameters, limits: Limits, shape: Shape, users: float, speed: float = 1, first_factor: float = 1
) -> tuple[Operating, float]:
    """The steady state of so many users, and their mean TTFT. Users for whom there is no place wait in the queue."""
    later_tokens = shape.output_tokens - 1
    prompts = min(most_prompts_per_step(limits, shape), users / shape.output_tokens) * _GRID
    pace_s = _pace_s(parameters.steps, shape, prompts, 1 - 1 / users)
    grid = Operating(shape, prompts / pace_s, pace_s, prompts * later_tokens, users)
    first_s, pace_s = latencies_s(parameters, grid)[1] * first_factor, pace_s * speed
    present = np.maximum.accumulate(prompts * (later_tokens + first_s / pace_s))
    prompt, pace, first = (float(np.interp(users, present, values)) for values in (prompts, pace_s, first_s))
    first = max(first, users * pace / prompt - later_tokens * pace) if users > present[-1] else first
    per_s = users / (first + later_tokens * pace)
    return replace(grid, per_s=per_s, pace_s=pace, sequences=per_s * pace * later_tokens), first


def _pace_s(steps: StepTimes, shape: Shape, prompts: Amount, others: float) -> Amount:
    """The mean step when each step begins so many prompts."""
    decoding = prompts * (shape.output_tokens - 1)
    company = np.maximum(decoding, 1) if others == 1 else 1 + decoding * others
    return decode_s(steps, company, company * shape.context_tokens) + prompts * prefill_s(steps, shape) * others


_GRID = np.geomspace(1e-5, 1, 400)
