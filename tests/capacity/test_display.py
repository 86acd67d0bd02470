from decimal import Decimal
from xml.etree import ElementTree

import pytest

from capacity.display.blocks import Chart, Section, Series, table
from capacity.display.spreadsheet import as_csv
from capacity.display.svg import as_svg
from capacity.display.units import show
from capacity.results import load, plain
from capacity.templatetags.loadline import as_html


@pytest.mark.parametrize(
    ("value", "unit", "text"),
    [
        (None, "count", "–"),
        (float("nan"), "rate", "–"),
        (0.99996, "share", "99.9%"),
        (0.0421, "duration", "42.1 ms"),
        (Decimal("40179.2"), "money", "$40,179"),
        (Decimal("0.000264"), "money", "$0.000264"),
    ],
)
def test_numbers_read_as_people_write_them(value, unit, text):
    assert show(value, unit, "USD") == text


def test_names_stay_text_in_every_medium():
    name = "=1+1<b>"
    block = table("Classes", ["Class"], [[name]])
    assert as_csv(block).splitlines()[1] == "'=1+1<b>"
    assert "=1+1&lt;b&gt;" in as_html(block)
    assert name in ElementTree.fromstring(as_svg(Chart("", [Series(name, [1], [2])], x_kind="linear"), "")).itertext()


def test_a_section_is_the_same_after_being_stored():
    section = Section("Cost", blocks=[table("T", [("Cost", "money")], [[Decimal("1.50")]]), Chart("C", [])])
    assert load(Section, plain(section)) == section
