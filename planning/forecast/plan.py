"""The plan: for each pool, demand against supply, and the day by which to order."""

from datetime import date, timedelta
from typing import Any

import numpy as np

from capacity.display.units import listed
from capacity.errors import InputError
from capacity.models import Installation
from capacity.stored import stored
from capacity.times import add_months
from planning.cost.prices import machine_month
from planning.forecast.calc.paths import cases
from planning.forecast.calc.results import FleetCase, FleetMonth, OfferPlan, Plan, PoolPlan, WeeklyPeaks
from planning.forecast.calc.sizing import Supply, month_starts, size, whole
from planning.forecast.outlook import Outlook, outlook
from planning.performance.rates import replica_rate
from planning.traffic import Mix, Traffic, traffic_of
from telemetry.calc.histogram import Floats
from telemetry.fleet.models import Offer, Pool, Workload

MAX_MONTHS = 18
PROVISIONAL_REACH = timedelta(days=92)


def current_plan(as_of: date | None = None, months: int = 12) -> Plan:
    day = as_of or Installation.current().today()
    return stored(f"plan:{day}:{months}", Plan, lambda: make_plan(day, months))


def make_plan(as_of: date, months: int = 12) -> Plan:
    """Uses only the data before `as_of`."""
    if not 1 <= months <= MAX_MONTHS:
        raise InputError(f"months: {months} is not between 1 and {MAX_MONTHS}.")
    workloads = list(Workload.active().prefetch_related("target_sets", "pool", "source"))
    traffic = [traffic_of(workload, as_of) for workload in workloads]
    pools = list(Pool.active().select_related("profile__hardware", "offer"))
    plans = {pool: _plan_pool(pool, traffic, as_of, months) for pool in pools}
    offers = dict.fromkeys(pool.offer for pool in pools if pool.offer)
    fleet = [
        _plan_offer(offer, {p: plan for p, plan in plans.items() if p.offer == offer}, as_of, months)
        for offer in offers
    ]

    warnings = [] if pools else ["There are no pools yet. Add one to the set-up."]
    if unplaced := [workload.name for workload in workloads if not workload.pool.all()]:
        warnings.append(f"Not planned, for want of a pool: {listed(unplaced)}.")
    if unsized := [plan.name for plan in plans.values() if not plan.is_sized]:
        warnings.append(f"Could not be sized, and counted at today's size in totals: {listed(unsized)}.")
    if unpriced := [pool.name for pool in pools if not pool.offer]:
        warnings.append(f"Not in the fleet's totals, for want of an offer: {listed(unpriced)}.")
    return Plan(as_of, Installation.current().currency, list(plans.values()), fleet, warnings)


def pool_mix(pool: Pool, traffic: list[Traffic]) -> tuple[Mix, list[str]]:
    """The pool's classes with their shares, and what had to be assumed."""
    parts, notes = [], []
    for own in (each for each in traffic if pool in each.workload.pool.all()):
        workload = own.workload
        pools = [other for other in workload.pool.all() if not other.archived]
        stated = {other: workload.shares.get(str(other.pk)) for other in pools}
        weights = {other: other.most_replicas or 1 for other in pools} if None in stated.values() else stated
        if len(pools) > 1 and weights is not stated:
            notes.append(f"{workload} is split between its pools by their replicas. State its shares to change that.")
        parts.append((own, weights[pool] / (sum(weights.values()) or 1)))
    return Mix(parts, pool), notes


def _plan_pool(pool: Pool, traffic: list[Traffic], as_of: date, months: int) -> PoolPlan:
    mix, assumptions = pool_mix(pool, traffic)
    rate = replica_rate(pool.profile, mix)
    supply = Supply(pool.most_replicas, pool.reserve, rate.per_s)
    days = (add_months(as_of, months) - as_of).days
    outlooks = [(outlook(own, days), share * own.burst_ratio) for own, share in mix.parts]
    known = [each.paths * weight for each, weight in outlooks if each.paths is not None]
    paths = np.sum(known, axis=0) if known and len(known) == len(outlooks) else None
    sized = size(paths, as_of, months, supply)

    provisional, lead_days = any(each.provisional for each, _ in outlooks), pool.offer.lead_days if pool.offer else 0
    warnings = [*filter(None, [rate.reason]), *rate.warnings, *(text for each, _ in outlooks for text in each.warnings)]
    assumptions += [*rate.assumptions, *(text for own, _ in mix.parts for text in own.assumptions)]
    assumptions += [text for each, _ in outlooks for text in each.assumptions]
    passes = sized["high"].passes_firm_on
    if passes and provisional and passes > as_of + PROVISIONAL_REACH:
        passes = None
        warnings.append(
            "No order-by date is given: a provisional forecast supports no purchase more than three months ahead."
        )
    if not mix.parts:
        warnings.append("No class uses this pool.")
    if not pool.reserve:
        warnings.append("This pool has no reserve, so it survives no failure.")
    if not pool.offer:
        assumptions.append("The pool has no offer, so its lead time is taken as 0.")

    weights = [(own.mean_per_s or 1e-9) * share for own, share in mix.parts]
    return PoolPlan(
        name=pool.name,
        classes=[own.workload.name for own, _ in mix.parts],
        offer=pool.offer.name if pool.offer else None,
        lead_days=lead_days,
        replicas=supply.replicas,
        reserve=supply.reserve,
        replica_rate=rate.per_s,
        replica_rate_range=rate.range,
        at_least=rate.at_least,
        basis=rate.basis,
        limit_rate=supply.limit_rate,
        firm_rate=supply.firm_rate,
        limited_by=rate.limited_by,
        burst_ratio=float(np.average([own.burst_ratio for own, _ in mix.parts], weights=weights))
        if any(weights)
        else None,
        provisional=provisional,
        order_by=passes - timedelta(days=lead_days) if passes else None,
        normal=sized["normal"],
        high=sized["high"],
        weekly=_weekly(outlooks, paths, as_of),
        assumptions=assumptions,
        warnings=warnings,
    )


def _weekly(outlooks: list[tuple[Outlook, float]], paths: Floats | None, as_of: date) -> WeeklyPeaks:
    def peak(week: date) -> float | None:
        days = [week + timedelta(days=offset) for offset in range(7)]
        whole_days = [day for day in days if outlooks and all(day in each.history for each, _ in outlooks)]
        return max((sum(each.history[day] * weight for each, weight in outlooks) for day in whole_days), default=None)

    actual = {week: peak(week) for week in (as_of - timedelta(weeks=back) for back in range(56, 0, -1))}
    past = [week for week in actual if any(value is not None for day, value in actual.items() if day <= week)]
    coming: dict[str, Any] = {}
    if paths is not None and (weeks := paths.shape[1] // 7):
        coming = {
            case: values.tolist()
            for case, values in cases(paths[:, : weeks * 7].reshape(-1, weeks, 7).max(axis=2)).items()
        }
        coming["coming"] = [as_of + timedelta(weeks=week) for week in range(weeks)]
    return WeeklyPeaks(past, [actual[week] for week in past], **coming)


def _plan_offer(offer: Offer, plans: dict[Pool, PoolPlan], as_of: date, months: int) -> OfferPlan:
    """Machines are bought whole, and the total rounds once."""

    def nodes(replicas: list[int]) -> int:
        return whole(
            sum(count / pool.profile.replicas_per_machine for pool, count in zip(plans, replicas, strict=True))
        )

    def month(case: str, at: int, start: date) -> FleetMonth:
        if not any(plan.is_sized for plan in plans.values()):
            return FleetMonth(f"{start:%Y-%m}", None, None)
        needed = nodes(
            [getattr(p, case).months[at].replicas_needed if p.is_sized else p.replicas for p in plans.values()]
        )
        return FleetMonth(f"{start:%Y-%m}", needed, machine_month(offer, max(start, as_of), needed))

    normal, high = (
        FleetCase([month(case, at, start) for at, start in enumerate(month_starts(as_of, months))])
        for case in ("normal", "high")
    )
    unsized = [plan.name for plan in plans.values() if not plan.is_sized]
    return OfferPlan(offer.name, nodes([plan.replicas for plan in plans.values()]), normal, high, unsized)
