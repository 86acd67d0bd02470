"""What was held on a day, under which terms, and which pool used it. The day may be past or planned."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import pairwise
from operator import itemgetter

import numpy as np
from django.db.models import Min

from capacity.models import Installation
from capacity.times import add_months, months_between
from planning.ledger.calc.drawing import draw
from planning.ledger.calc.full_cost import Terms
from planning.ledger.calc.money import cents, exact, total
from planning.ledger.calc.rounding import SLACK, whole
from planning.ledger.holdings import (
    HELD,
    Group,
    Holding,
    group_of,
    last_day_of,
    machines_of,
    not_in_offer,
    ordered_holding,
    stated_holding,
    term_days,
)
from planning.ledger.models import Order
from planning.ledger.order_effects import changes_of, is_in_pool
from planning.ledger.power import recent_gpu_watts
from planning.ledger.prices import is_for_sale, most_machines, on_hand, terms_of, with_typical
from telemetry.calc.histogram import Floats
from telemetry.fleet.fleet import Fleet, FleetDay
from telemetry.fleet.models import EVER, Offer, Pool
from telemetry.models import DailyDemand

Sizes = Mapping[Pool, float | Floats]  # replicas, by hour for a pool that scales
Implied = Mapping[tuple[Group, Offer], int]  # machines


@dataclass(frozen=True)
class Charge:
    """Machines that are paid for on one footing."""

    pool: Pool | None  # None for a holding that no pool can use
    offer: Offer | None  # None if they have no price
    machines: float  # on average, with the pool's share of any that are idle or not full
    holding: Holding | None = None  # None for those that are paid for only while they are used
    is_renewal: bool = False  # beyond a commitment, or after its end, with no on-demand offer to fall to
    is_new: bool = False  # bought on top of the machines that an offer says are already owned


class Ledger:
    def __init__(self, as_of: date | None = None, known_on: date | None = None, without: Order | None = None) -> None:
        """With `as_of` it runs forward from that day, with the approved orders and what was known on `known_on`."""
        self.as_of, today = as_of, Installation.current().today()
        self.known_on = date.max if as_of is None or (known_on or as_of) >= today else known_on or as_of
        self.recorded = Fleet(self.known_on)  # without what is on order
        signed = [each for each in Order.signed().select_related("offer", "pool") if each != without]
        self.pending = [each for each in signed if self._is_awaited(each)]
        self._arrivals = {each: each.delivered_on for each in signed if each.delivered_on}
        self._arrivals |= {each: max(each.on, as_of) for each in self.pending if as_of}
        self._paid_from = {each: day for each in signed if (day := self._first_paid_day(each))}
        self._fleet, self._implied_on = self.recorded.copy(), dict[date, Implied]()
        self._offers_for, self._charges_on = dict[tuple[Group, date], list[Offer]](), dict[date, list[Charge]]()
        for order in sorted(self.pending, key=self._arrivals.__getitem__):
            changed = changes_of(order, self._arrivals[order], self._fleet.pools, self._fleet.classes.values())
            for entry, changes in changed.items():
                for day, values in changes:
                    entry.change(values, day, EVER)

    def _is_awaited(self, order: Order) -> bool:
        if self.as_of is None:
            return False
        pool = self.recorded.pools.get(order.pool_id or 0)
        if pool and (pool.on(self.as_of).archived or is_in_pool(order, pool, self.as_of)):
            return False
        return order.is_pending or (order.delivered_on or EVER) > self.known_on

    def _first_paid_day(self, order: Order) -> date | None:
        """Machines that have been ordered are paid for even if their pool is given up before they come."""
        if not order.machines or not order.is_pending:
            return order.paid_from or self._arrivals.get(order)
        day = order.on if order.is_commitment else self.as_of and max(order.on, self.as_of)
        pool = self.recorded.pools.get(order.pool_id or 0)
        is_given_up = pool and day and order.status == Order.Status.APPROVED and pool.on(day).archived
        return None if is_given_up else day

    def on(self, day: date) -> FleetDay:
        fleet = self._fleet.on(day)
        late = {pk for pk, first_day in self._pools_from.items() if day < first_day}
        return replace(fleet, pools=[pool for pool in fleet.pools if pool.pk not in late]) if late else fleet

    def stretches(self, first: date, end: date, also: Iterable[date] = ()) -> list[tuple[date, date]]:
        """Cut wherever a month, the set-up, a price or a holding changes, and `also` at those days."""
        months = months_between(first, end)
        cuts = {*self.change_days, *also} | {add_months(first, ahead + 1) for ahead in range(months)}
        return list(pairwise([first, *sorted(day for day in cuts if first < day < end), end]))

    @cached_property
    def change_days(self) -> set[date]:
        days = {self.as_of or EVER, *self._fleet.change_days, *self._pools_from.values(), *self._arrivals.values()}
        for offer in self._fleet.offers.values():
            days |= {price.effective for price in offer.prices.all() if price.effective}
        for day in (EVER, *self._fleet.change_days):
            ends = [last_day_of(offer) for offer in self.on(day).any_offer.values()]
            for holding in self._signed(day):
                days.add(holding.first_day)
                ends.append(holding.last_day)
            days |= {last + timedelta(days=1) for last in ends if last}
        for day in self._fleet.change_days:  # on which machines that a pool gave up may stop being paid for
            named = {pool.offer for pool in self.on(day - timedelta(days=1)).pools if pool.offer}
            days |= {day + timedelta(days=term) for offer in named if (term := term_days(offer, day))}
        return days

    def groups(self, day: date) -> dict[Group, list[Pool]]:
        groups = defaultdict(list)
        for pool in self.on(day).pools:
            groups[group_of(pool)].append(pool)
        return dict(groups)

    def offers_for(self, group: Group, day: date) -> list[Offer]:
        """Under which its machines can be had, the cheapest first. Spot machines can be taken away, so they are not."""
        if (group, day) not in self._offers_for:
            self._offers_for[group, day] = self._priced_offers(group, day)
        return list(self._offers_for[group, day])

    def _priced_offers(self, group: Group, day: date) -> list[Offer]:
        named = {pool.offer for pool in self.groups(day).get(group, [])}
        offers = [offer for offer in self.on(day).offers if offer.hardware_id == group.hardware_id and not offer.spot]
        known = {offer for offer in offers if not self._is_added_later(offer) or (offer.added_on or day) <= day}
        offers = [o for o in offers if (o in known and o.region in ("", group.region)) or o in named]
        priced = {offer: self.month_to_weigh(offer, day) for offer in offers}
        return sorted((offer for offer in offers if priced[offer]), key=priced.__getitem__)

    def on_demand(self, pool: Pool, day: date) -> Offer | None:
        """What a pool's machines are rented under when no holding covers them."""
        if pool.offer and pool.offer.pricing_on(day) not in HELD:
            return pool.offer
        return next((o for o in self.offers_for(group_of(pool), day) if o.pricing_on(day) == "on demand"), None)

    def follows_pool(self, offer: Offer, day: date) -> bool:
        """Whether it grows with a pool that names it. A stated count that cannot be added to does not."""
        pricing = offer.pricing_on(day)
        is_running = (offer.starts_on or day) <= day <= (last_day_of(offer) or day)
        is_limited = offer.machines and (pricing == "committed" or not is_for_sale(offer, day))
        return pricing in HELD and is_running and not is_limited

    def machines_left(self, offer: Offer, group: Group) -> float | None:
        """That an offer can still supply to a group, after all that is on order. None if more can always be had."""
        if (most := most_machines(offer, self.as_of or date.max)) is None:
            return None
        day = max([self.as_of or EVER, *self._fleet.change_days, *self._paid_from.values()])
        pools, holdings = self.on(day).pools, self.holdings(day)
        if offer.card_only or offer.idle_hours:
            held = sum(each.machines for own in holdings.values() for each in own if each.offer == offer)
            return max(0, most - max(held, machines_of(pool for pool in pools if pool.offer == offer)))
        held = sum(each.machines for each in holdings.get(group, []))
        return max(0, min(most, held - machines_of(pool for pool in pools if group_of(pool) == group)))

    def holdings(self, day: date, sizes: Sizes | None = None) -> dict[Group, list[Holding]]:
        """Those that are stated or ordered, and those that pools imply by naming an offer with a term."""
        groups, found = self.groups(day), defaultdict(list)
        for holding in (each for each in self._signed(day) if each.is_held_on(day)):
            found[_home(holding, groups)].append(holding)
        implied = Counter(self._implied(day, sizes))
        for (group, offer), machines in (implied + self._kept(day, implied)).items():
            found[group].append(Holding(offer, machines, last_day=last_day_of(offer), is_new=bool(on_hand(offer))))
        return dict(found)

    def charges(self, day: date, sizes: Sizes | None = None) -> list[Charge]:
        """For pools of those sizes. One that is left out has its own."""
        if not sizes and day in self._charges_on:
            return list(self._charges_on[day])
        groups, holdings = self.groups(day), self.holdings(day, sizes)
        found = [
            charge
            for group in dict.fromkeys([*groups, *holdings])
            for charge in self._charges(groups.get(group, []), holdings.get(group, []), day, sizes or {})
        ]
        return found if sizes else list(self._charges_on.setdefault(day, found))

    def month_of(self, sizes: Sizes, day: date, pool: Pool | None = None) -> Decimal:
        """What the fleet's machines, or one pool's, cost for a planned month at those sizes."""
        charges = (each for each in self.charges(day, sizes) if pool in (None, each.pool))
        return cents(total(t.machine_month * exact(c.machines) for c in charges if (t := self.terms_for(c, day))))

    def terms(self, offer: Offer, day: date, *, is_new: bool = False) -> Terms:
        """At the power that its machines were last seen to draw."""
        return terms_of(offer, day, self.gpu_watts.get(offer.pk), is_new=is_new)

    def month_to_weigh(self, offer: Offer, day: date) -> Decimal:
        """What one more machine would cost a month, with typical figures for any running costs that are not stated."""
        return with_typical(self.terms(offer, day, is_new=True), offer, day).machine_month

    def terms_for(self, charge: Charge, day: date, gpu_watts: float | None = None) -> Terms | None:
        if charge.offer is None:
            return None
        holding, watts = charge.holding, gpu_watts or self.gpu_watts.get(charge.offer.pk)
        priced_on = holding.priced_on if holding and holding.priced_on else day
        return terms_of(charge.offer, priced_on, watts, is_new=holding.is_new if holding else charge.is_new)

    @cached_property
    def gpu_watts(self) -> dict[int, float]:
        return recent_gpu_watts(self.recorded.on(self.as_of).pools, self.as_of) if self.as_of else {}

    def _charges(self, pools: Sequence[Pool], holdings: Sequence[Holding], day: date, sizes: Sizes) -> Iterator[Charge]:
        if not pools:
            yield from (Charge(None, holding.offer, holding.machines, holding) for holding in holdings)
            return
        wanted = {p: np.atleast_1d(sizes.get(p, p.most_replicas)) / p.profile.replicas_per_machine for p in pools}
        drawn = draw(wanted, [(each.machines, [p for p in pools if p.offer == each.offer]) for each in holdings])
        for holding, shares in zip(holdings, drawn.shares, strict=True):
            yield from (Charge(pool, holding.offer, part, holding) for pool, part in shares.items() if part > SLACK)
        rest = {pool: self._rest_offer(pool, day) for pool in pools if drawn.rest[pool] > SLACK}
        scaling = {pool for pool in pools if pool.max_replicas or len(wanted[pool]) > 1}
        fixed = {
            offer: sum(drawn.rest[pool] for pool in rest if rest[pool] == offer and pool not in scaling)
            for offer in set(rest.values())
        }
        for pool, offer in rest.items():
            is_renewal = bool(offer and offer.pricing_on(day) in HELD and not self.follows_pool(offer, day))
            rounding = 1 if pool in scaling else whole(fixed[offer]) / fixed[offer]  # fixed pools round up together
            yield Charge(pool, offer, drawn.rest[pool] * rounding, is_renewal=is_renewal)

    def _rest_offer(self, pool: Pool, day: date) -> Offer | None:
        if pool.offer is None or (pool.max_replicas and self.follows_pool(pool.offer, day) and not pool.offer.machines):
            return pool.offer
        return self.on_demand(pool, day) or pool.offer

    def _implied(self, day: date, sizes: Sizes | None = None) -> Implied:
        """The machines that fixed pools take of the offers that follow them, beyond those that the offers state."""
        if not sizes and day in self._implied_on:
            return self._implied_on[day]
        found, groups = {}, self.groups(day)
        stated = {each.offer: each.machines for each in self._stated(day) if each.is_held_on(day)}
        ordered = {order: held for order, held in self._ordered(day).items() if held.is_held_on(day)}
        for group, pools in groups.items():
            fixed = [pool for pool in pools if not pool.max_replicas]
            for offer in dict.fromkeys(p.offer for p in fixed if p.offer and self.follows_pool(p.offer, day)):
                own = {o: held for o, held in ordered.items() if (held.offer, _home(held, groups)) == (offer, group)}
                used = self._beside_orders([pool for pool in fixed if pool.offer == offer], own, day, sizes)
                if (more := whole(used) - stated.get(offer, 0)) > 0:
                    found[group, offer] = more
        return found if sizes else self._implied_on.setdefault(day, found)

    def _kept(self, day: date, implied: Implied) -> Counter[tuple[Group, Offer]]:
        """Those that pools have given up, and that are still owned or committed to.

        They are paid for until the offer ends, is archived or states another count, and for no more than its term.
        """
        kept, fleet = Counter[tuple[Group, Offer]](), self._fleet.on(day)
        eves = [change - timedelta(days=1) for change in self._fleet.change_days if change <= day]
        for then in [day, *reversed(eves)]:
            before = self._implied(then)
            for old in dict.fromkeys(offer for _, offer in before):
                offer = fleet.any_offer[old.pk]
                term = term_days(offer, then + timedelta(days=1))
                if _count_of(old) != _count_of(offer) or not self.follows_pool(offer, day) or offer.idle_hours:
                    continue
                if not offer.archived and (not term or (day - then).days <= term):
                    had = {key: machines for key, machines in before.items() if key[1] == offer}
                    has = sum(machines for key, machines in [*implied.items(), *kept.items()] if key[1] == offer)
                    group, _ = max(had, key=lambda key: had[key] - implied.get(key, 0) - kept[key])
                    kept[group, offer] += max(0, sum(had.values()) - has)
        return kept

    def _beside_orders(
        self, pools: Sequence[Pool], ordered: Mapping[Order, Holding], day: date, sizes: Sizes | None
    ) -> float:
        """The machines of the pools that name one offer, beside its orders. Pools grow into ordered machines first."""
        used = sum(self._unordered_machines(pool, day, sizes) for pool in pools)
        if not ordered:
            return used
        arrived = [order for order in ordered if self._arrivals.get(order, date.max) <= day]
        filled = sum(order.replicas_for(p) / p.profile.replicas_per_machine for order in arrived for p in pools)
        eve = min(holding.first_day for holding in ordered.values()) - timedelta(days=1)
        before = (pool for pool in self.groups(eve).get(group_of(pools[0]), []) if pool.offer == pools[0].offer)
        had = sum(self._unordered_machines(pool, eve, None) for pool in before)
        return max(used + filled - sum(holding.machines for holding in ordered.values()), min(used, had))

    def _unordered_machines(self, pool: Pool, day: date, sizes: Sizes | None) -> float:
        """Without the changes that came under an offer of their own, or only moved machines between pools."""
        ordered = sum(order.replicas_for(pool) for order, on in self._arrivals.items() if on <= day and order.offer_id)
        size = float(np.max((sizes or {}).get(pool, pool.most_replicas)))
        return max(0, size - ordered) / pool.profile.replicas_per_machine

    def _signed(self, day: date) -> list[Holding]:
        """Stated as of a day, or ordered. Some may have ended, or be still to start."""
        return [*self._stated(day), *(holding for holding in self._ordered(day).values() if holding.machines)]

    def _stated(self, day: date) -> list[Holding]:
        offers = (offer for offer in self._fleet.on(day).any_offer.values() if offer.machines)
        found = [stated_holding(offer, day, self._machines_since(offer, day)) for offer in offers]
        return [each for each in found if each and (not each.offer.archived or each.last_day)]

    def _ordered(self, day: date) -> dict[Order, Holding]:
        """Without the machines that their offers state by then."""
        fleet = self._fleet.on(day)
        by_offer: dict[int, dict[Order, Holding]] = defaultdict(dict)
        for order, on in sorted(self._paid_from.items(), key=itemgetter(1)):
            pool = fleet.any_pool.get(order.pool_id or 0)
            if order.offer_id and (holding := ordered_holding(order, fleet.any_offer[order.offer_id], on, pool)):
                by_offer[order.offer_id][order] = holding
        return {
            order: replace(holdings[order], machines=machines)
            for pk, holdings in by_offer.items()
            for order, machines in not_in_offer(fleet.any_offer[pk], holdings, day).items()
        }

    def _machines_since(self, offer: Offer, day: date) -> date | None:
        since = None
        for change in reversed([each for each in offer.change_days() if each <= day]):
            if not offer.on(change - timedelta(days=1)).machines:
                ordered = (on for o, on in self._paid_from.items() if (o.offer, o.in_offer_from) == (offer, change))
                since = min([change, *ordered])  # stating ordered machines does not start their term again
                break
        if since or not self._is_added_later(offer):
            return since
        assert offer.added_on is not None
        was_named = any(pool.offer == offer for pool in self.on(offer.added_on - timedelta(days=1)).pools)
        return None if was_named else offer.added_on

    def _is_added_later(self, entry: Pool | Offer) -> bool:
        return entry.added_on is not None and entry.added_on <= (self.as_of or date.max)

    @cached_property
    def _pools_from(self) -> dict[int, date]:
        """The first day of each pool that was added to a running installation, and that no earlier traffic went to."""
        added = {pk: pool.added_on for pk, pool in self._fleet.pools.items() if self._is_added_later(pool)}
        began = dict(DailyDemand.objects.values_list("workload").annotate(Min("day"))) if added else {}
        return {
            pk: day
            for pk, day in added.items()
            if day
            and not any(
                pk in workload.on(day - timedelta(days=1)).pool_ids and began.get(workload.pk, day) < day
                for workload in self._fleet.classes.values()
            )
        }


def _count_of(offer: Offer) -> object:
    """What it says of its own machines. When that changes, what pools once took of it no longer tells."""
    return offer.machines, offer.starts_on, offer.hardware_id, offer.hardware and offer.hardware.devices


def _home(holding: Holding, groups: Mapping[Group, Sequence[Pool]]) -> Group:
    """One with no region is with the pools that name its offer, or else with the first that can use it."""
    own = Group(holding.offer.hardware_id or 0, holding.region)
    if holding.region or own in groups:
        return own
    alike = [group for group in groups if group.hardware_id == own.hardware_id]
    naming = [group for group in alike if any(pool.offer == holding.offer for pool in groups[group])]
    return (naming or alike or [own])[0]
