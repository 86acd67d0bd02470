import gzip
import io
import json
from datetime import UTC, date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from capacity.errors import InputError
from telemetry.billing.invoices import month_bills
from telemetry.billing.price_list import list_prices
from telemetry.fleet.models import Pool
from telemetry.models import Upload
from tests.support.product import apply, loadline, shared

NOVEMBER = date(2026, 11, 1)
HEADER = "BillingPeriodStart,ProviderName,BillingCurrency,ResourceId,BilledCost,EffectiveCost,Tags\n"


def focus(*amounts, provider="AWS", currency="USD", resource="i-1"):
    tags = '"{""pool"": ""chat""}"'
    return HEADER + "".join(f"2026-11-01T00:00:00Z,{provider},{currency},{resource},{a},{a},{tags}\n" for a in amounts)


def counts(result):
    return result["added"], result["skipped"], result["replaced"]


def november():
    return month_bills("actual")[NOVEMBER].fleet


@pytest.mark.parametrize(
    "name",
    [
        "focus-1.0-sample-1000.csv",
        "spec-1.2-commitment-purchase.csv",
        "spec-1.2-commitment-partly-unused.csv",
        "spec-1.2-virtual-currency.csv",
    ],
)
def test_the_focus_samples_add_up_exactly(name):
    expected = json.loads(shared("billing/expected.json").read_text())[name]["total"]
    found = loadline("inspect", shared(f"billing/{name}"))
    currency = "unknown" if "commitment" in name else "USD"
    assert (found["kind"], found["rows"]) == ("billing", expected["rows"])
    assert (found["billed"], found["effective"]) == (
        {currency: expected["BilledCost"]},
        {currency: expected["EffectiveCost"]},
    )


def test_currencies_are_totalled_apart_and_small_amounts_keep_their_digits(write):
    text = focus("8E-7", "0.00000000001") + focus("-2.5", currency="eur").removeprefix(HEADER)
    assert loadline("inspect", write(gzip.compress(text.encode())))["billed"] == {"USD": "0.00000080001", "EUR": "-2.5"}


def test_parquet_with_typed_columns_and_a_map_of_tags(db, write):
    apply()
    columns = {
        "BillingPeriodStart": pa.array([datetime(2026, 11, 1, tzinfo=UTC)] * 2, pa.timestamp("ms", "UTC")),
        "ServiceProviderName": ["AWS", "AWS"],
        "BillingCurrency": ["USD", "USD"],
        "BilledCost": pa.array([Decimal("0.1"), Decimal("0.2")], pa.decimal128(38, 18)),
        "EffectiveCost": [0.1, 0.2],
        "Tags": pa.array([[("user:pool", "chat")], None], pa.map_(pa.string(), pa.string())),
    }
    pq.write_table(pa.table(columns), out := io.BytesIO())
    assert loadline("inspect", write(out.getvalue()))["effective"] == {"USD": "0.3"}
    loadline("import", write(out.getvalue()))
    assert november() == Decimal("0.1")
    with pytest.raises(InputError, match="Parquet file is broken"):
        loadline("inspect", write(out.getvalue()[:-20]))


@pytest.mark.parametrize(
    "text",
    [
        "month,amount,currency\n2026-11,1234.5,EUR\n",
        "Our costs\n\nMonth;Amount;Currency\n11.2026;1.234,50;eur\nTotal;1.234,50;EUR\n",
        '\ufeffPeriod,Cost\nNov-26,"€1,234.50"\n',
        "month\tCost (EUR)\nNovember 2026\t1234.5\n",
        "month,amount,currency\n11/1/2026,1334.5,EUR\n11/1/2026,(100.00),EUR\n",
        "month;amount\n202611;1 234,50 EUR\n",
    ],
)
def test_a_costs_table_as_people_save_it(write, text):
    found = loadline("inspect", write(text))
    assert (found["months"], Decimal(found["billed"]["EUR"])) == (["2026-11"], Decimal("1234.5"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("month,amount,currency\n2026-11,lots,USD\n", "line 2: column amount: 'lots' is not a number"),
        ("month,amount,currency\n2026-11,,USD\n", "line 2: column amount: the cell is empty"),
        ("month,amount,currency\n,USD,\n2026-11,5,USD\n", "line 2: column amount: 'USD' is not a number"),
        ("month,amount,currency\n2026-13,5,USD\n", "line 2: column month"),
        ("\ufeffmonth,amount,currency\n2026-11,€5,USD\n", "column amount: '€5' is not in the row's currency"),
        ("month,amount,currency\n2026-11,5,dollars\n", "column currency"),
        ("month,amount,currency,type\n2026-11,5,USD,guess\n", "column type"),
        ("month,amount,currency,type\n2026-11,-5,USD,budget\n", "column amount: '-5' is negative"),
        (focus("1e400"), "column BilledCost: '1e400' is too large"),
        ("BilledCost,EffectiveCost\n1,1\n", "needs BilledCost, and BillingPeriodStart"),
        ("instance,per_hour\nbox,-1\n", "column per_hour: '-1' is negative"),
        ("instance,per_hour\nbox,1\nbox,2\n", "line 3: box is listed twice"),
        ("instance,on_demand_usd_per_hour,spot_eur_per_hour\nbox,2,1\n", "mix currencies"),
    ],
)
def test_a_bad_cell_is_named(write, text, message):
    with pytest.raises(InputError, match=message):
        loadline("inspect", write(text))


def test_a_request_log_with_costs_in_it_is_not_an_invoice(write):
    log = "timestamp,month,model,input_tokens,output_tokens,cost,per_hour\n2026-11-01T00:00,2026-11,m,5,5,0.1,2\n"
    assert loadline("inspect", write(log))["kind"] == "requests"


def test_a_restated_month_replaces_the_earlier_import_until_it_is_undone(db, write):
    apply()
    assert counts(loadline("import", write(focus(10, 20)))) == (2, 0, 0)
    assert counts(loadline("import", write(focus("20.00", 10)))) == (0, 2, 0)
    assert counts(loadline("import", write(focus(5, provider="Google")))) == (1, 0, 0)
    restated = loadline("import", write(focus(25)))
    assert (counts(restated), november()) == ((0, 0, 1), 30)
    Upload.objects.filter(pk=restated["files"][0]["id"]).delete()
    assert november() == 35


def test_the_files_of_one_import_add_up_even_when_only_one_has_changed(db, write):
    apply()
    first = write(focus(10), "1.csv")
    loadline("import", first, write(focus(20, resource="i-2"), "2.csv"), write(focus(10), "copy.csv"))
    assert november() == 30
    loadline("import", first, write(focus(21, resource="i-2"), "2.csv"))
    assert november() == 31


def test_a_refused_import_stores_nothing(db, write):
    with pytest.raises(InputError):
        loadline("import", write(focus(10), "good.csv"), write(focus("ten"), "bad.csv"))
    assert month_bills("actual") == {}


def test_a_costs_table_follows_its_pool_through_a_rename(db, write):
    apply()
    loadline("import", write("month,amount,currency,pool\n2026-11,7,USD,Chat\n"))
    apply("pools: [{name: talk, renamed_from: chat}]")
    assert month_bills("actual")[NOVEMBER].pools[Pool.named("talk").pk].effective == 7


@pytest.mark.parametrize(("name", "rows"), [("instances.csv", 26), ("api_tokens.csv", 6), ("power.csv", 12)])
def test_the_public_price_tables(db, name, rows):
    path = shared(f"prices/{name}")
    assert loadline("inspect", path)["kind"] == "prices"
    assert [counts(loadline("import", path)) for _ in range(2)] == [(rows, 0, 0), (0, rows, 0)]


def test_an_imported_price_takes_the_place_of_the_starter_lists(db, write):
    key = "machine/aws/us-east-1/p5.48xlarge"
    assert all(price.priced_on and price.source for price in list_prices().values())
    assert list_prices()[key].per_hour == Decimal("55.04")
    loadline("import", write("provider,region,instance,on_demand_eur_per_hour\nAWS,us-east-1,p5.48xlarge,40\n"))
    assert (list_prices()[key].per_hour, list_prices()[key].currency) == (40, "EUR")
