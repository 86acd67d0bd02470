"""Costs and price tables as people type them."""

from datetime import date

import pytest

from capacity.errors import InputError
from telemetry.billing.invoices import month_bills
from tests.files.support import parse
from tests.support.product import loadline


def billed(kind):
    return {month: bill.fleet for month, bill in month_bills(kind).items()}


@pytest.mark.django_db
def test_actuals_and_budgets_may_stand_side_by_side(write):
    loadline("import", write('Month,Actual (USD),Budget (USD)\nNov 2026,"1,200.50","1,000"\nDec 2026,,"1,100"\n'))

    assert billed("actual") == {date(2026, 11, 1): 1200.5}
    assert billed("budget") == {date(2026, 11, 1): 1000, date(2026, 12, 1): 1100}


def test_a_budget_column_may_stand_alone():
    assert [each.type for each in parse("month,budget\n2026-11,1000\n").charges.months.values()] == ["budget"]


@pytest.mark.parametrize(("header", "code"), [("Amount (€)", "EUR"), ("cost_chf", "CHF"), ("Amount ($)", "unknown")])
def test_the_header_may_name_the_currency(write, header, code):
    assert list(loadline("inspect", write(f"month,{header}\n2026-11,100\n"))["billed"]) == [code]


@pytest.mark.parametrize(("header", "code"), [("Price per hour (£)", "GBP"), ("Price per hour (CAD)", "CAD")])
def test_a_price_table_takes_its_headers_currency_and_leaves_out_a_total(header, code):
    prices = parse(f"Instance,{header}\na,2\nb,3\nTotal,5\n").prices

    assert [(each.name, each.per_hour, each.currency) for each in prices] == [("a", 2, code), ("b", 3, code)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("month,cost_usd,currency\n2026-11,100,EUR\n", "line 2: column currency: 'EUR' is not the USD"),
        ("month,amount,budget\n2026-11,100,900\n2026-11,200,900\n", "line 3: column budget: '900' is repeated"),
        ("month,amount,budget,type\n2026-11,100,900,actual\n", "in the column budget, or marked by type"),
        ("instance,usd_per_hour,spot_eur_per_hour\na,2,1\n", "mix currencies"),
    ],
)
def test_money_that_could_be_read_in_two_ways_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)
