"""Service units and percentiles over any range."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

from django.db.models import Sum

from capacity.display.units import duration, listed, share
from capacity.models import Installation
from capacity.times import day_at, midnight_s
from telemetry.calc import requests, service_units
from telemetry.calc.percentiles import QUANTILES, Distribution, describe, describe_values
from telemetry.calc.service_units import InTarget, TargetResult
from telemetry.calc.signals import mean_of
from telemetry.calc.targets import METRICS, Targets
from telemetry.calc.windows import DEMAND, PROMETHEUS, REQUESTS, Tally, Window, add
from telemetry.fleet.models import Pool, Workload
from telemetry.traffic import read
from telemetry.traffic.blocks import blocks_of, request_rows

EXACT_ROWS = 300_000  # up to this many request rows, percentiles come from the rows themselves
DISAGREEMENT = 0.05


@dataclass(frozen=True)
class ClassSummary:
    name: str
    arrived: float | None
    rejected: float | None
    failed: float | None
    completed: float | None
    in_target: InTarget
    input_tokens: float | None
    output_tokens: float | None
    coverage: float
    latency: dict[str, Distribution]
    warnings: list[str]
    targets: list[TargetResult] = field(default_factory=list)  # those in effect at the end of the range
    origins: list[str] = field(default_factory=list)

    @property
    def in_target_share(self) -> float | None:
        """Of the requests whose outcome is known."""
        total = (self.completed or 0) + (self.failed or 0) + (self.rejected or 0)
        return min(1, self.in_target.estimate / total) if total and self.in_target.estimate is not None else None

    @property
    def meets_targets(self) -> bool | None:
        verdicts = [target.met for target in self.targets]
        return False if False in verdicts else True if verdicts and None not in verdicts else None


@dataclass(frozen=True)
class PoolSummary:
    name: str
    replicas_mean: float | None
    running_mean: float | None
    waiting_mean: float | None
    kv_use_mean: float | None
    gpu_watts_mean: float | None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    from_: datetime
    to: datetime
    classes: list[ClassSummary]
    pools: list[PoolSummary]
    warnings: list[str] = field(default_factory=list)


def summarise(start: datetime, end: datetime) -> Summary:
    zone = Installation.current().zone
    classes = [summarise_class(w, start, end, zone) for w in Workload.active().prefetch_related("target_sets")]
    warnings = [] if classes else ["There are no classes yet. Apply a set-up file."]
    return Summary(start, end, classes, [summarise_pool(pool, start, end) for pool in Pool.active()], warnings)


def summarise_pool(pool: Pool, start: datetime, end: datetime) -> PoolSummary:
    states = read.states(pool, int(start.timestamp()), int(end.timestamp()))
    means = {name: mean_of(states, name) for name in ("replicas", "running", "waiting", "kv_use", "gpu_watts")}
    missing = [name for name, value in means.items() if value is None]
    warnings = [f"No source reported {listed(missing)} for this pool in the range."] if missing else []
    return PoolSummary(pool.name, **{f"{name}_mean": value for name, value in means.items()}, warnings=warnings)


def summarise_class(workload: Workload, start: datetime, end: datetime, zone: ZoneInfo) -> ClassSummary:
    start_s = int(start.timestamp())
    end_s = max(start_s + 1, int(end.timestamp()))
    changes = [midnight_s(day, zone) for day in workload.target_changes()]
    by_origin: dict[str, list[Tally]] = {}
    units, is_spread, targets = [], False, Targets()
    for first_s, last_s in pairwise([start_s, *(cut for cut in changes if start_s < cut < end_s), end_s]):
        targets = workload.targets_on(day_at(first_s, zone))
        windows = read.covering(workload, first_s, last_s, zone)
        is_spread |= any(w.origin != REQUESTS and (w.start_s < first_s or w.end_s > last_s) for w in windows)
        for origin in dict.fromkeys(window.origin for window in windows):
            tally = add([_inside(workload, w, first_s, last_s, targets) for w in windows if w.origin == origin])
            by_origin.setdefault(origin, []).append(tally)
            if tally.completed is not None:
                units.append((service_units.in_target(tally, targets), tally.completed))

    origins = {origin: add(tallies) for origin, tallies in by_origin.items()}
    total = add(list(origins.values()))
    counts = Tally() if total.refused_s else total
    latency = _latency(workload, origins, total, start_s, end_s)
    coverage = min(1.0, total.observed_s / (end_s - start_s))
    warnings = _warnings(origins, total, targets, coverage) + _withheld(latency)
    if is_spread:
        warnings.append("The range cuts through a window, whose work is taken to be spread evenly.")
    return ClassSummary(
        name=workload.name,
        arrived=_tidy(counts.arrived),
        rejected=_tidy(counts.rejected),
        failed=_tidy(counts.failed),
        completed=_tidy(counts.completed),
        in_target=InTarget() if total.refused_s else service_units.add_in_target(units),
        input_tokens=_tidy(counts.input_tokens),
        output_tokens=_tidy(counts.output_tokens),
        coverage=coverage,
        latency=latency,
        warnings=warnings,
        targets=[_with_exact(result, latency, targets) for result in service_units.check(total, targets)],
        origins=list(origins),
    )


def _inside(workload: Workload, window: Window, start_s: int, end_s: int, targets: Targets) -> Tally:
    part = window.clipped(start_s, end_s)
    if part is window or window.origin != REQUESTS:
        return part.tally
    rows = request_rows(workload, part.start_s, part.end_s)
    exact = add([w.tally for w in requests.windows_of(rows, [], targets.limits_s(), part.start_s, part.end_s)])
    return replace(exact if len(rows) else part.tally.scaled(0), observed_s=part.tally.observed_s)


def _latency(
    workload: Workload, origins: dict[str, Tally], total: Tally, start_s: int, end_s: int
) -> dict[str, Distribution]:
    exact = {}
    if PROMETHEUS not in origins and not total.histograms.keys().isdisjoint(METRICS):
        stored_rows = blocks_of(workload, REQUESTS, start_s, end_s).aggregate(rows=Sum("rows"))["rows"] or 0
        if stored_rows <= EXACT_ROWS:
            exact = {
                m: describe_values(x) for m, x in requests.latencies(request_rows(workload, start_s, end_s)).items()
            }
    return {m: exact[m] if m in exact and exact[m].count else describe(total.histograms.get(m)) for m in METRICS}


def _with_exact(result: TargetResult, latency: dict[str, Distribution], targets: Targets) -> TargetResult:
    """A verdict agrees with the percentile that is shown beside it."""
    target = next((target for target in targets.latency if str(target) == result.target), None)
    value = getattr(latency[target.metric], target.statistic, None) if target else None
    return (
        result
        if target is None or value is None
        else replace(result, value=value, met=value <= target.limit_s * (1 + 1e-9))
    )


def _warnings(origins: dict[str, Tally], total: Tally, targets: Targets, coverage: float) -> list[str]:
    if not origins:
        return ["There is no data in this range."]
    warnings = []
    if total.refused_s:
        warnings.append(
            "The counts are unknown, because a counter keeps falling and rising, as when several workers share one "
            "scrape address. Scrape each worker by itself."
        )
    if coverage < 0.995:
        warnings.append(f"Only {share(coverage)} of the range was observed. The rest is unknown, not zero.")
    if total.estimated_s:
        warnings.append(f"Counts during {duration(total.estimated_s)} without scrapes were spread evenly over the gap.")
    if total.contested and (difference := (total.uncounted or 0) / total.contested) > DISAGREEMENT:
        warnings.append(f"Overlapping kinds of data differ by {share(difference)}. The larger count was used.")
    if DEMAND in origins and (stated := origins[DEMAND].arrived) and total.arrived:
        part = "All arrivals" if stated >= total.arrived else f"{share(stated / total.arrived)} of arrivals"
        warnings.append(f"{part} come from demand tables, which say nothing of outcomes or latency.")
    if total.completed and total.failed is None:
        warnings.append("The data does not say which requests failed or were rejected.")
    if total.arrived and (total.sized or 0) < 0.9 * (total.arrived - (total.rejected or 0)):
        warnings.append(f"Tokens are known for {share((total.sized or 0) / total.arrived)} of arrivals.")
    if total.completed and (missing := service_units.unreported(total, targets)):
        warnings.append(f"Service units cannot be counted exactly: the data has no {listed(missing)}.")
    elif total.completed and total.histograms.keys().isdisjoint(METRICS):
        warnings.append("The data has no latencies.")
    return warnings


def _withheld(latency: dict[str, Distribution]) -> list[str]:
    names = [f"{m} {name}" for m, d in latency.items() for name in QUANTILES if d.count and getattr(d, name) is None]
    if not names:
        return []
    return [f"Only a range is known for {listed(names)}: too few requests, or the histogram's first or last bucket."]


def _tidy(value: float | None) -> float | None:
    """Whole counts as integers, without the dust left by spreading them over windows."""
    return None if value is None else round(value) if abs(value - round(value)) < 1e-3 else round(value, 3)
