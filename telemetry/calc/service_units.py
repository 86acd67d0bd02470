"""Service units: work that completed inside its class's latency targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from telemetry.calc.percentiles import is_enough, quantile, share_within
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
    value: float | None  # seconds, or a share for "errors"
    met: bool | None  # None when the data cannot tell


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

    shares = [
        share_within(h, limit) for metric, limit in limits_s.items() if (h := tally.histograms.get(metric)) and h.count
    ]
    high = completed * min((share.high for share in shares), default=1)
    if len(shares) < len(limits_s):
        return InTarget(0, None, high) if shares else InTarget()
    low = max(0, 1 - sum(1 - share.low for share in shares))
    return InTarget(completed * low, completed * math.prod(share.estimate for share in shares), high)


def add_in_target(parts: Sequence[tuple[InTarget, float]]) -> InTarget:
    """From each part and its completed requests. A part that is unknown widens the range by all of them."""
    if all(part.high is None or not completed for part, completed in parts) and any(p.high is None for p, _ in parts):
        return InTarget()
    if not parts:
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


def check(tally: Tally, targets: Targets) -> list[TargetResult]:
    results = [_check_latency(tally, target) for target in targets.latency]
    if (limit := targets.max_error_share) is not None:
        share = error_share(tally)
        results.append(
            TargetResult(f"errors <= {limit * 100:g}%", "errors", share, None if share is None else share <= limit)
        )
    return results


def _check_latency(tally: Tally, target: LatencyTarget) -> TargetResult:
    histogram, q = tally.histograms.get(target.metric), target.quantile
    value, met = None, None
    if histogram and histogram.count and q is None:
        value = histogram.mean
        met = None if value is None else value <= target.limit_s
    elif histogram and histogram.count and q is not None:
        value, share = quantile(histogram, q), share_within(histogram, target.limit_s)
        is_certain = share.low >= q or share.high < q
        if is_enough(histogram.count, q) and (value is not None or is_certain):
            met = share.estimate >= q - 1e-12
    return TargetResult(str(target), target.metric, value, met)


def unreported(tally: Tally, targets: Targets) -> list[str]:
    """The targeted metrics of which there is no measurement."""
    return [METRICS[metric].lower() for metric in targets.limits_s() if metric not in tally.histograms]
