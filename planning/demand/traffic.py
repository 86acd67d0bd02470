"""A class's recent traffic, as sizing and costing need it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from datetime import date, timedelta
from functools import cached_property

import numpy as np
from django.db.models import F, Window
from django.db.models.functions import RowNumber

from capacity.display.units import number, plural
from capacity.models import Installation
from capacity.times import midnight_s, moment_at
from planning.demand.models import Exclusion
from telemetry.calc.evidence import Support
from telemetry.calc.histogram import Floats
from telemetry.calc.rollups import DayDemand
from telemetry.calc.targets import Targets
from telemetry.calc.windows import DAY_S
from telemetry.fleet.fleet import Fleet
from telemetry.fleet.models import Pool, Workload
from telemetry.models import DailyDemand, Hour
from telemetry.prometheus.served import observed_shares, repeated_shares

RECENT_DAYS, MAX_DAYS = 28, 730
DEFAULT_PEAK_TO_MEAN = 2.5  # public chat and API traces give 2.5 and 6.8


@dataclass(frozen=True)
class Routing:
    """How classes were seen to use pools in the four weeks before `as_of`. Read when first asked for."""

    as_of: date

    @cached_property
    def shares(self) -> dict[int, dict[int, float]]:
        """By class and pool."""
        return observed_shares(*self._range_s)

    @cached_property
    def repeated(self) -> dict[int, dict[int, float]]:
        """By pool and class: the part that another class of the pool has counted."""
        return repeated_shares(*self._range_s)

    @cached_property
    def _range_s(self) -> tuple[int, int]:
        zone = Installation.current().zone
        return midnight_s(self.as_of - timedelta(days=RECENT_DAYS), zone), midnight_s(self.as_of, zone)


@dataclass(frozen=True)
class Traffic:
    """Figures are those of the last 28 days with data before `as_of`."""

    workload: Workload
    as_of: date
    targets: Targets
    days: list[DayDemand]  # up to two years, oldest first, without those that are excluded
    mean_per_s: float | None
    peak_per_s: float | None  # the busiest hour times the burst ratio
    burst_ratio: float
    peak_to_mean: float  # a day's busiest hour over its mean
    input_tokens: float | None
    output_tokens: float | None
    assumptions: list[str]
    routing: Routing | None = field(default=None, repr=False)

    @cached_property
    def pools(self) -> dict[int, Pool]:
        """The class's, by id."""
        return {pool.pk: pool for pool in self.workload.pools}

    def busiest_hour_per_s(self, day: DayDemand) -> float | None:
        return _busiest_hour(day, self.peak_to_mean)


@dataclass(frozen=True)
class Mix:
    """The traffic that one group of replicas serves: each class, and the share of it that goes there."""

    parts: Sequence[tuple[Traffic, float]]
    pool: Pool | None = None

    @cached_property
    def targets(self) -> Targets:
        """Every class's, since they share the replicas."""
        each = [traffic.targets for traffic, _ in self.parts]
        errors = [targets.max_error_share for targets in each if targets.max_error_share is not None]
        return Targets(tuple(dict.fromkeys(t for targets in each for t in targets.latency)), min(errors, default=None))

    def mean_length(self, tokens: str) -> float | None:
        """Mean "input_tokens" or "output_tokens", over the classes that know it."""
        known = [
            (length, (t.mean_per_s or 1e-9) * share)
            for t, share in self.parts
            if (length := getattr(t, tokens)) is not None
        ]
        weight = sum(weight for _, weight in known)
        return sum(length * weight for length, weight in known) / weight if weight else None


def traffic_of(workload: Workload, as_of: date) -> Traffic:
    return traffic_of_each([workload.on(as_of)], as_of)[0]


def active_traffic(as_of: date, among: Iterable[Workload] | None = None, most_days: int = MAX_DAYS) -> list[Traffic]:
    classes = Fleet().on(as_of).classes
    chosen = set(classes if among is None else among)
    return traffic_of_each([each for each in classes if each in chosen], as_of, most_days)


def traffic_of_each(workloads: Iterable[Workload], as_of: date, most_days: int = MAX_DAYS) -> list[Traffic]:
    """In two queries, if the classes' `target_sets` are prefetched."""
    workloads = list(workloads)
    days: dict[int, list[DayDemand]] = {workload.pk: [] for workload in workloads}
    rows = DailyDemand.objects.filter(workload__in=list(days), day__lt=as_of)
    rows = rows.alias(age=Window(RowNumber(), partition_by=F("workload"), order_by="-day")).filter(age__lte=most_days)
    for workload_id, *values in rows.order_by("day").values_list("workload", *(f.name for f in fields(DayDemand))):
        days[workload_id].append(DayDemand(*values))
    exclusions = list(Exclusion.objects.filter(first_day__lt=as_of))
    routing = Routing(as_of)
    return [_traffic(workload, routing, days[workload.pk], exclusions) for workload in workloads]


def hourly_shapes(workloads: Iterable[Workload], as_of: date) -> dict[Workload, Floats]:
    """Demand in each local hour over the day's mean, in the last four weeks. Left out if an hour was never seen."""
    zone, by_id = Installation.current().zone, {workload.pk: workload for workload in workloads}
    first_s, end_s = midnight_s(as_of - timedelta(days=RECENT_DAYS), zone), midnight_s(as_of, zone)
    rows = Hour.objects.filter(workload__in=list(by_id), start_s__gte=first_s, start_s__lt=end_s, arrived__isnull=False)
    sums: dict[int, Floats] = defaultdict(lambda: np.zeros((2, 24)))
    for workload_id, start_s, arrived, counted_s in rows.values_list(
        "workload", "start_s", "arrived", F("observed_s") + F("estimated_s")
    ):
        sums[workload_id][:, moment_at(start_s).astimezone(zone).hour] += arrived, counted_s
    rates = {pk: arrived / seen_s for pk, (arrived, seen_s) in sums.items() if seen_s.all() and arrived.any()}
    return {by_id[pk]: rate / rate.mean() for pk, rate in rates.items()}


def _traffic(workload: Workload, routing: Routing, stored: list[DayDemand], exclusions: list[Exclusion]) -> Traffic:
    as_of, days = routing.as_of, stored
    for left_out in (each for each in exclusions if each.workload_id in (None, workload.pk)):
        days = [day for day in days if not left_out.first_day <= day.day <= left_out.last_day]
    recent, excluded = days[-RECENT_DAYS:], len(stored) - len(days)
    notes = [f"{plural(excluded, 'day is', 'days are')} excluded from {workload}'s history."] if excluded else []
    peak_to_mean, peak_note = _peak_to_mean(workload, days)
    burst_ratio, burst_note = _burst_ratio(workload, recent)
    counted_s = sum(day.counted_s for day in recent)
    mean_per_s = sum(day.arrived for day in recent) / counted_s if counted_s else None
    hours = [rate for day in recent if (rate := _busiest_hour(day, peak_to_mean)) is not None]
    windows = [day.peak_window_per_s for day in recent if day.peak_window_per_s]
    if mean_per_s is None and workload.expected_per_day is not None:
        mean_per_s = workload.expected_per_day / DAY_S

    if hours:
        peak_per_s: float | None = max(hours) * burst_ratio
        notes += [burst_note, peak_note if any(d.peak_hour_per_s is None and d.mean_per_s for d in days) else ""]
    elif windows:
        peak_per_s = max(windows)
        notes.append(f"{workload} has no whole day of data, so its peak is the busiest five minutes seen.")
    else:
        peak_per_s = None if mean_per_s is None else mean_per_s * peak_to_mean * burst_ratio
        notes += [burst_note, peak_note] if mean_per_s else []
    return Traffic(
        workload=workload,
        as_of=as_of,
        targets=workload.targets_on(as_of),
        days=days,
        mean_per_s=mean_per_s,
        peak_per_s=peak_per_s,
        burst_ratio=burst_ratio,
        peak_to_mean=peak_to_mean,
        input_tokens=_mean_length(workload, days, "input_tokens"),
        output_tokens=_mean_length(workload, days, "output_tokens"),
        assumptions=[note for note in notes if note],
        routing=routing,
    )


def _busiest_hour(day: DayDemand, peak_to_mean: float) -> float | None:
    if day.peak_hour_per_s is not None:
        return day.peak_hour_per_s
    return None if day.mean_per_s is None else day.mean_per_s * peak_to_mean


def _peak_to_mean(workload: Workload, days: list[DayDemand]) -> tuple[float, str]:
    own = [day.peak_hour_per_s / day.mean_per_s for day in days if day.peak_hour_per_s and day.mean_per_s]
    if len(own) >= 7:
        ratio, why = float(np.median(own[-RECENT_DAYS:])), "as in its finer data"
    elif workload.peak_to_mean:
        ratio, why = workload.peak_to_mean, "as stated"
    else:
        ratio, why = DEFAULT_PEAK_TO_MEAN, "the default"
    return (
        ratio,
        f"Daily totals cannot show {workload}'s busiest hour. "
        f"It is taken as {number(ratio)} times the day's mean, {why}.",
    )


def _burst_ratio(workload: Workload, recent: list[DayDemand]) -> tuple[float, str]:
    if own := [day.burst_ratio for day in recent if day.burst_ratio]:
        return float(np.quantile(own, 0.9)), ""
    ratio, why = (workload.burst_ratio, "as stated") if workload.burst_ratio else (1.0, "the default")
    return (
        ratio,
        f"{workload} has no five-minute data to show bursts within the hour. "
        f"Its burst ratio is {number(ratio)}, {why}.",
    )


def _mean_length(workload: Workload, days: list[DayDemand], tokens: str) -> float | None:
    known = [(total, day.sized) for day in days if day.sized and (total := getattr(day, tokens)) is not None][
        -RECENT_DAYS:
    ]
    stated: float | None = getattr(workload, tokens)
    support = Support(sum(sized for _, sized in known), sum(day.arrived for day in days[-RECENT_DAYS:]))
    return sum(total for total, _ in known) / support.known if known and support.gives_a_figure else stated
