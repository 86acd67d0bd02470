"""What a plan needs of a class's demand, and the data turned out not to show, or to contradict."""

from collections.abc import Iterable
from datetime import date, timedelta

import numpy as np
from django import forms
from django.db.models import Count
from django.http import QueryDict

from capacity.display.units import count, day, duration, listed, plural, rate
from capacity.models import Installation
from capacity.times import days_between
from planning.demand.routing import pool_mix
from planning.demand.traffic import RECENT_DAYS, Traffic, active_traffic
from planning.forecast.calc.history import why_no_forecast
from planning.forecast.outlook import STALE_AFTER_DAYS, history_of
from planning.plan.calc.results import Plan
from planning.start.entries import Entries
from planning.start.made import Made
from telemetry.calc.windows import DAY_S
from telemetry.fleet.models import Pool, Workload
from telemetry.models import DailyDemand, StoredPoint

LENGTHS = ("input_tokens", "output_tokens")
BEYOND_BELIEF = 2  # times what a pool can hold, as its demand's mean


class GapForm(forms.Form):
    """It has only the fields that its class needs."""

    expected_per_day = forms.FloatField(label="Requests a day", min_value=0, max_value=10**13)
    input_tokens = forms.FloatField(label="Tokens in a typical prompt", min_value=1, max_value=10**8)
    output_tokens = forms.FloatField(label="Tokens in a typical answer", min_value=0, max_value=10**8)

    def __init__(self, data: QueryDict | None, traffic: Traffic, made: Made) -> None:
        self.workload = workload = traffic.workload
        stated = {name: getattr(workload, name) for name in self.base_fields}
        super().__init__(data, prefix=f"class{workload.pk}")
        self.initial = {name: f"{value:.15g}" for name, value in stated.items() if value is not None}
        lacks = {name: getattr(traffic, name) in (None, stated[name]) for name in LENGTHS}
        lacks["expected_per_day"] = last_day_of(traffic) is None and not traffic.targets.deadline
        for name, is_lacking in lacks.items():
            if not is_lacking or (stated[name] is not None and workload not in made):
                del self.fields[name]
        if "expected_per_day" in self.fields:
            self._tell_of_demand(traffic)
        tested = [point for pool in workload.pools for point in StoredPoint.of(pool.profile)] if self.fields else []
        for name in self.fields.keys() & LENGTHS:
            if lengths := [length for point in tested if (length := getattr(point, name))]:
                self.fields[name].help_text = f"The load test had {count(float(np.median(lengths)))}."

    def _tell_of_demand(self, traffic: Traffic) -> None:
        """Less than a day is no guide to one, so it is told and not filled in."""
        said, seen_s = "A forecast needs two weeks.", sum(each.counted_s for each in traffic.days[-RECENT_DAYS:])
        if traffic.mean_per_s and seen_s:
            per_day = float(f"{traffic.mean_per_s * DAY_S:.2g}")
            said += f" The {duration(seen_s)} seen would make {count(per_day)} a day."
            if seen_s >= DAY_S:
                self.initial.setdefault("expected_per_day", f"{per_day:.15g}")
        self.fields["expected_per_day"].help_text = said

    def save(self, entries: Entries) -> None:
        entries.put("classes", self.workload.name, self.cleaned_data, self.workload)


def served_traffic(among: Iterable[Workload] | None = None) -> list[Traffic]:
    """Its last weeks with data, and what today has shown so far."""
    traffic = active_traffic(Installation.current().today() + timedelta(days=1), among, 2 * RECENT_DAYS)
    return [each for each in traffic if each.workload.pool_ids and each.workload.unit == "request"]


def gap_forms(data: QueryDict | None, made: Made) -> list[GapForm]:
    """A class with four weeks of requests and their lengths lacks nothing, so its history is not read."""
    whole_days = DailyDemand.objects.filter(arrived__gt=0, input_tokens__gt=0, output_tokens__isnull=False)
    known = whole_days.values("workload").alias(days=Count("day")).filter(days__gte=RECENT_DAYS)
    traffic = served_traffic(Workload.objects.exclude(pk__in=known.values("workload")))
    return [form for each in traffic if (form := GapForm(data, each, made)).fields]


def last_day_of(traffic: Traffic) -> date | None:
    """Of its history before today, if that is enough for a forecast."""
    history = {when: peak for when, peak in history_of(traffic).items() if when < traffic.as_of - timedelta(days=1)}
    days = days_between(min(history), max(history) + timedelta(days=1)) if history else []
    return None if why_no_forecast(np.array([history.get(when) for when in days], float)) else days[-1]


def day_to_plan_from(traffic: list[Traffic]) -> tuple[date | None, str]:
    """None for today. Old demand gives today no forecast, so if all of it is old, the day after it ends."""
    today = Installation.current().today()
    ends = {each.workload.name: last for each in traffic if (last := last_day_of(each))}
    old = {name: last for name, last in ends.items() if (today - last).days - 1 > STALE_AFTER_DAYS}
    if not old:
        return None, ""
    last = max(old.values())
    said = f"The demand of {listed(list(old))} ends {'on' if len(old) == 1 else 'by'} {day(last)}"
    if len(old) < len(ends):
        return None, f"{said}, too long ago for a forecast. Bring newer data to plan it."
    return last + timedelta(days=1), f"{said}, so the plan is as of the day after. Bring newer data before you sign."


def contradictions(plan: Plan, traffic: list[Traffic]) -> list[str]:
    """A pool that cannot have served the demand that was seen is more likely described wrongly than that short."""
    found, pools = [], {pool.name: pool for pool in Pool.active()}
    for each in plan.pools:
        if each.limit_rate and not each.at_least and each.name in pools:
            parts = pool_mix(pools[each.name], traffic)[0].parts
            seen_per_s = sum((own.mean_per_s or 0) * share for own, share in parts if own.days)
            if seen_per_s > BEYOND_BELIEF * each.limit_rate:
                found.append(
                    f"Check your answers before you sign: {each.name}, with {plural(each.replicas, 'replica')}, would "
                    f"hold {rate(each.limit_rate)}, yet its demand has averaged {rate(seen_per_s)}. If it served that, "
                    "then its model, GPU or replicas are wrong, or a file does not count requests."
                )
    return found
