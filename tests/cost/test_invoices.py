from decimal import Decimal

import pytest

from planning.cost.present.invoices import invoice_sections
from planning.cost.reconcile import reconciliation
from tests.cost.fleet import set_up
from tests.support.product import apply, loadline, shared

HEADER = (
    "BillingPeriodStart,ChargePeriodEnd,BillingCurrency,ChargeCategory,ResourceId,ChargeDescription,Tags,"
    "ConsumedQuantity,ConsumedUnit,BilledCost,EffectiveCost,CommitmentDiscountId,CommitmentDiscountStatus"
)
ROWS = [
    'Usage,i-1,On demand,"{""Team"": ""LLM""}",2700,Hours,14850,14850,,',
    "Usage,gpu-node-7,Reserved,,1000,Hours,0,3000,plan-1,Used",
    "Usage,plan-1,Reserved,,,,0,600,plan-1,Unused",
    "Purchase,plan-1,A year upfront,,,,43200,0,plan-1,",
    "Usage,bucket,Storage,,50,GB,77.77,77.77,,",
]
CAUSES = ("hours", "price", "unused_commitment", "unexplained", "unmatched")
pytestmark = pytest.mark.usefixtures("december")


def bill(write, until="2026-12-01", currency="USD"):
    loadline("import", write("\n".join([HEADER, *(f"2026-11-01,{until},{currency},{row}" for row in ROWS)])))


def add(client, kind, **fields):
    response = client.post(f"/api/v1/{kind}/", fields, content_type="application/json")
    assert response.status_code == 201, response.json()
    return response.json()["id"]


@pytest.fixture
def editor(write, signed_in, december):
    set_up(write)
    client = signed_in("editor")
    add(client, "invoice-rules", pool="main", tag="team", value="llm")
    add(client, "invoice-rules", pool="main", field="resource", value="GPU-node-*")
    return client


def november():
    return loadline("invoices")["months"][-1]


def test_the_difference_is_split_into_hours_price_unused_commitment_and_unmatched_rows(write, editor):
    bill(write)
    found = november()
    assert (found["invoiced"], found["effective"], found["modelled"]) == ("58127.77", "18527.77", "18000.00")
    # 3,700 hours were billed against 3,600. At the modelled 5.00 they would have cost 18,500, and they cost 17,850.
    assert [found[name] for name in CAUSES] == ["500.00", "-650.00", "600.00", "0.00", "77.77"]
    assert sum(Decimal(found[name]) for name in CAUSES) == Decimal(found["difference"])
    assert found["largest_unmatched"] == [{"description": "Storage", "currency": "USD", "effective": "77.77"}]


def test_spend_uses_effective_cost_and_calls_unused_commitment_waste(write, editor):
    bill(write)
    found = loadline("spend", "--from", "2026-11-01")
    assert (found["total"], found["split"]["waste"]) == ("18450.00", "600.00")


def test_removing_a_rule_unmatches_its_rows(write, editor):
    bill(write)
    storage = add(editor, "invoice-rules", pool="main", field="description", value="stor")
    assert november()["unmatched"] == "0.00"
    assert editor.delete(f"/api/v1/invoice-rules/{storage}/").status_code == 204
    assert november()["unmatched"] == "77.77"


def test_an_export_that_stops_early_is_not_taken_for_the_months_cost(write, editor):
    bill(write, until="2026-11-12")
    assert "stop before the month's end" in november()["warnings"][0]
    assert loadline("spend", "--from", "2026-11-01")["pools"][0]["basis"] == "modelled"


def test_another_currency_counts_only_at_a_stated_rate(write, editor):
    bill(write, currency="EUR")
    assert "rows in EUR, left out until you state an exchange rate" in november()["warnings"][0]
    assert loadline("spend", "--from", "2026-11-01")["pools"][0]["basis"] == "modelled"
    add(editor, "exchange-rates", currency="eur", rate="1.1", since="2026-11-15")
    add(editor, "exchange-rates", currency="EUR", rate="9", since="2026-12-01")
    assert loadline("spend", "--from", "2026-11-01")["total"] == "20295.00"


def test_gpu_hours_are_not_machine_hours(write):
    apply()  # 24 replicas on three 8-GPU machines at 55.04
    loadline("import", write("month,amount,currency,gpu_hours\n2026-10,130000,USD,18000\n2026-11,120000,USD,\n"))
    october, later = loadline("invoices")["months"]
    assert (october["modelled"], october["hours"], october["price"]) == ("122849.28", "990.72", "6160.00")  # 744 hours
    assert (later["pools"][0]["hours"], later["unexplained"]) == (None, "1113.60")


def test_the_gpu_rows_of_the_public_sample(write, editor):
    loadline("import", shared("billing/focus-1.0-sample-1000.csv"))
    add(editor, "invoice-rules", pool="main", field="description", value="g5.4xlarge Instance Hour")
    (pool,) = loadline("invoices")["months"][0]["pools"]
    assert (pool["billed"], pool["billed_device_hours"]) == ("11.00", "6.28")


def test_the_specifications_unused_commitment_is_shown(write):
    loadline("import", shared("billing/spec-1.2-commitment-partly-unused.csv"))
    assert (november()["effective"], november()["unused_commitment"]) == ("1.00", "0.25")


def test_the_page_leads_with_the_cash_and_compares_the_effective_cost(write, editor):
    bill(write)
    assert invoice_sections(reconciliation())[0].answer == (
        "Nov 2026 was billed at $58,128. With commitments spread over their terms it cost $18,528, "
        "$528 above the modelled cost. The largest cause is price."
    )
