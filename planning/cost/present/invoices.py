"""The reconciliation of invoices, as sections."""

from capacity.display.blocks import Block, Cell, Figure, Section, table
from capacity.display.units import money, moneys, month
from planning.cost.present.tables import ledger_table
from planning.cost.reconcile import ReconciledMonth, Reconciliation

CAUSES = {
    "hours": "Hours",
    "price": "Price",
    "unused_commitment": "Unused commitment",
    "unexplained": "Hours or price",
    "unmatched": "Unmatched rows",
}


def invoice_sections(result: Reconciliation, chosen: str = "") -> list[Section]:
    """One month in full, the newest unless another is chosen, and then every month."""
    if not result.months:
        return [Section(answer="No invoice is imported yet. Import a FOCUS export or a Costs table.")]
    shown = next((each for each in result.months if each.month == chosen), result.months[-1])
    columns = [("Month", "month"), *((label, "money") for label in ("Invoiced", "Effective", "Modelled", "Difference"))]
    columns += [(f"Due to {label.lower()}", "money") for label in CAUSES.values()]
    rows = [
        [m.month, m.invoiced, m.effective, m.modelled, m.difference, *(getattr(m, name) for name in CAUSES)]
        for m in reversed(result.months)
    ]
    note = "Invoiced is cash. Effective spreads a commitment over its term, and is what is compared."
    history = ledger_table("Invoices by month", columns, rows, result.currency, note)
    return [_month_section(shown, result.currency), Section("Every month", blocks=[history])]


def _month_section(found: ReconciledMonth, currency: str) -> Section:
    effective, invoiced, difference = moneys(currency, found.effective, found.invoiced, abs(found.difference))
    answer = f"{month(found.month)} was billed at {invoiced}"
    if effective != invoiced:
        answer += f". With commitments spread over their terms it cost {effective}"
    if found.difference:
        cause = CAUSES[max(CAUSES, key=lambda name: abs(getattr(found, name)))].lower()
        side = "above" if found.difference > 0 else "below"
        answer += f", {difference} {side} the modelled cost. The largest cause is {cause}."
    else:
        answer += ", as modelled."
    columns = ["Pool", ("Modelled device hours", "count"), ("Billed device hours", "count"), ("Modelled", "money")]
    columns += [(f"Due to {label.lower()}", "money") for name, label in CAUSES.items() if name != "unmatched"]
    columns += [("Billed", "money")]
    rows = [
        [
            *(p.pool, Cell(p.modelled_device_hours), Cell(p.billed_device_hours), p.modelled),
            *(p.hours, p.price, p.unused_commitment, p.unexplained, p.billed),
        ]
        for p in found.pools
    ]
    spread = "Billed has commitments spread over their terms." if found.effective != found.invoiced else ""
    blocks: list[Block] = [ledger_table("From modelled to billed", columns, rows, currency, spread)] if rows else []
    if found.largest_unmatched:
        largest = [[each.description, each.currency, each.effective] for each in found.largest_unmatched]
        note = "Spend and the budget leave them out. Add a rule for those that are the fleet's."
        blocks.append(table("Largest unmatched rows", ["What", "Currency", ("Cost", "money")], largest, note=note))
    return Section(
        answer=answer,
        figures=[
            Figure(label, money(amount, currency), "of the difference")
            for name, label in CAUSES.items()
            if (amount := getattr(found, name)) or name != "unexplained"
        ],
        blocks=blocks,
        warnings=found.warnings,
        method=[
            "The model is each pool's machines at its offer's price, for the month's real hours.",
            "Hours is the billed hours less the modelled, at the modelled price. Price is the rest. An invoice that "
            "gives no hours cannot tell the two apart.",
            "A row belongs to the pool of the first rule that fits it, or else to the one that its pool tag names.",
        ],
    )
