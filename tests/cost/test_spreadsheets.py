import io
from datetime import date, datetime
from decimal import Decimal

import openpyxl

from capacity.display.blocks import Chart, Series, table
from capacity.display.spreadsheet import as_xlsx


def opened(sheets):
    return openpyxl.load_workbook(io.BytesIO(as_xlsx(sheets)))


def test_user_text_stays_text():
    names = ["=1+1", "{=SUM(A1)}", "007", "https://example.com", "<r>x</r>", "日本語"]
    sheet = opened({"Names": [table("Classes", ["Name"], [[name] for name in names])]}).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][2:]] == [(n, "s", None) for n in names]


def test_money_and_dates_are_numbers_and_unknown_is_empty():
    columns = [("Cost", "money"), ("On", "date"), ("Rate", "rate")]
    sheet = opened({"S": [table("T", columns, [[Decimal("12.50"), date(2026, 3, 1), None]], currency="USD")]}).active
    assert list(sheet.values)[1:] == [("Cost (USD)", "On", "Rate (per s)"), (12.5, datetime(2026, 3, 1), None)]  # noqa: DTZ001


def test_any_names_make_legal_and_distinct_sheets():
    chart = Chart("C", [Series("a", [1], [2.0])])
    book = opened({"a/b": [chart], "A:B": [], "x" * 40: [], "x" * 41: [], "": []})
    assert book.sheetnames == ["a b", "A B 2", "x" * 31, "x" * 26 + " 2", "Sheet"]
