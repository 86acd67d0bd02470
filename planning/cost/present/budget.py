"""The budget as a section."""

from capacity.display.blocks import Block, Chart, Figure, Section, Series, Tone
from capacity.display.units import money, month, show
from planning.cost.budget import Budget
from planning.cost.present.tables import ledger_table

LINES = {"budget": "Budget", "actual": "Actual", "normal": "Normal case", "high": "High case"}
STYLES = {"budget": "line_points", "actual": "bars", "normal": "bars", "high": "dashed"}
BASIS_NOTE = "A modelled actual is worked out from prices, for want of an invoice. A mixed one is partly invoiced."


def budget_section(budget: Budget, title: str = "") -> Section:
    answer, tone = _answer(budget)
    if budget.budget is None and budget.normal is None:
        return Section(title, answer, warnings=budget.warnings)
    labels = [month(each.month) for each in budget.months]
    series = [
        Series(label, labels, [None if value is None else float(value) for value in values], STYLES[name])  # type: ignore[arg-type]
        for name, label in LINES.items()
        if any(values := [getattr(each, name) for each in budget.months])
    ]
    rows = []
    for each in budget.months:
        spent = each.spend("normal")
        left = None if each.budget is None or spent is None else each.budget - spent
        rows.append([each.month, each.budget, each.actual, each.basis, each.normal, each.high, left])
    columns = [("Month", "month"), ("Budget", "money"), ("Actual", "money"), "Basis"]
    columns += [("Normal case", "money"), ("High case", "money"), ("Left, normal case", "money")]
    blocks: list[Block] = [
        Chart("Budget and spend", series, "", budget.currency, "category", stacked=True),
        ledger_table("Budget by month", columns, rows, budget.currency, BASIS_NOTE),
    ]
    notes = {"actual": "months that are over", "normal": "actual plus forecast", "high": "actual plus forecast"}
    figures = [
        Figure(label, show(getattr(budget, name), "money", budget.currency), notes.get(name, ""))
        for name, label in LINES.items()
    ]
    method = [
        "A month that is over has its invoices, at effective cost, and the modelled cost of pools that have none.",
        "The other months follow the plan of record, at 730 hours. A fixed pool grows to what it needs, and shrinks "
        "only by planned retirements. An autoscaled pool's replicas grow with its peak rate.",
        "Purchases are spread over their life, so this is cost and not cash. Totals cover the months with a budget.",
    ]
    return Section(title, answer, tone, figures, blocks, budget.warnings, method)


def _answer(budget: Budget) -> tuple[str, Tone]:
    year, currency = f"{month(budget.months[0].month)} to {month(budget.months[-1].month)}", budget.currency
    if budget.normal is None:
        return f"There is no spend to show for {year}. Give a pool an offer, or import an invoice.", ""
    if budget.budget is None:
        return f"{year} has no budget yet. Spend comes to {money(budget.normal, currency)} in the normal case.", ""
    approved, over = money(budget.budget, currency), budget.overrun
    if over is None and any(each.budget is not None and each.spend("high") is None for each in budget.months):
        return f"Spend for {year} is within the budget in the months for which it is known.", ""
    if over is None and budget.months[-1].actual is not None:
        return f"Spend for {year} stayed within the budget of {approved}.", "good"
    if over is None:
        return f"Spend for {year} stays within the budget of {approved}, even in the high case.", "good"
    amount, since = money(over.amount, currency), month(over.month)
    if over.case == "actual":
        return f"Spend is {amount} over the budget so far, and has been over since {since}.", "bad"
    if over.case == "normal":
        return f"Spend for {year} ends {amount} over the budget of {approved}, passing it in {since}.", "bad"
    return f"The budget of {approved} holds in the normal case. The high case ends {amount} over, from {since}.", "warn"
