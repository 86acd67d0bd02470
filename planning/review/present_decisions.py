"""A review's decisions, for its page, its report and its messages."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from capacity.display.blocks import Cell, Figure, Section, Table, Tone, estimate, table
from capacity.display.units import about, day, listed, long_day, money, plural, share, show
from capacity.display.wording import some
from planning.ledger.calc.money import total
from planning.plan.calc.decisions import PlanDecision
from planning.plan.present_decisions import SAVING, cost_text, decision_section, is_urgent, stress_sentence
from planning.plan.present_tables import SPREAD
from planning.review.calc.records import OrderOutcome, ReviewDecision, ReviewMinutes, ReviewProposal
from planning.review.present import badge, signed_share


def headline(minutes: ReviewMinutes) -> tuple[str, Tone]:
    if waiting := [each for each in minutes.decisions if each.status == "open"]:
        urgent = min((each for each in waiting if _is_urgent(each)), key=_last_day, default=None)
        lead = urgent or waiting[0]
        saved = _savings(waiting, minutes.currency, "would save")
        if len(waiting) == 1:
            return f"One decision is needed: {lead.title}.{saved}", "warn"
        first = "most urgent" if urgent else "first"
        return f"{len(waiting)} decisions are needed.{saved} The {first}: {lead.title}.", "warn"
    statuses = [each.status for each in minutes.decisions]
    decided = listed([f"{statuses.count(s)} {s}" for s in ("accepted", "changed", "deferred") if s in statuses])
    text = f"Every proposal is decided: {decided}." if decided else "The evidence calls for no decision."
    growth = [each for each in minutes.decisions if each.replicas]
    costs = [each.monthly_cost for each in growth]
    if growth:
        cost = "" if None in costs else f" for {money(sum(filter(None, costs)), minutes.currency)} a month"
        text += f" That adds {plural(sum(each.replicas or 0 for each in growth), 'replica')}{cost}."
    text += _savings([each for each in minutes.decisions if each.agreed], minutes.currency, "will save")
    if cash := sum(each.upfront or 0 for each in minutes.decisions):
        text += f" Buying the machines takes {'at least ' * (None in costs)}{money(cash, minutes.currency)} up front."
    return text, "good" if minutes.approved_at else ""


def _is_urgent(decision: ReviewDecision) -> bool:
    return bool(decision.proposal.advice and is_urgent(decision.proposal.advice))


def _has_margin(proposal: ReviewProposal) -> bool:
    """It is of the pool as it stands, so it says nothing of a release, a commitment or a follow-up."""
    return bool(proposal.replicas) or (not proposal.advice and proposal.remedy != "follow-up")


def _margin(decision: ReviewDecision) -> float | None:
    return decision.proposal.risk_margin if _has_margin(decision.proposal) else None


def _last_day(decision: ReviewDecision) -> str:
    return str(decision.proposal.order_by)


def _savings(decisions: Sequence[ReviewDecision], currency: str, verb: str) -> str:
    """Of those that cut the bill. What added capacity saves is a shortfall, which is not cash."""
    savings = [saving for each in decisions if not _is_urgent(each) and (saving := costs_of(each)[2])]
    those = f"Of these, {len(savings)}" if len(savings) < len(decisions) else "They" if savings[1:] else "It"
    return f" {those} {verb} {about(total(savings), currency)} a month." if savings else ""


def advice_of(decision: ReviewDecision) -> PlanDecision | None:
    """On the terms agreed, or else as proposed."""
    return decision.agreed or decision.proposal.advice


def costs_of(decision: ReviewDecision) -> tuple[Decimal | None, Decimal | None, Decimal | None]:
    """A month, up front, and saved a month."""
    if advice := advice_of(decision):
        return advice.monthly_cost or None, advice.upfront, advice.saving
    terms = decision if decision.replicas else decision.proposal
    return terms.monthly_cost, terms.upfront, decision.proposal.saving


def decision_facts(decision: ReviewDecision, currency: str) -> list[Figure]:
    """What an approver should have in view."""
    proposal, (monthly_cost, upfront, saving) = decision.proposal, costs_of(decision)
    margin, chance = proposal.risk_margin, proposal.chance_short
    facts = [Figure("Sign by", day(proposal.order_by))] if proposal.order_by else []
    if monthly_cost or proposal.replicas:
        facts.append(Figure("A month, over its life" if upfront else "Costs a month", _cost(decision, currency)))
    if upfront:
        facts.append(Figure("Cash up front", _amount(upfront, currency)))
    if saving is not None:
        label = "Shortfall avoided, net" if _is_urgent(decision) else "Saves a month"
        facts.append(Figure(label, about(saving, currency)))
    if proposal.pool and _has_margin(proposal):
        text = "unknown" if margin is None else signed_share(margin)
        facts.append(Figure("Risk margin", text, tone="bad" if margin is not None and margin < 0 else ""))
    if chance is not None and proposal.replicas:
        facts.append(Figure("Chance of running short", "under 1%" if chance < 0.01 else share(round(chance, 2))))
    return facts


def _cost(decision: ReviewDecision, currency: str) -> str:
    advice, monthly_cost = advice_of(decision), costs_of(decision)[0]
    return cost_text(advice, currency) if advice and monthly_cost else _amount(monthly_cost, currency)


def _amount(amount: Decimal | None, currency: str) -> str:
    return show(amount, "money", currency, whole_from=100)


def risk_of(decision: ReviewDecision, currency: str) -> str:
    """What happens if it is wrong, in a sentence."""
    return stress_sentence(advice, currency) if (advice := advice_of(decision)) else ""


def choices_section(decision: ReviewDecision, currency: str) -> Section | None:
    """The other sizes that could be chosen, and the stress."""
    if (advice := advice_of(decision)) is None or not (section := decision_section(advice, currency)).blocks:
        return None
    return Section(blocks=section.blocks)


def changed_advice(decision: ReviewDecision, todays: Sequence[PlanDecision]) -> str:
    """A review uses the data before its month's end, so by the meeting the plan may have moved on."""
    if (advice := decision.proposal.advice) is None or decision.status != "open":
        return ""
    now = next((each for each in todays if each.key == advice.key), None)
    if now is None:
        return "Today's plan no longer advises this."
    return "" if now.machines == advice.machines else f"Today's plan advises instead: {now.title}."


def new_advice(minutes: ReviewMinutes, todays: Sequence[PlanDecision]) -> str:
    proposed = {each.proposal.advice.key for each in minutes.decisions if each.proposal.advice}
    titles = [each.title for each in todays if each.key not in proposed and each.kind != "wait"]
    return f"Today's plan also advises: {some(titles)}." if titles else ""


def verdict_of(decision: ReviewDecision) -> str:
    """Who decided what, in a sentence."""
    if decision.status == "open":
        return ""
    arrives = f", in effect from {long_day(decision.arrives_on)}" if decision.arrives_on else ""
    was = f" Proposed: {decision.proposal.title}." if decision.title != decision.proposal.title else ""
    cancelled = " Its order was then cancelled." if decision.order and not decision.arrives_on else ""
    return f"{decision.status.title()} by {decision.decided_by}{arrives}.{cancelled}{was} {decision.note}".strip()


def decisions_table(minutes: ReviewMinutes) -> Table:
    is_buying = any(costs_of(each)[1] for each in minutes.decisions)
    rows = [
        [
            Cell(each.title, note=" ".join(filter(None, remarks))),
            *(each.proposal.order_by, Cell(monthly_cost, _cost(each, minutes.currency))),
            *(*[upfront] * is_buying, estimate(saving, minutes.currency)),
            Cell(margin, signed_share(margin)) if (margin := _margin(each)) is not None else None,
            badge("to decide" if each.status == "open" else each.status),
        ]
        for each in minutes.decisions
        for monthly_cost, upfront, saving in [costs_of(each)]
        for remarks in [(each.proposal.reason, risk_of(each, minutes.currency), verdict_of(each))]
    ]
    amounts = [(label, "money") for label in ("Costs a month", *["Cash up front"] * is_buying, "Saves a month")]
    columns = ["Proposal", ("Sign by", "date"), *amounts, ("Risk margin", "share"), "Decision"]
    note = " ".join([SAVING] * any(map(_is_urgent, minutes.decisions)) + [SPREAD] * is_buying)
    empty = "The evidence calls for no decision."
    return table("Decisions", columns, rows, empty=empty, note=note, currency=minutes.currency)


def without_remarks(decisions: Table) -> Table:
    return replace(decisions, rows=[[replace(row[0], note=""), *row[1:]] for row in decisions.rows])


def decision_line(decision: ReviewDecision, currency: str) -> str:
    """For a message."""
    facts = [f"{each.label.lower()} {each.text}" for each in decision_facts(decision, currency)]
    shown = f": {'; '.join(facts)}" if advice_of(decision) else ""
    return f"{decision.title} ({decision.status}){shown}. {risk_of(decision, currency)}".strip()


def outcomes_section(outcomes: Sequence[OrderOutcome]) -> Section:
    rows = [[Cell(each.title, url=each.url), each.text, badge(each.status)] for each in outcomes]
    note = "This is as of today. The rest of the review is as it was approved."
    return Section(blocks=[table("What became of its orders", ["Decision", "Since then", "Status"], rows, note=note)])
