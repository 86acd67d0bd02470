"""Work that should run somewhere else: a rented pool that could be given up, a class with no pool, or a dear API's.

A move into a pool that exists is an order. Any other is a `wait`, which says what to add to the set-up.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from capacity.calendar import Span
from capacity.display.units import about, plural
from planning.forecast.calc.paths import cases
from planning.ledger.calc.money import ZERO, exact
from planning.ledger.holdings import group_of, term_days
from planning.plan.api_moves import WEIGHED_DAYS, WORTH_MOVING
from planning.plan.calc.decisions import GroupTerms, PlanDecision, as_needed
from planning.plan.calc.results import Plan, PoolPlan
from planning.sizing.load import load_of, packing_of
from planning.sizing.market import RENTED
from planning.sizing.places import LASTING, Estate, Piece, Place
from planning.sizing.planner import Planner
from telemetry.fleet.models import Pool


def with_moves(plan: Plan, planner: Planner) -> Plan:
    """A pool that is to be emptied is advised nothing else."""
    moves = _Moves(plan, planner).decisions()
    emptied = {move.donor for move in moves if move.takes_classes}
    kept = [each for each in plan.decisions if not (len(each.pools) == 1 and each.pools[0] in emptied)]
    kept = [each for each in kept if not (each.machines_lacking and any(each.pools[0] == m.donor for m in moves))]
    return replace(
        plan,
        decisions=[*kept, *moves],
        pools=[_emptied(pool) if pool.name in emptied else pool for pool in plan.pools],
        terms=[_without_terms(terms) if set(terms.pools) <= emptied else terms for terms in plan.terms],
    )


def estate_after(planner: Planner, decisions: Sequence[PlanDecision]) -> Estate:
    """With each pool at the size that is advised, before any work has moved."""
    changes: Counter[str] = Counter()
    for decision in (each for each in decisions if each.replicas and not each.moved):
        changes[decision.pools[0]] += decision.replicas
        changes[decision.donor or ""] -= decision.donor_replicas
    return Estate(planner, changes)


def _emptied(pool: PoolPlan) -> PoolPlan:
    return replace(
        pool,
        order_by=None,
        order_by_range=None,
        days_late=0,
        purchases=[],
        releases=[],
        bridges=[],
        choices=[],
        shortage=None,
    )


def _without_terms(terms: GroupTerms) -> GroupTerms:
    return replace(terms, options=[], needed={}, reason=f"The work on {terms.hardware} is to move to another pool.")


class _Moves:
    def __init__(self, plan: Plan, planner: Planner) -> None:
        self.plan, self.planner, self.day = plan, planner, planner.as_of
        self.estate = estate_after(planner, plan.decisions)
        self.guests: dict[Pool, list[Pool]] = {}  # the pools that each takes the work of
        self.unmet = {each.pools[0]: each for each in plan.decisions if each.machines_lacking}

    def decisions(self) -> list[PlanDecision]:
        moves = [self._move(pool) for pool in self.estate.pools if self._may_leave(pool)]
        homeless = [piece for piece in self.estate.pieces if self._has_no_home(piece)]
        on_apis = [piece for piece in self.estate.pieces if self._may_leave_api(piece)]
        return list(filter(None, [*moves, *map(self._home, homeless), *map(self._from_api, on_apis)]))

    def _may_leave(self, pool: Pool) -> bool:
        """Its classes run nowhere else, and nothing that is planned counts on it."""
        members, planner = self.planner.members_now(pool), self.planner
        is_whole = all(each.workload.pool_ids == [pool.pk] and each.demand for each in members)
        is_planned = (
            any(pool.pk in (order.pool_id, order.donor_id) for order in planner.ledger.pending)
            or any(each.kind == "move" and self._counts_on(each, pool) for each in self.plan.decisions)
            or any(pool.name in each.pools and len(each.pools) > 1 for each in self.plan.decisions)
            or any(pool.pk == other.spare_in_id for other in planner.today.pools)
            or len(planner.members(pool)) != len(members)
        )
        is_at_site = any(each.workload.pk in self.estate.market.sites for each in members)
        return bool(members) and is_whole and not is_planned and not is_at_site

    def _counts_on(self, move: PlanDecision, pool: Pool) -> bool:
        """A pool that is short even on all the spare machines may still leave."""
        return pool.name == move.donor or (pool.name in move.pools and pool.name not in self.unmet)

    def _move(self, pool: Pool) -> PlanDecision | None:
        estate, piece = self.estate, self.estate.work_of(pool)
        is_rented = pool.offer is not None and pool.offer.pricing_on(self.day) in RENTED
        unmet = self.unmet.get(pool.name)
        is_failing = unmet is not None or (_is_on_cpu(pool) and estate.load(pool).rate.per_s == 0)
        is_sized = any(each.name == pool.name and each.is_sized for each in self.plan.pools)
        if pool in self.guests or not ((is_rented and is_sized) or is_failing):
            return None
        rent = estate.rent_of(pool) if is_rented else ZERO
        own = [each for each in self.plan.decisions if each.pools == [pool.name] and each.kind != "wait"]
        staying = rent + sum(((each.monthly_cost or 0) if each.replicas > 0 else -(each.saving or 0)) for each in own)
        most = Decimal("Infinity") if is_failing else WORTH_MOVING * staying
        if most <= 0:
            return None
        is_signing_a_term = not unmet and any(each.kind in ("buy", "commit") for each in own)
        places = [*self._other_pools(piece, pool, most), *([] if is_signing_a_term else self._new_pools(piece, pool))]
        places = [each for each in places if self._is_worth(pool, each, most)]
        if (place := min(places, key=lambda each: (self._has_term(each), each.added_cost), default=None)) is None:
            return None
        estate.promise(piece, place)
        why = f"It would cost {self._money(place.added_cost)} a month more there, and {pool} costs {self._money(rent)}."
        why = f"{pool} misses its targets at every load." if is_failing else why
        if unmet:
            why = f"{unmet.reason} At today's demand this adds {self._money(place.added_cost)} a month."
        if place.pool is None:
            waiting = self._waiting(piece, place, why)
            return replace(waiting, by=unmet.by, machines_lacking=unmet.machines_lacking) if unmet else waiting
        self.guests.setdefault(place.pool, []).append(pool)
        return as_needed(self._order(piece, pool, place.pool, place, rent, why), f"hold the targets of {pool}")

    def _is_worth(self, donor: Pool, place: Place, most: Decimal) -> bool:
        """New machines are worth it only from CPU to GPU, or for a pool that no offer can supply."""
        if not place.verdict.is_verified or place.added_cost is None or place.added_cost >= most or not place.profile:
            return False
        is_to_gpu = _is_on_cpu(donor) and place.profile.hardware.kind == "gpu"
        return (
            place.is_idle or not place.added_cost or ((is_to_gpu or donor.name in self.unmet) and place.how != "spot")
        )

    def _other_pools(self, piece: Piece, donor: Pool, most: Decimal) -> Iterator[Place]:
        """The first that has room in the high case, for as long as it would take to get machines back."""
        hosts = [host for host in self.estate.other_pools(piece) if self._may_take(host, donor)]
        today = [self.estate.in_pool(piece, host) for host in hosts]
        for place in sorted(
            (each for each in today if self._is_worth(donor, each, most)), key=lambda p: p.added_cost or 0
        ):
            host = place.pool
            assert host is not None
            pools = [host, *self.guests.get(host, []), donor]
            lead_days = max(pool.offer.lead_days if pool.offer else 0 for pool in pools)
            members = [member for pool in pools for member in self.planner.members(pool)]
            load = load_of(host.profile, members, Span(self.day, lead_days + LASTING.days), host)
            busy = float(cases(load.busy.max(axis=1))["high"]) if load.is_sized else 0
            ahead = self.estate.in_pool(piece, host, load, busy)
            is_rented = host.offer is not None and host.offer.pricing_on(self.day) in RENTED
            if self._is_worth(donor, ahead, most) and (is_rented or not ahead.added_cost):  # a move signs no term
                yield ahead
                return

    def _may_take(self, host: Pool, donor: Pool) -> bool:
        is_growing = any(each.replicas > 0 and each.pools[0] == host.name for each in self.plan.decisions)
        is_growing |= host.name in self.unmet
        is_awaiting = any(order.replicas_for(host) > 0 for order in self.planner.ledger.pending)
        return not (is_growing or is_awaiting or host.max_replicas) and group_of(host).region == group_of(donor).region

    def _new_pools(self, piece: Piece, pool: Pool) -> Iterator[Place]:
        market = self.estate.market
        among = market.candidates(piece.members[0].workload)
        on_hand = {offer.hardware_id for offer in market.fleet.offers if offer.machines or offer.already_owned}
        profiles = [
            p for p in among.profiles if p.hardware_id in on_hand or (_is_on_cpu(pool) and p.hardware.kind == "gpu")
        ]
        if is_unmet := pool.name in self.unmet:
            profiles = among.profiles
        if not profiles:
            return
        ways = (each.way for each in market.on_machines(piece.members, pool.profile, among) if each.offer == pool.offer)
        # Both are sized on today's demand, so a pool's headroom does not count against it.
        own = None if is_unmet else next(ways, None)
        for profile in profiles:
            places = self.estate.on_offers(piece, market.on_machines(piece.members, profile, among))
            yield from (each for each in places if not own or (each.added_cost or 0) < own.monthly_cost)

    def _has_no_home(self, piece: Piece) -> bool:
        workload = piece.members[0].workload
        if piece.home is None:
            return not workload.offer_id and not self._is_joining(piece)
        return piece.site is not None and not self.estate.is_at_site(piece, piece.home)

    def _is_joining(self, piece: Piece) -> bool:
        pk = piece.members[0].workload.pk
        return any(each.workload_id == pk and each.to_pool_id for each in self.planner.assumptions)

    def _may_leave_api(self, piece: Piece) -> bool:
        return not (piece.home or piece.site or self._is_joining(piece)) and bool(piece.members[0].workload.offer_id)

    def _from_api(self, piece: Piece) -> PlanDecision | None:
        """It must also pay at the next half year's demand, by which a move back to the API would be weighed."""
        member, places = piece.members[0], self.estate.places(piece)
        api = member.workload.offer
        if not (bill := next((each.added_cost for each in places if each.offer == api), None)):
            return None
        verified = [each for each in places if each.verdict.is_verified and each.how != "spot" and each.offer != api]
        priced = [each for each in verified if each.added_cost is not None and each.added_cost < WORTH_MOVING * bill]
        if (place := min(priced, key=lambda each: (self._has_term(each), each.added_cost), default=None)) is None:
            return None
        cost = place.added_cost or ZERO
        ahead = self.planner.outlook(member.traffic).demand(Span(self.day, WEIGHED_DAYS))
        growth = float(ahead.mean_per_s.mean()) / member.mean_per_s if ahead and member.mean_per_s else 1
        if place.profile and cost >= WORTH_MOVING * bill * exact(growth):
            return None
        self.estate.promise(piece, place)
        instead = f"Here it would cost {self._money(cost)}." if cost else "Here it would add no cost."
        why = f"At today's demand, {api} costs {self._money(bill)} a month for it. {instead}"
        return replace(self._waiting(piece, place, why), saving=bill - cost)

    def _home(self, piece: Piece) -> PlanDecision | None:
        def reluctance(place: Place) -> tuple[object, ...]:
            is_risky = bool(place.verdict.doubts) or (place.how == "spot" and not piece.members[0].is_batch)
            return not place.at_site, is_risky, self._has_term(place) and not place.at_site, place.added_cost

        places = [each for each in self.estate.places(piece) if each.verdict.feasible and each.added_cost is not None]
        place = min((each for each in places if each.at_site or not piece.home), key=reluctance, default=None)
        if place is None:
            return None
        self.estate.promise(piece, place)
        why = f"{piece.name} has no pool, so it is not planned."
        why = f"{piece.members[0].workload} runs in {piece.home}, away from its site." if piece.home else why
        why += f" At today's demand this adds {self._money(place.added_cost)} a month."
        if self.estate.market.candidates(piece.members[0].workload).is_guess:
            why += " Its model is unknown, so check that this one will do."
        return self._waiting(piece, place, f"{why} {place.verdict.remark or ''}".strip())

    def _has_term(self, place: Place) -> bool:
        """Once a pool exists, the plan weighs terms for it under stress. So a move starts without one if it can."""
        return bool(place.offer and not place.pool and not place.is_idle and term_days(place.offer, self.day))

    def _order(self, piece: Piece, donor: Pool, host: Pool, place: Place, rent: Decimal, why: str) -> PlanDecision:
        lead_days = host.offer.lead_days if host.offer and place.added_cost else 0
        room = f"With {plural(place.replicas, 'more replica')}, {host}" if place.replicas else host.name
        return PlanDecision(
            kind="move",
            offer=None,
            machines=packing_of(donor).machines(donor.most_replicas),
            pools=[host.name],
            by=self.day,
            monthly_cost=place.added_cost,
            upfront=None,
            saving=rent - (place.added_cost or 0),
            title=f"Move the work of {donor} to {host}, and give up its machines",
            reason=f"{room} holds both in the high case, reserve included. {why}",
            starts_on=Span(self.day, 1).day(lead_days),
            lead_days=lead_days,
            replicas=place.replicas or 0,
            donor=donor.name,
            donor_replicas=donor.most_replicas,
            takes_classes=True,
            moved=piece.name,
            place=place.name,
        )

    def _waiting(self, piece: Piece, place: Place, reason: str) -> PlanDecision:
        if place.pool:
            title = f"Put {piece.name} in the pool {place.pool}"
        elif place.profile:
            work = f"the work of {piece.name}" if piece.empties_home else piece.name
            size = f"{plural(place.replicas or 0, 'replica')} of {place.profile}"
            title = f"Add a pool of {size} on {place.offer} for {work}"
            if piece.home is None and piece.members[0].is_batch:
                reason += " That is with no reserve (failure_domain: 0), and rent for the window's hours alone."
        else:
            title = f"Serve {piece.name} by {place.offer}"
        offer = place.offer.name if place.offer and not place.pool else None
        pools = [pool.name for pool in (place.pool, piece.home) if pool]
        decision = PlanDecision("wait", offer, 0, pools, None, ZERO, None, None, title, reason)
        return replace(decision, donor=piece.name if piece.empties_home else None, moved=piece.name, place=place.name)

    def _money(self, amount: Decimal | None) -> str:
        return about(amount or ZERO, self.plan.currency)


def _is_on_cpu(pool: Pool) -> bool:
    return pool.profile.hardware.kind == "cpu"
