"""The approved budget against actual and forecast spend, for a fiscal year."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal

from capacity.display.units import listed, month, share
from capacity.models import Installation
from capacity.stored import stored
from capacity.times import add_months
from planning.cost.actuals import Actuals, months_with_traffic
from planning.cost.calc.budget import BudgetMonth, Overrun, overrun, year_total
from planning.cost.models import CostSettings
from planning.forecast.models import Scenario
from planning.forecast.outlook import MAX_MONTHS
from planning.ledger.calc.money import ZERO, cents, total
from planning.sizing.calc.planned import PlannedMonth
from planning.sizing.past import Payer
from planning.sizing.spend_forecast import Scope, current_spend_forecast
from telemetry.billing.calc.charges import BUDGET
from telemetry.billing.invoices import MonthBill, month_bills
from telemetry.fleet.models import Offer, Pool

NOTABLE_ERROR = 0.05


@dataclass(frozen=True)
class Budget:
    """Its totals are over the months that have a budget, or over all if none has."""

    as_of: date
    year: int  # in which the fiscal year starts
    currency: str
    months: list[BudgetMonth]
    budget: Decimal | None
    actual: Decimal | None
    normal: Decimal | None  # with the actuals
    high: Decimal | None
    overrun: Overrun | None
    warnings: list[str]
    scenario: str | None = None  # if it is not the plan of record


def fiscal_year(day: date) -> int:
    return day.year - (day.month < CostSettings.current().fiscal_year_starts)


def budget(
    as_of: date, year: int | None = None, scenario: Scenario | None = None, known_on: date | None = None
) -> Budget:
    """By default, of the fiscal year that holds the day before `as_of`. The last two are as for the plan."""
    chosen = year or fiscal_year(as_of - timedelta(days=1))
    key = f"budget:{chosen}:{as_of}:{scenario and scenario.pk}:{known_on}"
    return stored(key, Budget, lambda: _budget(as_of, chosen, scenario, known_on), before=as_of)


def _budget(as_of: date, year: int, scenario: Scenario | None, known_on: date | None) -> Budget:
    first = date(year, CostSettings.current().fiscal_year_starts, 1)
    starts, end = [add_months(first, ahead) for ahead in range(12)], add_months(first, 12)
    approved, actuals = month_bills(BUDGET, first, end), Actuals(min(first, add_months(as_of, -3)), end)
    scopes, with_traffic = _scopes(starts, approved), months_with_traffic(first, end)
    ahead = {add_months(as_of, at): at for at in range(MAX_MONTHS) if add_months(as_of, at) in starts}
    reach = 12 if max(ahead.values(), default=0) < 12 else MAX_MONTHS
    forecasts = {
        scope: current_spend_forecast(as_of, reach, scenario, scope, known_on)
        for scope in dict.fromkeys(scopes[start] for start in ahead)
    }
    months = []
    for start in starts:
        each = BudgetMonth(f"{start:%Y-%m}", cents(approved[start].fleet) if start in approved else None)
        if start in ahead:
            each = _planned(each, forecasts[scopes[start]].months[ahead[start]])
        elif start < as_of:
            each = _spent(each, actuals, start, scopes[start], start in with_traffic)
        months.append(each)

    budgeted = [each for each in months if each.budget is not None]
    warnings = [*_left_out(scopes, actuals, as_of), *(text for each in forecasts.values() for text in each.warnings)]
    if unknown := [month(each.month) for each in budgeted if each.spend("normal") is None]:
        warnings.append(f"Spend is unknown for {listed(unknown)}, so the totals are too low.")
    warnings += _model_error(actuals, scopes[starts[-1]], as_of) if ahead else []
    warnings += [text for bill in approved.values() for text in bill.warnings] + actuals.warnings
    return Budget(
        as_of=as_of,
        year=year,
        currency=Installation.current().currency,
        months=months,
        budget=total(each.budget or ZERO for each in budgeted) if budgeted else None,
        actual=year_total(budgeted or months, "actual"),
        normal=year_total(budgeted or months, "normal"),
        high=year_total(budgeted or months, "high"),
        overrun=overrun(months),
        warnings=list(dict.fromkeys(warnings)),
        scenario=scenario.name if scenario else None,
    )


def _scopes(starts: Sequence[date], approved: Mapping[date, MonthBill]) -> dict[date, Scope | None]:
    """What each month's budget is for. None is everything. A month without one follows the others, if they agree."""
    stated = {
        start: None if bill.shared else Scope(tuple(sorted(bill.pools)), tuple(sorted(bill.apis)))
        for start, bill in approved.items()
    }
    usual = next(iter(stated.values())) if len(set(stated.values())) == 1 else None
    return {start: stated.get(start, usual) for start in starts}


def _covers(scope: Scope | None, payer: Payer) -> bool:
    return scope is None or payer.pk in (scope.pools if isinstance(payer, Pool) else scope.apis)


def _left_out(scopes: Mapping[date, Scope | None], actuals: Actuals, as_of: date) -> list[str]:
    fleet, warnings = actuals.ledger.on(as_of), []
    payers: list[Payer] = [*fleet.pools, *dict.fromkeys(each.offer for each in fleet.classes if each.offer)]
    for scope in filter(None, dict.fromkeys(scopes.values())):
        named: list[Pool | Offer] = [*map(fleet.any_pool.__getitem__, scope.pools)]
        named += map(fleet.any_offer.__getitem__, scope.apis)
        if not all(_covers(scope, payer) for payer in payers):
            warnings.append(f"The budget names only {listed([each.name for each in named])}, so the rest is left out.")
    return warnings


def _planned(each: BudgetMonth, planned: PlannedMonth) -> BudgetMonth:
    spend = {"normal": planned.spend("normal"), "high": planned.spend("high")}
    return replace(each, **spend, machines=planned.machines, tokens=planned.tokens, other=planned.other)  # type: ignore[arg-type]


def _spent(each: BudgetMonth, actuals: Actuals, start: date, scope: Scope | None, has_traffic: bool) -> BudgetMonth:
    """With no traffic there is no sign that the pools existed, so only invoices count."""
    bill = actuals.bills.get(start, MonthBill(start))
    costs = actuals.of_month(start) if has_traffic or start in actuals.bills else []
    own = [cost for payer, cost in costs if _covers(scope, payer)]
    invoiced = [cost.invoiced for cost in own if cost.invoiced is not None]
    modelled = [cost.amount for cost in own if cost.invoiced is None and cost.amount is not None and has_traffic]
    if bill.shared and bill.shared.is_complete and not costs and scope is None:  # a fleet with no pools yet
        invoiced.append(cents(bill.shared.effective))
    if bill.unmatched.effective:
        actuals.warnings.append("Invoice rows that match no pool are not counted. Invoices shows them.")
    basis = "mixed" if invoiced and any(modelled) else "invoiced" if invoiced else "modelled" if modelled else None
    return replace(each, actual=total(invoiced + modelled) if basis else None, basis=basis)


def _model_error(actuals: Actuals, scope: Scope | None, as_of: date) -> list[str]:
    """The forecast is at the offers' prices, so it is off by as much as they were in the last invoice."""
    last = max((start for start, bill in actuals.bills.items() if bill.is_whole and start < as_of), default=None)
    costs = [cost for payer, cost in actuals.of_month(last) if _covers(scope, payer)] if last else []
    both = [(cost.invoiced, cost.modelled.amount) for cost in costs if cost.invoiced and cost.modelled.amount]
    error = float(total(billed for billed, _ in both) / total(modelled for _, modelled in both) - 1) if both else 0
    if not last or abs(error) < NOTABLE_ERROR:
        return []
    side, effect = ("above", "low") if error > 0 else ("below", "high")
    return [
        f"The invoices of {month(last)} were {share(abs(error))} {side} the model, so the forecast may be {effect}."
    ]
