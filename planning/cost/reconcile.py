"""Modelled against billed cost, for each month that has an invoice."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from capacity.display.units import listed
from capacity.inputs.reads import noting_reads
from capacity.models import Installation
from capacity.stored import stored
from capacity.times import add_months
from planning.cost.actuals import Actuals, name_of
from planning.cost.calc.variance import Variance, variance
from planning.ledger.calc.money import ZERO, cents, exact, total
from planning.sizing.past import Modelled
from telemetry.billing.calc.matching import largest
from telemetry.billing.invoices import MonthBill
from telemetry.fleet.models import Pool

MOST_MONTHS = 24


@dataclass(frozen=True)
class UnmatchedRows:
    description: str
    currency: str
    effective: Decimal


@dataclass(frozen=True)
class ReconciledMonth:
    """`hours`, `price`, `unused_commitment`, `unexplained` and `unmatched` add up to `difference`."""

    month: str
    invoiced: Decimal  # in cash
    effective: Decimal  # with commitments spread over their terms
    modelled: Decimal  # of the pools that the invoice covers
    difference: Decimal
    hours: Decimal
    price: Decimal
    unused_commitment: Decimal
    unexplained: Decimal
    unmatched: Decimal
    pools: list[Variance]
    largest_unmatched: list[UnmatchedRows]
    warnings: list[str]


@dataclass(frozen=True)
class Reconciliation:
    currency: str
    months: list[ReconciledMonth]  # the last 24 that have an invoice, oldest first


def reconciliation() -> Reconciliation:
    def compute() -> Reconciliation:
        actuals = Actuals(date.min, date.max)
        months = [_month(actuals, bill) for bill in list(actuals.bills.values())[-MOST_MONTHS:]]
        return Reconciliation(Installation.current().currency, months)

    return stored("reconciliation", Reconciliation, compute)


def _month(actuals: Actuals, bill: MonthBill) -> ReconciledMonth:
    end, today = add_months(bill.month, 1), Installation.current().today()
    if not bill.is_whole and bill.month < today:
        end = min(end, today)
    with noting_reads(before=end):
        costs = actuals.modelled(bill.month, end)
    invoiced, pools = actuals.billed(bill, costs), []
    for payer, billed in invoiced.items():
        cost = costs.get(payer, Modelled())
        hardware = payer.profile.hardware if isinstance(payer, Pool) else payer.hardware
        hours = exact(cost.machine_hours * hardware.devices) if hardware and cost.amount is not None else ZERO
        amount = ZERO if billed.is_adjustment else cost.amount or ZERO
        pools.append(variance(name_of(payer), amount, hours, billed.effective, billed.device_hours, billed.unused))

    warnings = list(bill.warnings)
    if end.day > 1:
        warnings.append(f"{bill.month:%B %Y} is still running, so only its days that are over are modelled.")
    if missing := [name_of(payer) for payer in costs if payer not in invoiced or invoiced[payer].is_adjustment]:
        warnings.append(
            f"No charge of {bill.month:%B %Y} belongs to {listed(missing, 'or')}. "
            "Spend and the budget use the modelled cost of such a pool, on top of this invoice."
        )
    if unpriced := [payer.name for payer in invoiced if costs.get(payer, Modelled()).amount is None]:
        warnings.append(f"There is no modelled cost of {listed(unpriced)}, for want of an offer.")
    effective, modelled = cents(bill.fleet + bill.unmatched.effective), total(each.modelled for each in pools)
    loose_unused = cents(bill.unmatched.unused)
    return ReconciledMonth(
        month=f"{bill.month:%Y-%m}",
        invoiced=cents(total(each.billed for each in [*bill.matched, bill.unmatched])),
        effective=effective,
        modelled=modelled,
        difference=effective - modelled,
        hours=total(each.hours or ZERO for each in pools),
        price=total(each.price or ZERO for each in pools),
        unused_commitment=total(each.unused_commitment for each in pools) + loose_unused,
        unexplained=total(each.unexplained for each in pools),
        unmatched=effective - total(each.billed for each in pools) - loose_unused,
        pools=pools,
        largest_unmatched=[UnmatchedRows(*row) for row in largest(bill.largest_unmatched)],
        warnings=warnings,
    )
