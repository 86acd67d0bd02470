import html
import json
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import pytest
from django.contrib.staticfiles import finders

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


def test_a_name_that_is_a_keyword_is_the_same_after_being_stored():
    assert load(dict[str, int], plain({"class": 1, "from": 2})) == {"class": 1, "from": 2}


FEW_TIMES = [
    (["2026-03-02"], ["1 Mar", "2 Mar", "3 Mar"]),
    (["2026-03-02", "2026-03-03"], ["2 Mar", "3 Mar"]),
    (["2026-03-02T10:05:00"], ["10:04", "10:05", "10:06"]),
]


@pytest.mark.parametrize(("times", "ticks"), FEW_TIMES)
def test_a_chart_of_a_few_times_is_marked_in_days_or_minutes(times, ticks):
    drawn = ElementTree.fromstring(as_svg(Chart("", [Series("", times, [1] * len(times))]), ""))
    assert [text for text in drawn.itertext() if "Mar" in text or ":" in text] == ticks


@pytest.mark.browser
@pytest.mark.parametrize(("times", "ticks"), FEW_TIMES)
def test_a_page_marks_a_few_times_as_the_pdf_does(page, times, ticks):
    chart = json.dumps(plain(Chart("", [Series("", times, [1] * len(times))])))
    page.set_content(f'<div data-chart="{html.escape(chart)}"></div>')
    page.add_script_tag(path=finders.find("plotly.min.js"))
    page.evaluate(
        "([text, plotly]) => { const s = document.createElement('script'); s.text = text; s.dataset.plotly = plotly;"
        " document.head.append(s) }",
        [Path(finders.find("charts.js")).read_text(), "data:text/javascript,"],
    )
    page.wait_for_selector("[data-drawn]")
    labels = page.locator(".xtick text").evaluate_all("all => all.map(each => each.dataset.unformatted.split('<')[0])")
    assert labels == [" ".join(reversed(tick.split())) for tick in ticks]
