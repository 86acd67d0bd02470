"""Homing in on the last stable point: which rate to offer next, and for how long."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from planning.performance.calc.verdicts import Judged

CLOSE = 1.1  # the limit is found when the lowest failing rate is within this of the last stable one
CLOSEST = 1.05  # and steps that are left over narrow it to this
NUDGE = 1.09  # a step this far from the last can find it
LIGHT, WELL_INSIDE = 0.5, 0.75  # of the last stable rate
NEAR_MISS = 1.5  # of the logarithm of a latency over its limit
STEEPEST = 3  # the power of the rate with which a latency is expected to grow, near its limit
ABRUPT = 3  # times as long for a whole request
BEHIND = 0.8  # of the offered rate
WIDEST_STRIDE = 4
FEWEST_STEPS = 3
IDLE = 0.15  # requests in flight, below which a lower rate would change nothing
SHORTEST_S = 10
FEWEST_REQUESTS, ENOUGH_REQUESTS, MOST_REQUESTS = 10, 60, 10_000


@dataclass(frozen=True)
class Bracket:
    stable_per_s: float | None  # the highest rate that held, with all below it
    failing_per_s: float | None  # the lowest that did not
    failure_mode: str | None

    @property
    def is_close(self) -> bool:
        return bool(self.stable_per_s and self.failing_per_s and self.failing_per_s <= CLOSE * self.stable_per_s)


def bracket_of(steps: Sequence[Judged]) -> Bracket:
    failing = min((step for step in steps if step.fails), key=offered, default=None)
    held = [offered(step) for step in steps if not step.fails and (not failing or offered(step) < offered(failing))]
    if failing is None:
        return Bracket(max(held, default=None), None, None)
    return Bracket(max(held, default=None), offered(failing), failing.fails)


def offered(step: Judged) -> float:
    return step.point.offered_rate or 0


def next_rate(steps: Sequence[Judged], fitted_per_s: float | None, alone_s: float) -> float | None:
    """None when the search is over. `alone_s` is how long a request takes on an idle server.

    It goes where the refitted rate says, but always far enough to learn something, in case the fit is wrong.
    """
    found = bracket_of(steps)
    low, high = found.stable_per_s, found.failing_per_s
    if high and _is_suspect(steps, low, high):
        return high
    if low and high:
        if high <= CLOSEST * low:  # one more, well inside, shows how latency rises on the way
            return None if min(map(offered, steps)) <= WELL_INSIDE * low else LIGHT * low
        return _between(steps, low, high, fitted_per_s)
    least_stride = min(NUDGE ** (3 ** (len(steps) - 1)), 2, _stride_past_limit(steps, is_rising=bool(low)))
    if low:
        room = min(-next(step for step in steps if offered(step) == low).excess, NEAR_MISS)
        least_stride = max(least_stride, math.exp(room / STEEPEST))
        return low * min(max((fitted_per_s or 3 * low) / low, least_stride), WIDEST_STRIDE)
    if not high or high * alone_s <= IDLE:
        return None
    if (ceiling := _ceiling_per_s(steps)) and ceiling < high:  # a fit to an overload says little about lighter loads
        return min(max(fitted_per_s or 0, 0.6 * ceiling), 0.8 * ceiling)
    over = math.exp(next(step for step in steps if offered(step) == high).excess)
    widest_stride = min(max(least_stride, over), NUDGE**2 * over, 2)  # a near miss is not followed by half the load
    return max(min(fitted_per_s or high / 2, high / least_stride), high / widest_stride)


def _stride_past_limit(steps: Sequence[Judged], is_rising: bool) -> float:
    """While all steps are on one side of the limit: how far off the trend of the two nearest puts it."""
    *_, far, near = sorted([steps[0], *steps], key=offered, reverse=not is_rising)
    if not abs(near.excess) < abs(far.excess) < NEAR_MISS:
        return math.inf
    apart = abs(math.log(offered(near) / offered(far)))
    return max(NUDGE, math.exp(min(1, apart * near.excess / (far.excess - near.excess))))


def _is_suspect(steps: Sequence[Judged], low: float | None, high: float) -> bool:
    """One miss, under a load that held or far slower than one just below. Something else may have had the machine."""
    missed, *again = (step for step in steps if offered(step) == high)
    is_under = any(offered(step) > high and not step.fails for step in steps)
    just_below = [step for step in steps if offered(step) == low and high <= NUDGE**2 * offered(step)]
    is_abrupt = any((missed.point.whole_s or 0) > ABRUPT * (step.point.whole_s or 0) for step in just_below)
    return not again and (is_under or is_abrupt)


def _between(steps: Sequence[Judged], low: float, high: float, fitted_per_s: float | None) -> float:
    """The line between the two ends' latencies, if both are near the limit. Or else the fit, unless it repeats one."""
    held, missed = (next(step for step in steps if offered(step) == per_s).excess for per_s in (low, high))
    top = max(min(high, _ceiling_per_s(steps) or high), min(high, low * NUDGE**2))
    wanted = math.sqrt(low * top)
    if -NEAR_MISS < held <= 0 < missed < NEAR_MISS:
        wanted = low + (high - low) * held / (held - missed)
    elif fitted_per_s and CLOSEST * low < fitted_per_s < top / CLOSEST:
        wanted = fitted_per_s
    margin = (top / low) ** 0.3
    return min(max(wanted, low * margin), top / margin)


def _ceiling_per_s(steps: Sequence[Judged]) -> float | None:
    """The most that the server got through, in the steps in which it fell far behind."""
    return max((step.rate for step in steps if step.rate and step.rate < BEHIND * offered(step)), default=None)


def step_length_s(left_s: float, steps_left: int, overhead_s: float, per_s: float) -> float | None:
    """An equal share of the time that is left, or more where requests are few. None if no step fits."""
    share_s = left_s / steps_left - overhead_s
    if share_s * per_s < ENOUGH_REQUESTS:
        share_s = max(share_s, min(ENOUGH_REQUESTS / per_s, left_s / min(steps_left, FEWEST_STEPS) - overhead_s))
    length_s = max(share_s, SHORTEST_S, FEWEST_REQUESTS / per_s)
    return length_s if length_s + overhead_s <= left_s + 1e-9 else None


def request_count(per_s: float, length_s: float) -> int:
    return min(max(round(per_s * length_s), FEWEST_REQUESTS), MOST_REQUESTS)
