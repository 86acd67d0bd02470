"""Where a pool stands: its load, its replicas, and how it would get more."""

from dataclasses import dataclass, replace
from datetime import timedelta
from decimal import Decimal
from functools import cached_property

from capacity.calendar import Span
from planning.forecast.calc.paths import cases, period_peaks
from planning.ledger.calc.money import cents, exact
from planning.ledger.holdings import HELD, group_of, term_days
from planning.ledger.models import Order
from planning.ledger.prices import is_for_sale, upfront
from planning.plan.calc.wants import MONTH_DAYS, Risk, Stakes
from planning.sizing.apis import ApiCover
from planning.sizing.calc.replicas import Packing
from planning.sizing.load import Load, packing_of
from planning.sizing.members import Member
from planning.sizing.needs import PoolNeed, need_of
from planning.sizing.planner import Planner
from telemetry.calc.histogram import Floats
from telemetry.fleet.models import Offer, Pool

Monthly = dict[str, Floats]  # peak rates, by case and month
PROVISIONAL_REACH_DAYS = 92
MOST_MACHINES = 10**9  # beyond this a cost means nothing


@dataclass(frozen=True)
class Position:
    planner: Planner
    pool: Pool
    span: Span
    members: list[Member]
    load: Load
    need: PoolNeed
    peaks: Monthly | None  # None if a class has no forecast
    requests: Monthly | None

    @cached_property
    def packing(self) -> Packing:
        return packing_of(self.pool)

    @cached_property
    def risk(self) -> Risk | None:
        """None if the pool cannot be sized."""
        rate = self.load.rate
        if self.load.peaks is None or not rate.per_s:
            return None
        low, high = rate.range or (rate.per_s, rate.per_s)
        return Risk(self.load.peaks, rate.per_s, (low / rate.per_s, high / rate.per_s))

    @cached_property
    def orders(self) -> list[Order]:
        return [order for order in self.planner.ledger.pending if order.replicas_for(self.pool)]

    @cached_property
    def overdue(self) -> list[Order]:
        return [each for each in self.orders if each.on < self.span.start and each.replicas_for(self.pool) > 0]

    @cached_property
    def on_order(self) -> Floats:
        """Its replicas by day. Nothing is ordered twice, so these include deliveries that are overdue."""
        return self.planner.replicas_by_day(self.pool, self.span)

    @cached_property
    def counted_on(self) -> Floats:
        """The same without those, for its dates."""
        return (self.on_order - sum(order.replicas_for(self.pool) for order in self.overdue)).clip(0)

    @cached_property
    def is_guess(self) -> bool:
        return any(self.planner.outlook(member.traffic).needs_growth for member in self.members)

    @property
    def last_day(self) -> int:
        """A provisional forecast supports no purchase more than three months ahead."""
        return PROVISIONAL_REACH_DAYS if self.is_guess else self.span.days

    @cached_property
    def rental(self) -> Offer | None:
        return self.planner.ledger.on_demand(self.pool, self.span.start)

    @cached_property
    def source(self) -> Offer | None:
        """Under which it grows. An offer that is running out gives way to one that is not, if there is any."""
        first, day = self._first_choice, self.span.start
        if first is None or (left := self.machines_left(first)) is None or left >= self._machines_soon(first):
            return first
        others = [*filter(None, [self.rental]), *self.planner.ledger.offers_for(group_of(self.pool), day)]
        others = [each for each in others if is_for_sale(each, day)]
        enough = (o for o in others if (has := self.machines_left(o)) is None or has >= self._machines_soon(o))
        return next(enough, first)

    def machines_left(self, offer: Offer | None) -> float | None:
        return self.planner.ledger.machines_left(offer, group_of(self.pool)) if offer else None

    def _machines_soon(self, offer: Offer) -> int:
        """That the high case would add, until a month after that offer could deliver. At least one."""
        if self.risk is None:
            return 1
        held, busy = float(self.on_order[-1]), self.risk.high_case(0, offer.lead_days + MONTH_DAYS)
        return max(1, self.packing.machines(self.packing.needed(busy, held)) - self.packing.machines(round(held)))

    @property
    def _first_choice(self) -> Offer | None:
        """Its own offer, unless that cannot grow or renting costs no more."""
        own, ledger, day = self.pool.offer, self.planner.ledger, self.span.start
        if own and not self.rental and not is_for_sale(own, day):
            return next((each for each in ledger.offers_for(group_of(self.pool), day) if is_for_sale(each, day)), own)
        if own is None or self.rental in (None, own):
            return own
        assert self.rental is not None
        can_grow = ledger.follows_pool(own, day) and not own.archived and term_days(own, day)
        return own if can_grow and self.price(own) < self.price(self.rental) else self.rental

    @cached_property
    def apis(self) -> list[ApiCover]:
        return self.planner.apis.covers(self.pool, self.planner.members_now(self.pool))

    @cached_property
    def api(self) -> ApiCover | None:
        """The cheapest that is known to hold the targets."""
        return next((cover for cover in self.apis if cover.is_verified), None)

    @cached_property
    def api_machine_month(self) -> Decimal | None:
        """What that API charges for the work that one machine would do at the peak, day after day."""
        now = self.planner.load_now(self.pool) if self.api else None
        if not (self.api and now and now.is_sized and (busy := float(now.busy[0, 0]))):
            return None
        return self.api.per_month / exact(busy / self.packing.per_machine)

    @cached_property
    def cover(self) -> tuple[Offer, Decimal] | None:
        """What would make up a shortfall in time, and its price for a machine's month."""
        covers = [(self.api.offer, self.api_machine_month)] if self.api and self.api_machine_month else []
        if (
            self.rental
            and self.source
            and self.rental != self.source
            and self.machines_left(self.rental) is None
            and self.rental.lead_days <= self.source.lead_days
        ):
            covers.append((self.rental, self.price(self.rental)))
        return min(covers, key=lambda each: each[1], default=None)

    @cached_property
    def stakes(self) -> Stakes:
        pool, source = self.pool, self.source
        stakes = Stakes(0, 0, pool.shortfall_cost, pool.cover_high_case)
        if source is None:
            return stakes
        if self.cover and self.price(source):
            stakes = replace(stakes, shortfall_cost=min(pool.shortfall_cost, float(self.cover[1] / self.price(source))))
        return replace(stakes, lead_days=source.lead_days, term_days=term_days(source, self.span.start))

    @property
    def lead(self) -> timedelta:
        return timedelta(days=self.stakes.lead_days)

    def price(self, offer: Offer) -> Decimal:
        return self.planner.ledger.month_to_weigh(offer, self.span.start)

    def costs(self, offer: Offer | None, machines: int, day: int) -> tuple[Decimal | None, Decimal | None]:
        """Of that many new machines: a month, and up front."""
        if offer is None or machines > MOST_MACHINES or (machines and not is_for_sale(offer, self.span.start)):
            return None, None
        on = self.span.day(max(0, day))
        monthly = cents(self.planner.ledger.terms(offer, on, is_new=True).machine_month * machines)
        return monthly, upfront(offer, on, machines)

    def kind_of(self, offer: Offer | None) -> str:
        pricing = offer.pricing_on(self.span.start) if offer else "on demand"
        return "commit" if pricing == "committed" else "buy" if pricing in HELD else "rent"


def position_of(planner: Planner, pool: Pool, span: Span, horizon: Span, path_step: int = 1) -> Position:
    """Its months rest on every path, however few are kept."""
    load = planner.load(pool, span)
    peaks, requests = (
        None if paths is None else cases(period_peaks(paths[:, : horizon.days], horizon.month_firsts))
        for paths in (load.peaks, load.requests)
    )
    kept = replace(load.thinned(path_step), requests=None)
    return Position(planner, pool, span, planner.members(pool), kept, need_of(pool, load, horizon), peaks, requests)
