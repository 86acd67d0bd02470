"""The pools that share some hardware in a region, planned together so that what is spare is used first."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

import numpy as np

from capacity.calendar import Span
from capacity.times import months_after
from planning.ledger.calc.rounding import whole
from planning.ledger.holdings import Group, Holding, group_of, term_days
from planning.plan.api_moves import ApiMove, api_move
from planning.plan.calc.ordering import LOOKS_AHEAD_DAYS
from planning.plan.calc.schedule import PoolSupply, Schedule, Step
from planning.plan.positions import Position, position_of
from planning.sizing.needs import autoscaled_replicas
from planning.sizing.planner import Planner
from telemetry.calc.histogram import Floats
from telemetry.fleet.models import Offer, Pool

LONGEST_DAYS = 1200
POOLS_IN_FULL, LONGEST_PATH_STEP = 20, 10  # a larger group keeps fewer paths, so that they fit in memory
SETTLING_DAYS = 62  # a term is weighed on paths that run this far past the last thing that a planner has stated


class GroupPlan:
    def __init__(self, planner: Planner, group: Group, pools: Sequence[Pool], horizon: Span) -> None:
        """The paths run a year past the longest lead time, so that no decision depends on the horizon."""
        self.planner, self.group, self.horizon, as_of = planner, group, horizon, planner.as_of
        self.offers = planner.ledger.offers_for(group, as_of)
        lead_days = max((each.lead_days for each in [*self.offers, *(p.offer for p in pools)] if each), default=0)
        stated = [((each.ends_on or each.starts_on) - as_of).days + SETTLING_DAYS for each in planner.assumptions]
        has_term = any(term_days(offer, as_of) for offer in self.offers)
        reach = max([lead_days + LOOKS_AHEAD_DAYS, *(days for days in stated if has_term and days < LONGEST_DAYS)])
        self.span = Span(as_of, max(horizon.days, min(reach, LONGEST_DAYS)))
        self._path_step = min(whole(len(pools) / POOLS_IN_FULL), LONGEST_PATH_STEP)
        self.positions = {pool.name: self.position(planner, pool) for pool in pools}
        self.reviews = [(months_after(as_of, at) - as_of).days for at in range(len(horizon.months) + 1)]
        self._holdings: dict[date, list[Holding]] = {}

    def position(self, planner: Planner, pool: Pool) -> Position:
        return position_of(planner, pool, self.span, self.horizon, self._path_step)

    @property
    def next_review(self) -> int:
        return self.reviews[1]

    def holdings(self, day: int) -> list[Holding]:
        on = max(each for each in self.planner.change_days if each <= self.span.day(day))
        if on not in self._holdings:
            self._holdings[on] = self.planner.ledger.holdings(on).get(self.group, [])
        return self._holdings[on]

    def held(self, day: int) -> int:
        return sum(holding.machines for holding in self.holdings(day))

    @cached_property
    def change_days(self) -> list[int]:
        return [(day - self.span.start).days for day in self.planner.change_days]

    @cached_property
    def held_by_day(self) -> Floats:
        held = np.zeros(self.span.days)
        for day in self.change_days:
            held[day:] = self.held(day)
        return held

    @cached_property
    def api_moves(self) -> dict[str, ApiMove]:
        """By pool: those whose work would cost less on an API than on any machines."""
        found = {name: api_move(position, self) for name, position in self.positions.items()}
        return {name: move for name, move in found.items() if move}

    @cached_property
    def schedule(self) -> Schedule:
        return self.schedule_at({})

    @cached_property
    def range_schedules(self) -> list[Schedule]:
        """With every replica rate at the low end of its range, and at the high end."""
        rates = {name: each.load.rate for name, each in self.positions.items()}
        ranges = {name: np.divide(r.range, r.per_s) for name, r in rates.items() if r.per_s and r.range and r.range[0]}
        return [self.schedule_at({name: float(ends[end]) for name, ends in ranges.items()}) for end in (0, 1)]

    def schedule_at(self, rate_factors: Mapping[str, float]) -> Schedule:
        return Schedule(self._supplies, self.held_by_day, self._autoscaled_machines, self.reviews, rate_factors)

    def steps_of(self, name: str, schedule: Schedule | None = None) -> list[Step]:
        """Within the plan's months, or to be signed now."""
        steps = (step for step in (schedule or self.schedule).steps if step.pool == name)
        return sorted((s for s in steps if s.day < self.horizon.days or not s.review), key=lambda s: s.order_day)

    def order_by(self, name: str, schedule: Schedule | None = None) -> date | None:
        """Growth that no offer can supply is dated too, since something must be found by then."""
        steps = [*self.steps_of(name, schedule), *filter(None, [self.unmet(name, schedule)])]
        return min((self.span.day(step.order_day) for step in steps if step.replicas > 0), default=None)

    def unmet(self, name: str, schedule: Schedule | None = None) -> Step | None:
        """The first growth that a pool's offer cannot supply, and that nothing else would cover."""
        step = None if self.positions[name].cover else (schedule or self.schedule).unmet.get(name)
        return step if step and (step.day < self.horizon.days or not step.review) else None

    def released_offer(self, position: Position, day: int) -> Offer | None:
        """Under which fewer machines are paid for when a pool shrinks: its own rented ones, or else a neighbour's."""
        on = self.span.day(day)
        rented = [each for each in self.planner.ledger.charges(on) if each.pool and not each.holding]
        own = [each for each in rented if each.pool and each.pool.name in self.positions and not each.pool.max_replicas]
        charge = min(own, key=lambda each: each.pool != position.pool, default=None)
        return charge.offer if charge else position.rental or position.pool.offer

    @cached_property
    def _supplies(self) -> list[PoolSupply]:
        ends = (np.flatnonzero(np.diff(self.held_by_day) < 0) + 1).tolist()
        months = self.horizon.month_firsts
        release_days = sorted({*months, *(day for day in ends if day < self.horizon.days)})
        return [self._supply(position, release_days) for position in self.positions.values()]

    def _supply(self, position: Position, release_days: Sequence[int]) -> PoolSupply:
        pool, stakes, move = position.pool, position.stakes, self.api_moves.get(position.pool.name)
        supply = PoolSupply(
            name=pool.name,
            packing=position.packing,
            replicas=position.on_order,
            lead_days=stakes.lead_days,
            has_term=bool(stakes.term_days),
            is_autoscaled=bool(pool.max_replicas),
            source=position.source.name if position.source else "",
            machines_left=position.machines_left(position.source),
        )
        if move and move.is_advised:
            return replace(supply, replicas=np.zeros(self.span.days))
        if position.risk is None:
            return supply
        last_day = min(position.last_day, max(self.horizon.days - 1, self.next_review + stakes.lead_days))
        return replace(supply, wants=position.risk.wants(self.reviews, release_days, stakes, last_day))

    @cached_property
    def _autoscaled_machines(self) -> float:
        by_hour = np.zeros(24)
        for each in (each for each in self.positions.values() if each.pool.max_replicas and each.risk):
            assert each.risk is not None
            busy = each.risk.daily["normal"][: self.next_review].max() * each.load.by_hour
            by_hour += autoscaled_replicas(each.pool, busy) / each.packing.per_machine
        return float(by_hour.max())


def groups_of(planner: Planner) -> dict[Group, list[Pool]]:
    groups: dict[Group, list[Pool]] = {}
    for pool in planner.pools:
        groups.setdefault(group_of(pool), []).append(pool)
    return groups
