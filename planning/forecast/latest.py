"""The plan and what goes with it, for pages: see capacity.latest."""

from datetime import date

from capacity.latest import Latest, latest
from capacity.models import Installation
from planning.forecast.calc.results import Plan
from planning.forecast.models import Scenario
from planning.forecast.plan import plan_key
from planning.forecast.record import TrackRecord
from planning.forecast.scenarios import ScenarioComparison, ScenarioEffects

JOBS = "planning.forecast.jobs"


def latest_plan(as_of: date | None = None, months: int = 12, scenario: Scenario | None = None) -> Latest[Plan]:
    day, pk = as_of or Installation.current().today(), scenario.pk if scenario else None
    return latest(
        plan_key(day, months, scenario),
        Plan,
        day,
        f"{JOBS}.refresh_plan",
        "Work out the plan",
        months=months,
        scenario=pk,
    )


def latest_record(as_of: date) -> Latest[TrackRecord]:
    return latest(f"track-record:{as_of}", TrackRecord, as_of, f"{JOBS}.refresh_record", "Score the forecasts")


def latest_comparison(as_of: date) -> Latest[ScenarioComparison]:
    return latest(
        f"scenarios:{as_of}", ScenarioComparison, as_of, f"{JOBS}.refresh_comparison", "Compare the scenarios"
    )


def latest_effects(scenario: Scenario, as_of: date) -> Latest[ScenarioEffects]:
    key, title = f"scenario:{scenario.pk}:{as_of}", f"Weigh the assumptions of {scenario}"
    return latest(key, ScenarioEffects, as_of, f"{JOBS}.refresh_effects", title, scenario=scenario.pk)
