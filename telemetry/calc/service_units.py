"""Service units: work that completed inside its class's latency targets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from telemetry.calc.histogram import Floats, Histogram
from telemetry.calc.percentiles import is_enough, nearest_rank, quantile, share_within
from telemetry.calc.targets import METRICS, LatencyTarget, Targets
from telemetry.calc.windows import Tally


@dataclass(frozen=True)
class InTarget:
    low: float | None = None
    estimate: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class TargetResult:
    target: str
    metric: str
    value: float | None  # seconds; a share for "errors" and, of days, for "deadline"; a score for "quality"
    met: bool | None  # None when the data cannot tell
    budget_used: float | None = None  # the misses that happened, over those that the target allows

    @property
    def unit(self) -> str:
        return {"errors": "share", "deadline": "share", "quality": "number"}.get(self.metric, "duration")


@dataclass(frozen=True)
class ErrorBudget:
    allowed_share: float
    allowed: float  # requests
    spent: float  # those that failed or were rejected
    used_share: float | None  # None when none are allowed


def in_target(tally: Tally, targets: Targets) -> InTarget:
    """Exact from request rows. Histograms do not say which requests met both of two limits, so they give a range."""
    limits_s, completed = targets.limits_s(), tally.completed
    if not completed:
        return InTarget(completed, completed, completed)
    if tally.in_target is not None:
        sure, unjudged = tally.in_target, tally.unjudged or 0
        if unjudged == completed and tally.histograms.keys().isdisjoint(limits_s):
            return InTarget()
        can_estimate = unjudged <= sure or not unjudged
        return InTarget(sure, sure * completed / (completed - unjudged) if can_estimate else None, sure + unjudged)

    reported = {metric: h for metric, h in tally.histograms.items() if metric in limits_s and h.count}
    shares = [share_within(h, limits_s[metric]) for metric, h in reported.items() if not h.is_mean_only]
    high = completed * min((share.high for share in shares), default=1)
    if len(shares) < len(limits_s):
        return InTarget(0, None, high) if shares else InTarget()
    low = max(0, 1 - sum(1 - share.low for share in shares))
    return InTarget(completed * low, completed * math.prod(share.estimate for share in shares), high)


def add_in_target(parts: Sequence[tuple[InTarget, float]]) -> InTarget:
    """From each part and its completed requests. A part that is unknown widens the range by all of them."""
    with_work = [part for part, completed in parts if completed]
    if not parts or (with_work and all(part.high is None for part in with_work)):
        return InTarget()
    estimates = [part.estimate for part, _ in parts if part.estimate is not None]
    return InTarget(
        math.floor(sum(part.low or 0 for part, _ in parts) + 1e-6),
        round(sum(estimates)) if len(estimates) == len(parts) else None,
        math.ceil(sum(completed if part.high is None else part.high for part, completed in parts) - 1e-6),
    )


def error_share(tally: Tally) -> float | None:
    """Failed and rejected requests, over all whose outcome is known."""
    if tally.failed is None and tally.rejected is None:
        return None
    lost = (tally.failed or 0) + (tally.rejected or 0)
    return lost / total if (total := lost + (tally.completed or 0)) else None


def error_budget(tally: Tally, targets: Targets) -> ErrorBudget | None:
    if targets.max_error_share is None or error_share(tally) is None:
        return None
    spent = (tally.failed or 0) + (tally.rejected or 0)
    allowed = targets.max_error_share * (spent + (tally.completed or 0))
    return ErrorBudget(targets.max_error_share, allowed, spent, spent / allowed if allowed else None)


def check(tally: Tally, targets: Targets, exact: Mapping[str, Floats] | None = None) -> list[TargetResult]:
    """`exact` holds every value of a metric, in rising order, where those are known."""
    results = [
        _check_values(exact[target.metric], target)
        if exact and target.metric in exact
        else _check_histogram(tally.histograms.get(target.metric), target)
        for target in targets.latency
    ]
    if (limit := targets.max_error_share) is not None:
        share, budget = error_share(tally), error_budget(tally, targets)
        met = None if share is None else share <= limit * (1 + 1e-9)
        used = budget.used_share if budget else None
        results.append(TargetResult(f"errors <= {limit * 100:g}%", "errors", share, met, used))
    return results


def _check_values(ordered: Floats, target: LatencyTarget) -> TargetResult:
    limit_s, q = target.limit_s * (1 + 1e-9), target.quantile
    if q is None:
        return TargetResult(str(target), target.metric, float(ordered.mean()), bool(ordered.mean() <= limit_s))
    value, used = nearest_rank(ordered, q), float(np.mean(ordered > limit_s)) / (1 - q)
    return TargetResult(
        str(target), target.metric, value if is_enough(len(ordered), q) else None, value <= limit_s, used
    )


def _check_histogram(histogram: Histogram | None, target: LatencyTarget) -> TargetResult:
    q = target.quantile
    if not histogram or not histogram.count or (q is not None and histogram.is_mean_only):
        return TargetResult(str(target), target.metric, None, None)
    if q is None:
        mean = histogram.mean
        return TargetResult(str(target), target.metric, mean, None if mean is None else mean <= target.limit_s)
    value, share = quantile(histogram, q), share_within(histogram, target.limit_s)
    is_certain = share.low >= q - 1e-12 or share.high < q - 1e-12
    if value is None and not is_certain:
        return TargetResult(str(target), target.metric, None, None)
    met = share.estimate >= q - 1e-12 if is_certain or value is None else value <= target.limit_s
    return TargetResult(str(target), target.metric, value, met, (1 - share.estimate) / (1 - q))


def without_share(units: InTarget, share_below: float | None) -> InTarget:
    """Takes out the work that releases below the quality floor served. None: some of it, but how much is unknown."""
    if share_below == 0:
        return units
    if share_below == 1:
        return InTarget(0, 0, 0)
    is_known = share_below is not None and units.estimate is not None
    return InTarget(0, units.estimate * (1 - share_below) if is_known else None, units.high)  # type: ignore[operator]


def unreported(tally: Tally, targets: Targets) -> list[str]:
    """The targeted metrics of which there is no measurement."""
    known = [metric for metric, histogram in tally.histograms.items() if not histogram.is_mean_only]
    return [METRICS[metric].lower() for metric in targets.limits_s() if metric not in known]
