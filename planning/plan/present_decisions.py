"""The decisions as sections. The overview, the plan and the review all lead with these."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date

from capacity.display.blocks import Block, Cell, Chart, Figure, Section, Series, Table, Tone, estimate, table
from capacity.display.units import about, day, listed, long_day, money, number, plural, show
from planning.ledger.calc.money import total
from planning.plan.calc.decisions import PlanDecision, SafetyChoice
from planning.plan.calc.results import Plan

SAVING = (
    "A saving is a month's, against doing nothing. For added machines it is the cost of the shortfall that they "
    "avoid, less their own."
)
AT_RISK = "A day is at risk if its peak would eat into the reserve."


def to_sign(plan: Plan) -> list[PlanDecision]:
    return [decision for decision in plan.decisions if decision.kind != "wait"]


def is_urgent(decision: PlanDecision) -> bool:
    """Capacity runs short without it. The others only save money."""
    if decision.stops_paying_below is not None:  # it is weighed against renting, which can cover it
        return False
    return decision.replicas > 0 or decision.is_overflow


def savings_in(plan: Plan) -> list[PlanDecision]:
    """What only saves money: orders, and changes to the set-up."""
    return [each for each in plan.decisions if not is_urgent(each) and (each.kind != "wait" or each.saving)]


def decisions_answer(plan: Plan) -> tuple[str, Tone]:
    """Empty if no pool could be planned."""
    if stuck := next((each for each in plan.decisions if each.machines_lacking), None):
        others = f" {plural(len(to_sign(plan)), 'other decision is', 'other decisions are')} due."
        return f"{stuck.title}. {stuck.reason}{others * bool(to_sign(plan))}", "bad"
    if not (signed := to_sign(plan)):
        first = plan.decisions[0] if plan.decisions else None
        return (f"{first.title}. {first.reason}", "warn" if first.offer else "good") if first else ("", "quiet")
    urgent = sorted(filter(is_urgent, signed), key=lambda each: each.by or date.max)
    savings = savings_in(plan)
    lead = urgent[0] if urgent else savings[0]
    late_days = (plan.as_of - lead.by).days if lead.by else 0
    late_days = late_days if urgent else min(0, late_days)
    when = f"by {long_day(lead.by)}" if lead.by and late_days < 0 else "now"
    when += f", to {lead.needed_to}" if lead.needed_to else ""
    answer = f"{lead.title} {when}" + (f": it is {plural(late_days, 'day')} late." if late_days > 0 else ".")
    if saved := total(each.saving for each in savings if each.saving):
        those = f"{'Another' if urgent else 'The'} {len(savings)} decisions save"
        if len(savings) == 1:
            those = "Another decision saves" if urgent else "That saves"
        answer += f" {those} {about(saved, plan.currency)} a month."
    if len(urgent) > 1:
        answer += f" {plural(len(urgent) - 1, 'more order is', 'more orders are')} due before the next review."
    return answer, "bad" if late_days > 0 else "warn" if urgent else ""


def decisions_table(plan: Plan, urls: Mapping[str, str], most: int | None = None) -> Table:
    """`urls` are by each decision's key."""
    shown, has_cash = plan.decisions[:most], any(each.upfront for each in plan.decisions)
    rows = [
        [
            Cell(each.title, url=urls.get(each.key, "")),
            _saving(each, plan.currency),
            _last_day(each, plan.as_of),
            Cell(each.monthly_cost or None, cost_text(each, plan.currency) if each.monthly_cost else ""),
            *([each.upfront] if has_cash else []),
        ]
        for each in shown
    ]
    columns = ["Decision", ("Saves a month", "money"), ("By", "date"), ("Costs a month", "money")]
    columns += [("Cash up front", "money")] * has_cash
    more = len(plan.decisions) - len(shown)
    note = f"{plural(more, 'smaller decision is', 'smaller decisions are')} not shown." if more else ""
    note = note or (SAVING if any(map(is_urgent, shown)) else "")
    return table("What to sign before the next review", columns, rows, note=note, currency=plan.currency)


def _saving(decision: PlanDecision, currency: str) -> Cell:
    if decision.needed_to:
        return Cell(None, "nothing", note=f"needed to {decision.needed_to}")
    note = "in shortfall avoided" if is_urgent(decision) and decision.saving else ""
    return estimate(decision.saving, currency, note)


def cost_text(decision: PlanDecision, currency: str) -> str:
    """Machines have a price. What a move costs depends on the work that moves."""
    if decision.kind == "move":
        return about(decision.monthly_cost, currency)
    return show(decision.monthly_cost, "money", currency, whole_from=100)


def _last_day(decision: PlanDecision, as_of: date) -> Cell:
    if decision.by is None or decision.by > as_of or decision.kind == "wait":
        return Cell(decision.by)
    if is_urgent(decision) and (late_days := (as_of - decision.by).days):
        return Cell(decision.by, f"{plural(late_days, 'day')} late", tone="bad", note=f"due {day(decision.by)}")
    return Cell(decision.by, "now", note=day(as_of))


def decision_section(decision: PlanDecision, currency: str, title: str = "") -> Section:
    """One decision: why, what else could be chosen, and what happens if it is wrong."""
    against = "the shortfall that it avoids, less its cost" if is_urgent(decision) else "against doing nothing"
    against = f"it is needed to {decision.needed_to}" if decision.needed_to else against
    figures = [
        Figure("Last day", show(decision.by, "date"), f"in effect from {show(decision.starts_on, 'date')}"),
        Figure("Costs a month", cost_text(decision, currency)),
        *([Figure("Cash up front", money(decision.upfront, currency))] if decision.upfront else []),
        Figure("Saves a month", about(decision.saving, currency), against),
    ]
    blocks = [*safety_blocks(decision.choices, currency), *([stress_table(decision, currency)] * bool(decision.stress))]
    answer = f"{decision.reason} {stress_sentence(decision, currency)}".strip()
    return Section(title, answer, figures=[] if decision.kind == "wait" else figures, blocks=blocks)


def stress_sentence(decision: PlanDecision, currency: str) -> str:
    if not decision.stress:
        return ""
    worst = min(decision.stress, key=lambda each: each.saving)
    amount = about(abs(worst.saving), currency)
    case = f"In {worst.name[0].lower()}{worst.name[1:]}" if worst.name.startswith("The") else f"If {worst.name.lower()}"
    if decision.stops_paying_below is None:
        idle = f"{case}, {amount} of it is paid for and not needed."
        return idle if worst.saving < 0 else "It is needed in every case that was tried."
    outcome = f"it loses {amount}" if worst.saving < 0 else f"it still saves {amount}"
    below = money(decision.stops_paying_below, currency)
    return f"{case}, {outcome} over its term. It stops paying if a machine can be rented for under {below} an hour."


def stress_table(decision: PlanDecision, currency: str) -> Table:
    against = "renting" if decision.stops_paying_below else "paying for each machine only when it is needed"
    note = f"Over {decision.term_months} months, against {against}. A loss is negative."
    rows = [[each.name, estimate(each.saving, currency)] for each in decision.stress]
    return table("If we are wrong", ["Case", ("It saves", "money")], rows, note=note, currency=currency)


def safety_blocks(choices: Sequence[SafetyChoice], currency: str) -> list[Block]:
    """Nothing where every choice is the same."""
    if len({each.machines for each in choices}) < 2:
        return []
    rows = [
        [each.name.capitalize(), each.machines, each.monthly_cost, Cell(each.days_at_risk, _days(each.days_at_risk))]
        for each in choices
    ]
    columns = ["Choice", ("Machines to add", "count"), ("Costs a month", "money"), ("Days at risk a month", "number")]
    note = f"{AT_RISK} This is the month after an order could arrive."
    listing = table("The price of safety", columns, rows, note=note, currency=currency)
    is_priced = all(each.monthly_cost is not None for each in choices)
    points = defaultdict(list)  # choices of one size would hide each other
    for each in choices:
        points[each.days_at_risk, float(each.monthly_cost or 0) if is_priced else each.machines].append(each.name)
    line = sorted(points, key=lambda point: (point[0], -point[1]))
    series = [Series("", [x for x, _ in line], [y for _, y in line], colour=7)]
    series += [
        Series(listed(names).capitalize(), [x], [y], "points", at) for at, ((x, y), names) in enumerate(points.items())
    ]
    y_label = f"added cost a month ({currency})" if is_priced else "machines added"
    return [Chart("Cost against risk", series, "days at risk a month", y_label, "linear", note=AT_RISK), listing]


def _days(days: float) -> str:
    return "under 0.1" if 0 < days < 0.1 else number(days, 2)
