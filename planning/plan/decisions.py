"""What a group of pools must sign before the next review: each with its size, last day, cost and saving."""

from dataclasses import replace
from decimal import Decimal

from capacity.display.units import about, long_day, money, number, plural
from planning.forecast.calc.paths import cases
from planning.ledger.calc.money import ZERO, cents, exact
from planning.ledger.calc.rounding import whole, whole_within
from planning.plan.api_moves import move_decision
from planning.plan.calc.decisions import GroupTerms, PlanDecision, SafetyChoice, as_needed, joined, term_title
from planning.plan.calc.schedule import Step
from planning.plan.calc.wants import Stakes
from planning.plan.group_plan import GroupPlan
from planning.plan.positions import Position
from planning.plan.terms import Deal, TermChoice
from telemetry.fleet.models import Offer

SAFETY_STEP = 4  # the leaner and the safer choice price a shortfall at that many times less, and more


class GroupDecisions:
    def __init__(self, group: GroupPlan, currency: str) -> None:
        self.group, self.currency, self.terms = group, currency, TermChoice(group, currency)
        self._growth: list[Deal] = []
        now = [step for step in group.schedule.steps if not step.review]
        self.choices = {name: self._choices(each, now) for name, each in group.positions.items() if each.risk}
        self.decisions = [self._of_step(group.positions[step.pool], step) for step in now]
        for name, position in group.positions.items():
            if name in group.api_moves and not any(each.pools == [name] and each.stress for each in self.decisions):
                self.decisions.append(move_decision(position, group.api_moves[name], currency))
            if position.risk and not (name in group.api_moves and group.api_moves[name].is_advised):
                self.decisions += filter(
                    None, [self._stopgap(position), self._awaited(position), self._unmet(position)]
                )
        for base in self.terms.decisions():
            self._add_base(base)
        self.decisions = [as_needed(each, _purpose(group.positions[each.pools[0]])) for each in self.decisions]

    def explained(self) -> GroupTerms:
        return self.terms.explained(self._growth)

    def _add_base(self, base: PlanDecision) -> None:
        """Machines of one offer that come on one day are one order, whether they are needed or only cost less."""
        alike = (at for at, each in enumerate(self.decisions) if each.stress and each.offer == base.offer)
        if (at := next((at for at in alike if self.decisions[at].starts_on == base.starts_on), None)) is None:
            self.decisions.append(base)
        else:
            self.decisions[at] = joined(self.decisions[at], base)

    def _of_step(self, position: Position, step: Step) -> PlanDecision:
        if step.replicas < 0:
            return self._release(position, step)
        if not step.machines:
            return self._from_spare(position, step)
        decision = self._growth_decision(position, step, position.source, position.stakes)
        decision = replace(decision, choices=self.choices[step.pool])
        if not position.stakes.term_days or position.source is None:
            return decision
        self._growth.append(deal := self.terms.growth_deal(position, step))
        typical = self.terms.typical_note(deal.offer, step.machines)
        return replace(
            decision,
            title=f"{term_title(decision.kind, step.machines, deal.offer.name, deal.term.months)} for {step.pool}",
            reason=" ".join(filter(None, [decision.reason, typical, self._api_note(step)])),
            term_months=deal.term.months,
            stress=self.terms.stress(deal),
            stops_paying_below=self.terms.stops_paying_below(deal),
        )

    def _growth_decision(self, position: Position, step: Step, offer: Offer | None, stakes: Stakes) -> PlanDecision:
        pool, span, kind = position.pool, position.span, position.kind_of(offer)
        arrives = max(step.day, stakes.lead_days)
        monthly_cost, upfront = position.costs(offer, step.machines, arrives)
        verb = "Rent" if offer and kind == "rent" else "Add"
        title = f"{verb} {plural(step.machines, 'machine')}{f' of {offer}' if offer else ''} for {pool}"
        if pool.max_replicas and kind == "rent":
            title = f"Let {pool} scale to {plural(step.replicas, 'more replica')}"
        avoided = self._shortfall_avoided(position, step, offer, stakes.shortfall_cost, arrives)
        return PlanDecision(
            kind=kind,
            offer=offer.name if offer else None,
            machines=step.machines,
            pools=[pool.name],
            by=span.day(step.order_day),
            monthly_cost=monthly_cost,
            upfront=upfront,
            saving=None if avoided is None or monthly_cost is None else avoided - monthly_cost,
            title=title,
            reason=self._why_more(position, step, offer),
            starts_on=span.day(arrives),
            lead_days=stakes.lead_days,
            replicas=step.replicas,
        )

    def _shortfall_avoided(
        self, position: Position, step: Step, offer: Offer | None, multiple: float, day: int
    ) -> Decimal | None:
        """In the month after it arrives."""
        if offer is None or position.risk is None:
            return None
        packing, before = position.packing, float(position.on_order[min(day, position.span.days - 1)])
        missing = [position.risk.missing_replicas(day, size, packing) for size in (before, before + step.replicas)]
        return cents(position.price(offer) * exact((missing[0] - missing[1]) / packing.per_machine * multiple))

    def _why_more(self, position: Position, step: Step, offer: Offer | None) -> str:
        risk, span = position.risk, position.span
        assert risk is not None
        held = float(position.on_order[min(step.day, span.days - 1)])
        days = risk.days_at_risk(step.day, float(position.packing.firm(held)))
        when = "now" if step.day <= 0 else long_day(span.day(step.day))
        reason = f"Without it, {position.pool} is expected to be short on {number(days, 2)} days a month from {when}."
        if step.order_day < 0 and not (position.cover and position.cover[0] != offer):
            reason += f" The order is {plural(-step.order_day, 'day')} late."
        if position.orders:
            order = position.orders[0]
            reason += f" This is on top of {order}, due on {long_day(order.on)}."
        if position.cover and position.cover[0] != offer and step.machines:
            reason += f" Rarer peaks, and the days until it comes, are left to {position.cover[0]}."
        return reason

    def _api_note(self, step: Step) -> str:
        if (move := self.group.api_moves.get(step.pool)) is None:
            return ""
        cost = about(move.api_cost, self.currency)
        return f"First measure the latency of {move.cover.offer}, which would do all this work for {cost} a month."

    def _from_spare(self, position: Position, step: Step) -> PlanDecision:
        decision = self._growth_decision(position, step, position.source, replace(position.stakes, lead_days=0))
        where = f"machines that {step.donor} can spare" if step.donor else "machines that are already paid for"
        return replace(
            decision,
            kind="move",
            title=f"Add {plural(step.replicas, 'replica')} to {position.pool}, on {where}",
            donor=step.donor,
            donor_replicas=step.donor_replicas,
        )

    def _release(self, position: Position, step: Step) -> PlanDecision:
        offer, size = self.group.released_offer(position, step.day), position.pool.most_replicas
        return PlanDecision(
            kind="release",
            offer=offer.name if offer else None,
            machines=step.machines,
            pools=[step.pool],
            by=position.span.day(step.day),
            monthly_cost=ZERO,
            upfront=None,
            saving=position.costs(offer, step.machines, step.day)[0],
            title=f"Release {plural(step.machines, 'machine')}{f' of {offer}' if offer else ''} from {step.pool}",
            reason=(
                f"{step.pool} has {plural(size, 'replica')}. With {-step.replicas:,} fewer it still holds the high "
                "case, reserve included, for longer than it would take to get them back."
            ),
            starts_on=position.span.day(step.day),
            replicas=step.replicas,
        )

    def _stopgap(self, position: Position) -> PlanDecision | None:
        """What covers the peaks that the pool's own machines will not, until the next review."""
        risk, pool, cover = position.risk, position.pool, position.cover
        if risk is None or cover is None:
            return None
        offer, packing = cover[0], position.packing
        first, last = min(offer.lead_days, position.span.days - 1), position.span.days
        end = min(first + self.group.next_review, last)
        stakes, planned = Stakes(first, 0, pool.shortfall_cost), self.group.schedule.replicas[pool.name]
        held = float(planned[first : first + 15].max())
        if (wanted := packing.needed(risk.level(first, end, stakes), held) - round(held)) <= 0:
            return None
        is_short = risk.daily["high"][first:end] > packing.firm(planned[first:end]) + 1e-9
        if not is_short.any():
            return None
        day, machines = first + int(is_short.argmax()), packing.machines(wanted)
        if offer.hardware_id is None:
            decision = self._overflow(position, offer, day, float(packing.firm(held)))
        else:
            step = Step(pool.name, 0, day - first, day, max(wanted, int(machines * packing.per_machine)), machines)
            decision = self._growth_decision(position, step, offer, stakes)
        worst = (risk.busy(first, end) - packing.firm(planned[first:end])).max(axis=1)
        is_needed = pool.cover_high_case or cases(worst)["normal"] > 1e-9  # as the pool's own dates have it
        return decision if decision is None or is_needed else self._if_it_pays(decision)

    def _if_it_pays(self, cover: PlanDecision) -> PlanDecision:
        if cover.saving is None or cover.monthly_cost is None or cover.saving >= 0:
            return cover
        cost = money(cover.monthly_cost, self.currency, whole_from=100)
        avoided = about(cover.monthly_cost + cover.saving, self.currency)
        reason = (
            f"It holds the normal case. Covering its rarer peaks with {cover.offer} would cost {cost} a month, "
            f"to avoid a shortfall of {avoided}."
        )
        title = f"Add no cover for the peaks of {cover.pools[0]} yet"
        return PlanDecision("wait", cover.offer, 0, cover.pools, None, ZERO, None, None, title, reason)

    def _unmet(self, position: Position) -> PlanDecision | None:
        pool, offer, step = position.pool, position.source, self.group.unmet(position.pool.name)
        if step is None or step.review or offer is None:
            return None
        more = plural(step.machines, "more machine")
        when = "now" if step.day <= 0 else f"from {long_day(position.span.day(step.day))}"
        return PlanDecision(
            kind="wait",
            offer=offer.name,
            machines=0,
            pools=[pool.name],
            by=position.span.day(max(0, step.order_day)),
            monthly_cost=ZERO,
            upfront=None,
            saving=None,
            title=f"Find {more} for {pool}, which no offer can supply",
            reason=f"{pool} needs {more} {when}, and {offer} has only {number(offer.machines or 0)} in all.",
            machines_lacking=step.machines,
        )

    def _overflow(self, position: Position, offer: Offer, day: int, firm: float) -> PlanDecision | None:
        is_ordered = any(each.pool == position.pool and each.is_to_api for each in position.planner.ledger.pending)
        if is_ordered or all(member.workload.offer_id == offer.pk for member in position.members):
            return None
        assert position.risk is not None and position.api_machine_month is not None
        held = firm + position.packing.reserve
        machines = exact(position.risk.missing_replicas(day, held, position.packing) / position.packing.per_machine)
        cost = cents(machines * position.api_machine_month)
        short = machines * exact(position.pool.shortfall_cost) * position.price(position.source or offer)
        days = number(position.risk.days_at_risk(day, firm), 2)
        return PlanDecision(
            kind="move",
            offer=offer.name,
            machines=0,
            pools=[position.pool.name],
            by=position.span.day(max(0, day - offer.lead_days)),
            monthly_cost=cost,
            upfront=None,
            saving=cents(short) - cost,
            title=f"Send the overflow of {position.pool} to {offer}",
            reason=f"Its peak is expected to need that on {days} days a month, which costs less than more machines.",
            starts_on=position.span.day(day),
            lead_days=offer.lead_days,
        )

    def _awaited(self, position: Position) -> PlanDecision | None:
        """An order that is late, where a new one would come no sooner."""
        risk, name = position.risk, position.pool.name
        coming = [order for order in position.orders if order.replicas_for(position.pool) > 0]
        if not coming or risk is None or any(s.pool == name and not s.review for s in self.group.schedule.steps):
            return None
        order, days = coming[0], max(1, (coming[0].on - position.span.start).days)
        is_short = risk.daily["normal"][:days] > position.packing.firm(position.counted_on[:days]) + 1e-9
        if not (position.overdue or is_short.any()):
            return None
        due = f"{'was' if position.overdue else 'is'} due on {long_day(order.on)}"
        advice = (
            "Mark it as delivered, or give it a new day." if position.overdue else "Another would not cure the gap."
        )
        return PlanDecision(
            kind="wait",
            offer=order.offer.name if order.offer else position.source.name if position.source else None,
            machines=0,
            pools=[name],
            by=order.on,
            monthly_cost=ZERO,
            upfront=None,
            saving=None,
            title=f"Wait for {order}",
            reason=f"It {due}. {advice}",
        )

    def _left_after(self, position: Position, now: list[Step]) -> int | None:
        """The machines that its offer could supply beyond those that are advised."""
        if (left := position.machines_left(position.source)) is None:
            return None
        positions = self.group.positions
        own = [step for step in now if step.replicas > 0 and positions[step.pool].source == position.source]
        return whole_within(max(0, left - sum(s.replicas / positions[s.pool].packing.per_machine for s in own)))

    def _choices(self, position: Position, now: list[Step]) -> list[SafetyChoice]:
        """With what it gets from spare machines whichever is chosen."""
        risk, stakes, packing = position.risk, position.stakes, position.packing
        assert risk is not None
        first, last = stakes.lead_days, position.span.days - 1
        own = [step for step in now if step.pool == position.pool.name and step.replicas > 0]
        ordered = next((step for step in own if step.machines), Step("", 0, 0, 0, 0, 0))
        at = min(first + self.group.next_review - 1, last)
        held = float(position.on_order[at]) + sum(step.replicas for step in own if not step.machines)
        held += sum(step.replicas for step in now if step.pool == position.pool.name and step.replicas < 0)
        span, left = whole(1 / packing.per_machine), self._left_after(position, now)

        def machines_for(changed: Stakes) -> int:
            level = risk.level(first, first + self.group.next_review, changed)
            return max(0, ordered.machines + whole((packing.needed(level, held) - held - ordered.replicas) / per))

        def choice(name: str, machines: int) -> SafetyChoice:
            machines = machines if left is None else min(machines, ordered.machines + left)
            replicas = max(0, ordered.replicas + int((machines - ordered.machines) * per)) if machines else 0
            monthly_cost, upfront = position.costs(position.source, machines, first)
            days = risk.days_at_risk(first, float(packing.firm(held + replicas)))
            return SafetyChoice(name, machines, replicas, monthly_cost, round(days, 2), upfront)

        per, plain = packing.per_machine, replace(stakes, covers_high_case=False)
        leaner = machines_for(replace(plain, shortfall_cost=max(1.5, stakes.shortfall_cost / SAFETY_STEP)))
        safer = machines_for(replace(plain, shortfall_cost=stakes.shortfall_cost * SAFETY_STEP))
        is_at_risk = choice("", ordered.machines).days_at_risk > 0
        return [
            choice("leaner", max(0, min(leaner, ordered.machines - span))),
            choice("recommended", ordered.machines),
            choice("safer", max(safer, ordered.machines + span * (is_at_risk or bool(ordered.machines)))),
            choice("high case", machines_for(replace(stakes, covers_high_case=True))),
        ]


def _purpose(position: Position) -> str:
    pool = position.pool
    if pool.cover_high_case:
        return f"cover the high case of {pool}"
    return f"keep the reserve of {pool}" if pool.reserve else f"hold the targets of {pool}"
