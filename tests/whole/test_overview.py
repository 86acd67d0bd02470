from decimal import Decimal

import pytest
import time_machine
from prometheus_client.parser import text_string_to_metric_families

from capacity.records.audit import Stamp
from planning.cost.entries import set_budget
from planning.review import triggers
from tests.support.product import GPU_POINTS, apply, loadline

pytestmark = pytest.mark.django_db


@pytest.fixture
def busy_chat(write):
    """400 requests a second at the peak, on a pool whose firm rate is (24 - 9) x 20 = 300."""
    apply()
    apply("classes: [{name: chat, expected_per_day: 17280000, peak_to_mean: 2}]")
    loadline("import", write(GPU_POINTS), "--profile", "gpu")


def test_the_decisions_lead_and_each_has_its_page(busy_chat, signed_in):
    viewer = signed_in("viewer")
    page = viewer.get("/")
    assert page.text.index("it is 14 days late") < page.text.index('class="questions"')
    decision = page.context["sections"][0].blocks[0].rows[0][0]
    assert f"<h1>{decision.text}</h1>" in viewer.get(decision.url).text


@pytest.mark.parametrize("today", ["2031-01-01", "2031-06-15"])
def test_spend_is_shown_against_this_years_budget(busy_chat, signed_in, today):
    with time_machine.travel(f"{today}T12:00Z"):
        set_budget(first=Stamp().today.replace(day=1), months=1, amount=Decimal(1000), stamp=Stamp())
        card = next(each for each in signed_in("viewer").get("/").context["questions"] if "budget" in each.title)
    assert (card.tone, "over the budget of $1,000" in card.answer) == ("bad", True)


def test_the_plan_is_exported_as_metrics(busy_chat, api):
    families = text_string_to_metric_families(api().get("/metrics").text)
    chat = {s.name: s.value for family in families for s in family.samples if s.labels == {"pool": "chat"}}
    assert chat["loadline_pool_days_to_order"] == -14  # it is full today, and the lead time is 14 days
    assert chat["loadline_pool_headroom_ratio"] == pytest.approx(1 - 400 / 300)


def test_a_plan_on_an_estimate_still_asks_for_a_load_test(signed_in):
    apply("""
hardware: [{name: h100x8, devices: 8, memory_gb: 80}]
profiles: [{name: llama, model: llama-3.1-8b, hardware: h100x8}]
pools: [{name: chat, profile: llama, replicas: 8}]
classes: [{name: chat, pool: chat, expected_per_day: 5000, input_tokens: 900, output_tokens: 200}]
""")
    page = signed_in("viewer").get("/")
    assert "The capacity of chat is a rough estimate." in page.text
    assert "The pool chat has no price" in page.text


def test_old_demand_asks_for_newer_data_and_not_for_another_load_test(write, signed_in):
    apply()
    loadline("import", write(GPU_POINTS), "--profile", "gpu")
    apply("classes: [{name: chat, input_tokens: 1000, output_tokens: 200}]")
    loadline(
        "import", write("date,value\n" + "".join(f"2020-03-{day},900\n" for day in range(10, 30))), "--class", "chat"
    )
    page = signed_in("viewer").get("/")
    assert "import newer data" in page.text
    assert "rough estimate" not in page.text


def test_an_orders_trigger_is_counted_and_not_quoted(busy_chat, signed_in):
    triggers.check(Stamp())
    page = signed_in("viewer").get("/").text
    assert "1 trigger has fired" in page
    assert page.count("it is 14 days late") == 1
