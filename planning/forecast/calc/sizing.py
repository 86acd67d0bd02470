"""From paths of a pool's peak rate to replicas and dates."""

import math
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from capacity.times import add_months
from planning.forecast.calc.paths import cases
from planning.forecast.calc.results import PoolCase, PoolMonth
from telemetry.calc.histogram import Floats


@dataclass(frozen=True)
class Supply:
    replicas: int
    reserve: int
    replica_rate: float | None

    @property
    def limit_rate(self) -> float | None:
        return None if self.replica_rate is None else self.replicas * self.replica_rate

    @property
    def firm_rate(self) -> float | None:
        return None if self.replica_rate is None else max(0, self.replicas - self.reserve) * self.replica_rate

    def needed(self, peak_rate: float) -> int | None:
        return whole(peak_rate / self.replica_rate) + self.reserve if self.replica_rate else None


def whole(amount: float) -> int:
    """Rounded up, forgiving the last bit of a float."""
    return math.ceil(amount - 1e-9)


def month_starts(as_of: date, months: int) -> list[date]:
    return [add_months(as_of, offset) for offset in range(months)]


def size(paths: Floats | None, as_of: date, months: int, supply: Supply) -> dict[str, PoolCase]:
    """`paths` runs from `as_of` to the end of the last month. Peaks are taken on each path, and then each case."""
    starts = month_starts(as_of, months)
    if paths is None:
        unknown = PoolCase(None, None, [PoolMonth(f"{start:%Y-%m}", None, None) for start in starts])
        return {"normal": unknown, "high": unknown}
    monthly = cases(np.maximum.reduceat(paths, [max(0, (start - as_of).days) for start in starts], axis=1))
    running = cases(np.maximum.accumulate(paths, axis=1))

    def passes(case: str, rate: float | None) -> date | None:
        if rate is None or not supply.replica_rate:
            return None
        over = np.flatnonzero(running[case] > rate)
        return as_of + timedelta(days=int(over[0])) if len(over) else None

    return {
        case: PoolCase(
            passes(case, supply.firm_rate),
            passes(case, supply.limit_rate),
            [
                PoolMonth(f"{start:%Y-%m}", peak, supply.needed(peak))
                for start, peak in zip(starts, monthly[case].tolist(), strict=True)
            ],
        )
        for case in ("normal", "high")
    }
