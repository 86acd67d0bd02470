"""Each month's invoices and budget, by pool and in the installation's currency."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from zoneinfo import ZoneInfo

from capacity.models import Installation
from capacity.results import load, plain
from capacity.times import add_months, midnight_s
from telemetry.billing.calc.charges import PLAIN_ACCOUNT, UNKNOWN_CURRENCY
from telemetry.billing.calc.matching import NO_POOL, Matched, MatchedSum, MatchRule, PoolKey, match
from telemetry.billing.models import ExchangeRate, InvoiceRule, Statement
from telemetry.calc.windows import DAY_S
from telemetry.fleet.models import Pool


@dataclass
class Billed:
    billed: Decimal = Decimal()
    effective: Decimal = Decimal()  # with the unused commitment
    unused: Decimal = Decimal()
    device_hours: Decimal = Decimal()

    def add(self, found: MatchedSum, rate: Decimal) -> None:
        self.billed += found.billed * rate
        self.effective += found.effective * rate
        self.unused += found.unused * rate
        self.device_hours += found.device_hours


@dataclass
class MonthBill:
    month: date
    pools: dict[int, Billed] = field(default_factory=dict)
    shared: Billed | None = None  # rows of a Costs table that are the fleet's, but no one pool's
    unmatched: Billed = field(default_factory=Billed)  # rows of a provider's export, which may be anything
    largest_unmatched: list[tuple[str, str, Decimal]] = field(default_factory=list)
    is_whole: bool = True  # false if charges stop before the month's end, or some could not be converted
    warnings: list[str] = field(default_factory=list)

    @property
    def fleet(self) -> Decimal:
        return sum((each.effective for each in [*self.pools.values(), self.shared or Billed()]), Decimal())


def month_bills(kind: str, first: date = date.min, end: date = date.max) -> dict[date, MonthBill]:
    """The months from `first` up to `end` that have rows of a kind (ACTUAL or BUDGET), in order."""
    rows = Statement.objects.filter(upload__published=True, type=kind, month__gte=first, month__lt=end)
    statements = sorted(Statement.standing(rows), key=lambda statement: statement.month)
    if not statements:
        return {}
    currency = Installation.current().currency
    rates = list(ExchangeRate.objects.filter(into=currency).order_by("since", "pk"))
    bills: dict[date, MonthBill] = {}
    accounts: dict[tuple[date, int], set[str]] = {}
    for statement, matched in zip(statements, _matched(statements), strict=True):
        bill = bills.setdefault(statement.month, MonthBill(statement.month))
        known = {rate.currency: rate.rate for rate in rates if rate.since < add_months(statement.month, 1)}
        _add(bill, statement, matched, known | dict.fromkeys([currency, UNKNOWN_CURRENCY], Decimal(1)))
        for found in matched.sums:
            accounts.setdefault((bill.month, found.pool), set()).add(statement.account)
    for bill in bills.values():
        ours = {account for pk in bill.pools for account in accounts[bill.month, pk]}
        for account in ours:
            _check_whole(bill, [each for each in statements if (each.month, each.account) == (bill.month, account)])
        if any(PLAIN_ACCOUNT in accounts[bill.month, pk] and len(accounts[bill.month, pk]) > 1 for pk in bill.pools):
            bill.warnings.append(f"{bill.month:%B %Y} has a pool in both a Costs table and an export. They are added.")
    return bills


def _add(bill: MonthBill, statement: Statement, matched: Matched, rates: dict[str, Decimal]) -> None:
    for found in matched.sums:
        if found.currency not in rates:
            warning = f"{bill.month:%B %Y} has rows in {found.currency}, left out until you state an exchange rate."
            bill.warnings += [] if warning in bill.warnings else [warning]
            bill.is_whole &= found.pool == NO_POOL and statement.account != PLAIN_ACCOUNT
        elif found.pool != NO_POOL:
            bill.pools.setdefault(found.pool, Billed()).add(found, rates[found.currency])
        elif statement.account == PLAIN_ACCOUNT:
            bill.shared = bill.shared or Billed()
            bill.shared.add(found, rates[found.currency])
        else:
            bill.unmatched.add(found, rates[found.currency])
    if statement.account != PLAIN_ACCOUNT:
        bill.largest_unmatched += matched.unmatched


def _check_whole(bill: MonthBill, statements: Sequence[Statement]) -> None:
    end_s = midnight_s(add_months(bill.month, 1), ZoneInfo("UTC"))
    ends_s = [statement.until_s for statement in statements if statement.until_s]
    if ends_s and max(ends_s) < end_s - DAY_S:
        bill.is_whole = False
        bill.warnings.append(
            f"The charges of {statements[0].account} for {bill.month:%B %Y} stop before the month's end, "
            "so spend is modelled for that month."
        )


def _matched(statements: Sequence[Statement]) -> list[Matched]:
    rules = [
        MatchRule(*row)
        for row in InvoiceRule.objects.order_by("pk").values_list("pool", "field", "tag", "value", "hours")
    ]
    pools = {
        name: PoolKey(pk, devices)
        for name, pk, devices in Pool.objects.values_list("name", "pk", "profile__hardware__devices")
    }
    by_id = {pool.id: pool for pool in pools.values()}
    mark = hashlib.sha256(repr((rules, pools)).encode()).hexdigest()
    for statement in statements:
        if statement.matched_by != mark:
            as_imported = {name: by_id[pk] for name, pk in statement.pool_ids.items() if pk in by_id}
            parts = [bytes(data) for data in statement.parts.values_list("data", flat=True)]
            statement.matched = plain(match(parts, rules, pools | as_imported))
            Statement.objects.filter(pk=statement.pk).update(matched=statement.matched, matched_by=mark)
    return [load(Matched, statement.matched) for statement in statements]
