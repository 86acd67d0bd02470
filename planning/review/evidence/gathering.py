"""The results on which a review rests."""

from dataclasses import dataclass
from datetime import date, timedelta

from capacity.models import Installation
from capacity.times import midnight
from planning.forecast.calc.results import Plan
from planning.forecast.calc.track import MonthScore
from planning.forecast.plan import current_plan
from planning.forecast.record import issue_forecasts, month_scores
from planning.performance.profiles import StaleBenchmark, stale_benchmarks
from telemetry.prometheus.drift import FleetState, fleet_state
from telemetry.prometheus.status import SourceStatuses, source_statuses
from telemetry.traffic.results import Summary
from telemetry.traffic.summary import summarise


@dataclass(frozen=True)
class Evidence:
    month: date
    as_of: date  # the day after the last one reviewed
    summary: Summary
    plan: Plan
    forecast_scores: list[MonthScore]
    fleet: FleetState
    sources: SourceStatuses
    stale_benchmarks: list[StaleBenchmark]

    @property
    def days(self) -> int:
        return (self.as_of - self.month).days


def gather(month: date, as_of: date) -> Evidence:
    """Also issues the forecast that the next review will score."""
    zone = Installation.current().zone
    start, end = midnight(month, zone), midnight(max(as_of, month + timedelta(days=1)), zone)
    start_s, end_s = int(start.timestamp()), int(end.timestamp())
    scores = [score for score in month_scores(month) if score.issued_on < as_of]
    issue_forecasts(as_of)
    return Evidence(
        month=month,
        as_of=as_of,
        summary=summarise(start, end),
        plan=current_plan(as_of),
        forecast_scores=scores,
        fleet=fleet_state(start_s, end_s),
        sources=source_statuses(start_s, end_s),
        stale_benchmarks=stale_benchmarks(),
    )
