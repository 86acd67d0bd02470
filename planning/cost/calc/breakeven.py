"""Monthly cost against mean demand, and the rate at which two ways of serving it change places."""

import math
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

MONTH_HOURS = 730
MONTH_S = MONTH_HOURS * 3600
MAX_STEPS = 1_000_000


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass(frozen=True)
class Machines:
    per_month: Decimal  # for one machine
    holds_per_s: float  # the mean rate that one machine holds, with room for the peaks
    reserve: int = 1

    def count(self, mean_per_s: float) -> int:
        return math.ceil(mean_per_s / self.holds_per_s - 1e-9) + self.reserve

    def cost(self, mean_per_s: float) -> Decimal:
        return cents(self.per_month * self.count(mean_per_s))

    @property
    def slope(self) -> float:
        return float(self.per_month) / self.holds_per_s


@dataclass(frozen=True)
class Metered:
    per_request: Decimal

    def cost(self, mean_per_s: float) -> Decimal:
        return cents(self.per_request * Decimal(repr(mean_per_s)) * MONTH_S)

    @property
    def slope(self) -> float:
        return float(self.per_request) * MONTH_S


def breakeven(below: Machines | Metered, above: Machines | Metered) -> float | None:
    """The mean rate above which `above` stays no dearer. None if it never is dearer, or never stops being so.

    Steps make costs cross more than once, so this is the last crossing.
    """
    if isinstance(above, Metered) or below.slope <= above.slope * (1 + 1e-9):
        return None
    price = float(above.per_month)
    last_possible = price * (1 + above.reserve) / (below.slope - above.slope)
    steps = np.arange(1, min(MAX_STEPS, int(last_possible / above.holds_per_s)) + 3)
    costs = price * (steps + above.reserve)
    if isinstance(below, Metered):
        cheaper_until = costs / below.slope
    else:
        cheaper_until = (np.ceil(costs / float(below.per_month) - 1e-9) - 1 - below.reserve) * below.holds_per_s
    dearer = np.flatnonzero(cheaper_until > (steps - 1) * above.holds_per_s * (1 + 1e-12))
    if not len(dearer) or dearer[-1] == len(steps) - 1:
        return None
    return float(min(cheaper_until[dearer[-1]], steps[dearer[-1]] * above.holds_per_s))
