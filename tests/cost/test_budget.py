import subprocess
from decimal import Decimal

import openpyxl
import pytest

from planning.cost.calc.budget import BudgetMonth, Overrun, overrun
from tests.cost.fleet import demand, named, office_hours, set_up
from tests.support import servers
from tests.support.product import apply, loadline


@pytest.mark.parametrize(
    ("actual", "normal", "high", "expected"),
    [
        (90, 100, 105, None),
        (90, 100, 108, Overrun("high", "2026-03", Decimal(6))),
        (90, 115, 130, Overrun("normal", "2026-02", Decimal(20))),
        (101, 50, 50, Overrun("actual", "2026-01", Decimal(1))),
    ],
)
def test_an_overrun_is_of_the_running_total(actual, normal, high, expected):
    coming = [
        BudgetMonth(month, Decimal(100), normal=Decimal(normal), high=Decimal(high)) for month in ("2026-02", "2026-03")
    ]
    assert overrun([BudgetMonth("2026-01", Decimal(100), Decimal(actual)), *coming]) == expected


@pytest.fixture
def fleet(december, write, signed_in):
    """Its fiscal year starts in October, and its pool is large enough for either case."""
    set_up(write, "pools: [{name: main, replicas: 100, all_history: true}]")
    demand(write, office_hours, days=15)
    editor = signed_in("editor")
    editor.post("/cost/settings/", {"fiscal_year_starts": 10, "output_weight": 4})
    editor.post("/budget/set/", {"first": "2026-10-01", "months": 12, "amount": "364000"})
    loadline("import", write("month,amount,currency,pool\n2026-10,361000,USD,main\n"))


def test_actuals_are_invoiced_or_modelled_and_the_rest_is_forecast(fleet):
    found = loadline("budget")
    assert [(m["month"], m["actual"], m["basis"], m["normal"]) for m in found["months"][:3]] == [
        ("2026-10", "361000.00", "invoiced", None),
        ("2026-11", "360000.00", "modelled", None),
        ("2026-12", None, None, "365000.00"),
    ]
    assert found["overrun"] == {"case": "normal", "month": "2027-07", "amount": "3000.00"}


def test_the_forecast_grows_with_the_plan(fleet):
    apply("pools: [{name: main, replicas: 2}]")
    planned = loadline("plan")["fleet"][0]["high"]["months"]
    assert named(loadline("budget")["months"], "2026-12", "month")["high"] == planned[0]["monthly_cost"]


def test_a_budget_by_pool_is_compared_with_those_pools(december, write):
    set_up(write, "pools: [{name: other, profile: cpu, offer: cpu-rented, replicas: 1}]")
    rows = "2026-11,500,USD,other,budget\n2026-11,400,USD,other,actual\n2026-11,9000,USD,main,\n"
    loadline("import", write(f"month,amount,currency,pool,type\n{rows}"))
    found = loadline("budget")
    assert (found["budget"], found["actual"], found["overrun"]) == ("500.00", "400.00", None)


def recalculated(folder, **books):
    """Each workbook's sheets as rows of values, by LibreOffice. openpyxl saves formulas without their values."""
    soffice = servers.program("soffice", "libreoffice-calc-nogui")
    for name, book in books.items():
        book.save(folder / f"{name}.xlsx")
    command = [soffice, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", "calculated", *(f"{name}.xlsx" for name in books)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    return [values_of(folder / "calculated" / f"{name}.xlsx") for name in books]


def values_of(path):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(path, data_only=True)}


@pytest.mark.slow
def test_libreoffice_works_out_the_budgets_figures_and_follows_a_changed_input(fleet, tmp_path):
    apply(
        "offers: [{name: '=rent()', renamed_from: gpu-rented, per_hour: 5, purchase: 9000, resale: 900, spares: 0.1, "
        "life_months: 36, cost_of_capital: 0.08, watts: 500, per_kwh: 0.1, staff_per_month: 12}]"
    )
    found = loadline("budget", "--out", path := tmp_path / "budget.xlsx")
    edited, year, next_year = openpyxl.load_workbook(path), "FY from 2026-10", "FY from 2027-10"
    edited["Prices"]["C3"] = 6  # a dollar more an hour
    edited[next_year]["B2"] = 600_000  # a budget for a month that had none
    same, changed = recalculated(tmp_path, same=openpyxl.load_workbook(path), changed=edited)

    for title, rows in values_of(path).items():  # what a reader that does not calculate shows
        assert same[title] == [pytest.approx(row, abs=0.005) for row in rows]
    assert same["Prices"][2][0] == "=rent()"

    def line(sheet, label):
        return next(row[1:14] for row in sheet if row[0] == label)

    for case in ("normal", "high"):
        spend = [*(month["actual"] or month[case] for month in found["months"]), found[case]]
        assert line(same[year], f"Actual and forecast, {case} case") == pytest.approx([*map(float, spend)], abs=0.005)
    dearer = float(found["normal"]) + 10 * 100 * 730  # ten months of a hundred machines
    assert line(changed[year], "Actual and forecast, normal case")[-1] == pytest.approx(dearer)
    assert line(changed[year], "Budget left, normal case")[-1] == pytest.approx(12 * 364_000 - dearer)
    october = line(changed[next_year], "Actual and forecast, normal case")[0]
    assert line(changed[next_year], "Budget left, normal case")[0] == pytest.approx(600_000 - october)


def test_invoices_far_from_the_model_cast_doubt_on_the_forecast(fleet, write):
    loadline("import", write("month,amount,currency,pool\n2026-11,432000,USD,main\n"))
    assert (
        "The invoices of Nov 2026 were 20% above the model, so the forecast may be low."
        in loadline("budget")["warnings"]
    )


def test_a_year_with_no_budget_is_empty_in_the_workbook_and_not_zero(fleet, tmp_path):
    loadline("budget", "--out", tmp_path / "budget.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "budget.xlsx", data_only=True)["FY from 2027-10"]
    years = {row[0]: row[13] for row in sheet.values}
    assert [years[line] for line in ("Budget", "Actual", "Budget left, normal case")] == [None] * 3


def test_setting_a_budget_opens_its_fiscal_year(fleet, signed_in):
    answer = signed_in("editor").post("/budget/set/", {"first": "2027-10-01", "months": 12, "amount": "1"})
    assert answer.url == "/budget/?year=2027"


def test_an_offer_at_two_prices_has_lines_that_can_be_told_apart(fleet, tmp_path):
    apply("offers: [{name: gpu-rented, per_hour: 6, effective: 2027-09-01}]")
    loadline("budget", "--out", tmp_path / "budget.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "budget.xlsx", data_only=True)["FY from 2026-10"]
    years = {row[0]: row[13] for row in reversed(list(sheet.values))}  # the normal case comes first
    assert [years[f"Cost: gpu-rented (Prices, row {row})"] for row in (3, 4)] == [9 * 365000, 438000]
