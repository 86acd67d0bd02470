"""What a pool should hold, from the paths of its load and the range of its replica rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from planning.forecast.calc.paths import cases
from planning.plan.calc.ordering import expected_levels, level_to_hold
from planning.plan.calc.schedule import Wants
from planning.sizing.calc.replicas import Packing
from telemetry.calc.histogram import Floats

MONTH_DAYS = 31
DATING_PATHS = 500  # enough to date an order


@dataclass(frozen=True)
class Stakes:
    lead_days: int = 0
    term_days: int = 0  # for which a new machine must be paid
    shortfall_cost: float = 20  # a missing machine's day over a held one's
    covers_high_case: bool = False


class Risk:
    """`peaks` is (paths, days), and a replica holds `per_s` of them. Each path also draws a rate from its range."""

    def __init__(self, peaks: Floats, per_s: float = 1, rate_range: tuple[float, float] = (1, 1)) -> None:
        """The range is in shares of the estimate."""
        self._peaks, self._per_s, (low, high) = peaks, per_s, rate_range
        chances = np.random.default_rng(2026).random(len(peaks))
        rates = np.interp(chances, [0.05, 0.5, 0.95], [min(max(low, 0.05), 1), 1, max(high, 1)])
        self._rates = rates[:, None]
        self.is_rate_in_doubt = low < 1
        self.days = peaks.shape[1]
        self.daily = cases(self.busy())

    def busy(self, first: int = 0, end: int | None = None, *, about_paths: int | None = None) -> Floats:
        """The load on those days, in replicas at the estimated rate. Too large to keep beside `peaks`."""
        step = max(1, len(self._peaks) // about_paths) if about_paths else 1
        return self._peaks[::step, first:end] / self._per_s

    def drawn(self, first: int = 0, end: int | None = None) -> Floats:
        """The load on those days, at each path's own rate."""
        load: Floats = self.busy(min(first, self.days - 1), end) / self._rates
        return load

    def high_case(self, first: int, end: int) -> float:
        return float(cases(self.busy(first, end).max(axis=1))["high"])

    def level(self, first: int, end: int, stakes: Stakes) -> float:
        """To hold from `first`, if the next order can arrive by `end`."""
        first, end = min(first, self.days - 1), min(end, self.days)
        if stakes.covers_high_case:
            return self.high_case(0, end)
        best = partial(level_to_hold, shortfall_cost=stakes.shortfall_cost, term_days=stakes.term_days)
        level = best(self.busy(), first, end)
        if self.is_rate_in_doubt:  # a load test would settle that, so it buys nothing beyond the high case
            level = max(level, min(best(self.drawn(), first, end), self.high_case(first, end)))
        return max(level, self._expected(first, end, stakes))

    def _expected(self, first: int, end: int, stakes: Stakes) -> float:
        """A rise that the normal case has for good is ordered for, even if it comes on the last day."""
        normal = self.daily["normal"]
        if stakes.shortfall_cost < 4:
            return 0
        peak, after = float(normal[first:end].max()), normal[end - 1 : end + MONTH_DAYS]
        return min(peak, float(np.quantile(after, 0.75))) if stakes.term_days else peak

    def days_at_risk(self, first: int, firm: float) -> float:
        """Of a month."""
        return float((self.drawn(first, first + MONTH_DAYS) > firm + 1e-9).mean() * MONTH_DAYS)

    def missing_replicas(self, first: int, replicas: float, packing: Packing) -> float:
        """On an average day of a month."""
        month = self.drawn(first, first + MONTH_DAYS)
        return float(np.maximum(np.ceil(month - 1e-9) - packing.firm(replicas), 0).mean())

    def wants(self, reviews: Sequence[int], release_days: Sequence[int], stakes: Stakes, last_day: int) -> Wants:
        lead = stakes.lead_days
        count = max(1, sum(review + lead <= min(last_day, self.days - 1) for review in reviews[:-1]))
        windows = [(reviews[at] + lead, reviews[at + 1] + lead) for at in range(count)]
        if stakes.covers_high_case:
            likely = cases(np.maximum.accumulate(self.busy(), axis=1))["high"]
            levels = [float(likely[min(end, self.days) - 1]) for _, end in windows]
        else:
            chance = min(0.5, 1 / stakes.shortfall_cost)
            likely = np.quantile(self.busy(about_paths=DATING_PATHS), 1 - chance, axis=0)
            likely = np.minimum(likely, self.daily["high"]) if stakes.shortfall_cost <= 20 else likely
            levels = [self.level(*windows[0], stakes), *self._later(reviews[:count], windows, stakes)]
        until = {day: day + lead + 2 * MONTH_DAYS for day in release_days if day < self.days}
        keep = {day: float(cases(self.drawn(day, end).max(axis=1))["high"]) for day, end in until.items()}
        return Wants(levels, likely, keep | {0: max(keep[0], levels[0])}, last_day)

    def _later(self, reviews: Sequence[int], windows: Sequence[tuple[int, int]], stakes: Stakes) -> list[float]:
        if len(reviews) < 2:
            return []
        levels = expected_levels(
            self.busy(),
            list(reviews),
            stakes.lead_days,
            shortfall_cost=stakes.shortfall_cost,
            term_days=stakes.term_days,
        )
        return [
            max(level, self._expected(first, min(end, self.days), stakes))
            for level, (first, end) in zip(levels[1:], windows[1:], strict=True)
        ]
