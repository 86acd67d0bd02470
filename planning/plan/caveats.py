"""What weakens the plan, ranked by the money that it could move."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from decimal import Decimal

from capacity.display.units import listed, long_day, plural, rate
from capacity.display.wording import grouped
from planning.forecast.outlook import Outlook
from planning.ledger.calc.money import ZERO, cents, exact, total
from planning.ledger.ledger import Ledger
from planning.performance.calc.replica_rate import UNTESTED_BASES
from planning.plan.calc.results import Caveat, PoolPlan
from planning.sizing.planner import Planner
from telemetry.fleet.models import Pool

NOTABLE_WIDTH = 0.1  # of a pool's machines, between the ends of its replica rate's range
ENDS_SOON = timedelta(days=92)


class Caveats:
    """One could move the spend of the pools that it is about, or as much of it as the range of their rates spans."""

    def __init__(self, planner: Planner, plans: Mapping[Pool, PoolPlan]) -> None:
        self.plans = {pool: plan for pool, plan in plans.items() if not plan.is_given_up}
        self.spend = _monthly_spend(planner, plans.values())
        coming = (each for day in planner.change_days for each in planner.ledger.on(day).classes)
        self.on_apis = {each.name for each in coming if each.offer_id}

    def ranked(self, caveats: Sequence[Caveat]) -> list[Caveat]:
        """Unknown is not zero, so one with no price ranks as an average pool would."""
        average = total(self.spend.values()) / max(1, len(self.spend))
        return sorted(caveats, key=lambda each: -(average if each.monthly_stake is None else each.monthly_stake))

    def of_gaps(self, outlooks: Sequence[Outlook]) -> Iterator[Caveat]:
        """Why a figure is null, and what weakens the dates. Each pool has more of its own."""
        plans, classes = self.plans.values(), {each.traffic.workload.name: each for each in outlooks}
        placed = {name for plan in plans for name in plan.classes}
        if not plans and not self.on_apis:
            yield Caveat("There are no pools yet. Add one to the set-up.", "Add a pool.")
        for remark, remedy, names in (
            (
                "Not planned, for want of a pool or an API",
                "Give {} a pool or an API.",
                [name for name in classes if name not in placed | self.on_apis],
            ),
            (
                "Forecast from data that is more than a week old",
                "Bring in newer demand for {}.",
                [name for name, each in classes.items() if name in placed and each.is_behind],
            ),
            (
                "Provisional, and mostly assumption until growth is stated",
                "State the growth of {}, or import older demand.",
                [name for name, each in classes.items() if name in placed and each.needs_growth],
            ),
        ):
            if names:
                own = [plan for plan in plans if set(names) & set(plan.classes)]
                yield self._about(own, f"{remark}: {listed(names)}.", remedy.format(listed(names)))
        if bare := [plan for pool, plan in self.plans.items() if not (pool.reserve or pool.spare_in_id)]:
            text = f"No reserve, and so survives no failure: {_names(bare)}."
            yield self._about(bare, text, f"State the failure domain of {_names(bare)}.")
        if unsized := [plan for plan in plans if not plan.is_sized]:
            text = f"Could not be sized, and counted at today's size in totals: {_names(unsized)}."
            reasons = grouped((plan.name, plan.warnings[0]) for plan in unsized)
            yield self._about(unsized, " ".join([text, *reasons]), f"Supply what is missing for {_names(unsized)}.")

    def of_rates(self) -> Iterator[Caveat]:
        sized = [plan for plan in self.plans.values() if plan.is_sized]
        if untested := [plan for plan in sized if plan.basis in UNTESTED_BASES]:
            text = f"The capacity of {_names(untested)} is a rough estimate. Import a load test before buying."
            yield self._about(untested, text, f"Load-test {_names(untested)}.", is_of_rate=True)
        for plan in sized:
            if plan.basis in UNTESTED_BASES or not plan.replica_rate or _width(plan) < NOTABLE_WIDTH:
                continue
            if plan.replica_rate_range:
                text = "One replica of {} holds between {} and {}.".format(
                    plan.name, *map(rate, plan.replica_rate_range)
                )
                yield self._about([plan], text, f"Load-test {plan.name} near its limit.", is_of_rate=True)
            elif plan.at_least:
                text = f"One replica of {plan.name} holds at least {rate(plan.replica_rate)}, and may hold far more."
                yield self._about([plan], text, f"Load-test {plan.name} until it fails.", is_of_rate=True)

    def of_evidence(self, warnings: Iterable[tuple[str, str]]) -> Iterator[Caveat]:
        """From (pool, warning) pairs about replica rates. An untested pool has its one caveat already."""
        tested = {each.name: each for each in self.plans.values() if each.is_sized and each.basis not in UNTESTED_BASES}
        about = defaultdict(list)
        for name, text in warnings:
            if name in tested:
                about[text].append(tested[name])
        for text, plans in about.items():
            [said] = grouped((plan.name, text) for plan in plans)
            yield self._about(plans, said, f"Check what one replica of {_names(plans)} holds.")

    def _about(self, plans: Sequence[PoolPlan], text: str, remedy: str, *, is_of_rate: bool = False) -> Caveat:
        priced = [plan for plan in plans if plan.name in self.spend]
        stake = total(self.spend[plan.name] * exact(_width(plan) if is_of_rate else 1) for plan in priced)
        return Caveat(text, remedy, [plan.name for plan in plans], cents(stake) if priced else None)


def of_ending_commitments(planner: Planner) -> Iterator[Caveat]:
    """Those whose machines fall to a dearer rate, since nothing follows them."""
    ledger = planner.ledger
    held = [holding for holdings in ledger.holdings(planner.as_of).values() for holding in holdings]
    for last in sorted(
        {each.last_day for each in held if each.last_day and each.last_day <= planner.as_of + ENDS_SOON}
    ):
        ending = [each for each in held if each.last_day == last]
        if (rise := ledger.month_of({}, last + timedelta(days=1)) - ledger.month_of({}, last)) > 0:
            names = listed([f"{plural(each.machines, 'machine')} of {each.offer}" for each in ending])
            text = f"The commitment to {names} ends on {long_day(last)}. Unless something follows it, spend rises."
            yield Caveat(text, f"Price what follows {listed([each.offer.name for each in ending])}.", [], rise)


def of_overdue_savings(planner: Planner) -> Iterator[Caveat]:
    """Orders that add no replicas. One that does has a decision of its own, to wait for it."""
    ledger, day = planner.ledger, planner.as_of
    for order in (each for each in ledger.pending if each.replicas <= 0 and each.on < day):
        without = Ledger(day, ledger.known_on, without=order)
        yield Caveat(
            f"Spend counts on {order} from {'its day' if order.is_commitment else 'today'}. "
            f"It was due on {long_day(order.on)}, and is not marked as done.",
            f"Mark {order} as done, or give it a new day.",
            monthly_stake=abs(without.month_of({}, day) - ledger.month_of({}, day)),
        )


def _width(plan: PoolPlan) -> float:
    """The machines between the ends of the rate's range, as a share of those planned. All of them if it has none."""
    low, high = plan.replica_rate_range or (0, 0)
    return plan.replica_rate * (1 / low - 1 / high) if plan.replica_rate and low > 0 else 1


def _monthly_spend(planner: Planner, plans: Iterable[PoolPlan]) -> dict[str, Decimal]:
    """Of each pool that has a price: at today's size, and for what it is to order now."""
    spend: dict[str, Decimal] = defaultdict(lambda: ZERO)
    for charge in planner.ledger.charges(planner.as_of):
        if charge.pool and (terms := planner.ledger.terms_for(charge, planner.as_of)):
            spend[charge.pool.name] += terms.machine_month * exact(charge.machines)
    for plan in plans:
        spend[plan.name] += total(each.monthly_cost or ZERO for each in plan.purchases if each.is_due)
    return {name: amount for name, amount in spend.items() if amount}


def _names(plans: Sequence[PoolPlan]) -> str:
    return listed([plan.name for plan in plans])
