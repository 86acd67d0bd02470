import pytest

from capacity.display.blocks import table


@pytest.mark.parametrize(
    ("amounts", "texts"),
    [
        ([7591.81, 23301.6, 0, None], ["$7,592", "$23,302", "$0", "–"]),
        ([7591.81, 900], ["$7,591.81", "$900.00"]),
        ([23301.6, 4.25], ["$23,302", "$4.25"]),
    ],
)
def test_a_column_drops_its_cents_together(amounts, texts):
    shown = table("Costs", [("Cost", "money")], [[amount] for amount in amounts], currency="USD")
    assert [row[0].text for row in shown.rows] == texts
