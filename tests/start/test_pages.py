"""The three steps from files, and the questions of the Imports page."""

import io
import json
import re
import zipfile
from datetime import date, timedelta
from decimal import Decimal

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext

from capacity.models import Installation
from telemetry.fleet.models import Hardware, Offer, Pool, Profile, Workload
from telemetry.imports import receiving, waiting
from telemetry.models import DailyDemand, Upload, WaitingFile
from tests.start.walking import Walk, daily
from tests.support.installation import ROOT
from tests.support.product import GPU_POINTS, apply, loadline, summary

pytestmark = pytest.mark.django_db
SERVED = {"model": "Llama-3.1-8B", "device": "H100", "devices": 1, "devices_per_machine": 8, "replicas": 1}
LENGTHS = {"input_tokens": 1000, "output_tokens": 200}
DOUBTFUL = "date,value\n" + "".join(f"0{day}/03/2026,{day}.25\n" for day in range(1, 6))
VLLM_RESULT = json.dumps(
    {"backend": "vllm", "model_id": "Qwen/Qwen3-32B", "num_prompts": 100, "completed": 100, "duration": 50}
    | {"request_rate": 2, "request_throughput": 2, "total_input_tokens": 100_000, "total_output_tokens": 20_000}
    | {"mean_ttft_ms": 900, "mean_tpot_ms": 10}
)


@pytest.fixture
def walk(signed_in):
    return Walk(signed_in("editor"))


def counts():
    return [model.active().count() for model in (Hardware, Offer, Profile, Pool, Workload)]


def ticked(walk):
    return [step.is_done for step in walk.open("/start/").page.context["steps"]]


def test_a_change_of_mind_corrects_all_history_and_makes_nothing_twice(walk):
    assert ticked(walk) == [False, False, False]
    files = {"chat.csv": daily(), "test.csv": GPU_POINTS}
    walk.drop(files).drop(files).send(**SERVED)
    assert ticked(walk) == [True, True, False]
    walk.open("/start/price/").send(choice="machine/aws/us-east-1/p5.48xlarge", **LENGTHS)
    assert (walk.path, ticked(walk)) == ("/plan/", [True, True, True])
    assert Pool.objects.get().offer.price_on(date.min).per_hour == Decimal("55.04")

    walk.open("/start/found/").send(name="support", pool="main", devices_per_machine=4, replicas=6)
    assert Pool.objects.get().offer is None  # the price was that of eight GPUs
    walk.send(choice="owned", purchase=120_000, per_month=500)
    walk.drop(files).send().send()
    pool = Pool.objects.get().on(date(2020, 1, 1))
    assert (pool.name, pool.replicas, pool.added_on, pool.offer.pricing_on(date.min)) == ("main", 6, None, "owned")
    assert (counts(), Upload.objects.count(), WaitingFile.objects.count()) == ([1] * 5, 2, 0)
    planned = loadline("plan")["pools"][0]
    assert (planned["classes"], planned["basis"], planned["replica_rate"]) == (["support"], "measured", 20)


def test_a_form_that_is_sent_again_or_has_grown_old_saves_nothing(walk):
    sent = walk.drop({"chat.csv": daily()}).filled(**SERVED)
    for again in (sent, sent, sent | {"csrfmiddlewaretoken": "of another rendering"}):
        walk.after(walk.client.post("/start/found/", again, follow=True))
    assert "has changed since this page was opened" in walk.text
    assert (counts(), Upload.objects.count()) == ([1, 0, 1, 1, 1], 1)


def test_what_the_data_cannot_say_is_asked_and_an_error_loses_nothing(walk):
    walk.drop({"chat.csv": daily(), "notes.txt": "Remember the milk"})
    assert [walk.shown(name) for name in SERVED] == [[""]] * 5
    assert "The format is not known" in walk.text
    assert walk.send(name="typed", replicas=3).text.count("Fill this in") == 4
    assert "does not fit" in walk.send(**SERVED | {"model": "Llama-3.3-70B", "device": "L4"}).text
    assert "Or drop in a load test" in walk.send(model="our own").text
    assert (walk.shown("name"), counts()) == (["typed"], [0] * 5)

    walk.send(**SERVED).send(choice="rented", lead_days=45, **LENGTHS)
    assert (walk.path, walk.shown("lead_days"), Offer.objects.count()) == ("/start/price/", ["45"], 0)


def test_all_of_a_files_questions_are_asked_on_the_second_screen(walk):
    walk.drop({"panel.csv": DOUBTFUL})
    assert "01/03/2026,1.25" in walk.text
    assert "--" not in walk.text
    walk.send(date_order="day-first", values="rates", **SERVED)
    assert summary("2026-03-02", "2026-03-03", "panel")["arrived"] == 2.25 * 86400
    assert walk.shown("expected_per_day") == ["280000"]  # 3.25 a second


@pytest.mark.parametrize(
    ("header", "answers", "arrived"),
    [
        ("when,requests,tier", {"column_missing": "timestamp=when"}, None),
        ("date,requests,tier", {"column_parting": "class=tier"}, {"free": 5, "paid": 7}),
        ("date,requests,tier", {"column_parting": "part=tier"}, {"t": 12}),
    ],
)
def test_which_column_is_asked(walk, header, answers, arrived):
    rows = "".join(f"2026-03-0{day},5,free\n2026-03-0{day},7,paid\n" for day in (1, 2, 3))
    walk.drop({"t.csv": f"{header}\n{rows}"}, "/imports/", **{"class": "t", "create": "on"}).send(**answers)
    if arrived is None:
        assert "differ in tier" in walk.text
    else:
        assert dict(DailyDemand.objects.filter(day="2026-03-02").values_list("workload__name", "arrived")) == arrived


def test_a_latency_without_a_unit_is_asked_for_one(walk):
    log = "timestamp,input_tokens,output_tokens,ttft\n" + "".join(
        f"2026-03-01T10:{n}:00,9,9,250\n" for n in range(10, 50)
    )
    walk.drop({"chat.csv": log}).send(column_ttft="ttft_ms=ttft", **SERVED)
    assert summary("2026-03-01", "2026-03-02")["latency"]["ttft"]["mean"] == pytest.approx(0.25)


@pytest.mark.parametrize("at_once_bytes", [10, 10**6])
def test_the_imports_page_asks_with_a_preview_and_needs_the_file_only_once(walk, monkeypatch, at_once_bytes):
    monkeypatch.setattr(receiving, "AT_ONCE_BYTES", at_once_bytes)
    walk.drop({"panel.csv": DOUBTFUL}, "/imports/")
    assert ("01/03/2026,1.25" in walk.text, "--" in walk.text, Upload.objects.count()) == (True, False, 0)
    walk.send(date_order="month-first", values="counts", **{"class": "chat"})
    assert "which cannot show a day" in walk.text  # so they are months apart, which raises another question
    walk.send(interval="1d")
    assert (walk.path, "Added 5 rows" in walk.text) == ("/imports/", True)
    assert DailyDemand.objects.get(day="2026-02-03").arrived == 2.25


def test_a_load_test_fills_in_the_replica_and_is_never_taken_for_anothers(walk):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("chat.csv", daily())
        archive.writestr("h200/result.json", VLLM_RESULT)
    walk.drop({"all.zip": packed.getvalue()})
    assert (walk.shown("model")[0], walk.shown("device")[0]) == ("Qwen/Qwen3-32B", "H200")
    assert "ttft p95 <= 3s" in walk.shown("targets")[0]  # three times the 0.9 s of its lightest load
    assert "It is a test of Qwen/Qwen3-32B, and not Llama-3.1-8B" in walk.send(**SERVED).text
    walk.send(of="other", devices=[1, 1])
    assert {each.model: each.points.count() for each in Profile.active()} == {"Llama-3.1-8B": 0, "Qwen/Qwen3-32B": 1}


def test_a_suggested_target_gives_way_to_a_slow_replica_and_a_typed_one_does_not(walk):
    """An L4 reads 16 GB of weights at 300 GB/s, so no token takes under 53 ms."""
    walk.drop({"chat.csv": daily(5000), "search.csv": daily(6000)})
    slow = {name: [value] * 2 for name, value in (SERVED | {"device": "L4"}).items()}
    walk.send(pool=["one", "two"], targets=[None, "tpot p95 <= 40ms"], **slow)
    walk.send(choice="rented", per_hour=9, **{name: [value] * 2 for name, value in LENGTHS.items()})
    assert "A replica of one is too slow for the suggested targets" in walk.text
    chat, search = (Workload.named(name).targets_on(date.min).limits_s()["tpot"] for name in ("chat", "search"))
    assert (0.053 < chat <= 0.3, search) == (True, 0.04)
    assert [pool["replica_rate"] > 0 for pool in loadline("plan")["pools"]] == [True, False]


def test_one_name_joins_two_files_and_one_pool_serves_two_classes(walk):
    walk.drop({"old.csv": daily(ago=40), "new.csv": daily(), "search.csv": daily(7)})
    assert walk.shown("pool") == ["main"] * 3
    walk.send(name=["chat", "Chat", None], **SERVED)
    assert {each.name: each.dailydemand_set.count() for each in Pool.objects.get().workloads.all()} == {
        "chat": 80,
        "search": 40,
    }


def test_a_set_up_file_answers_for_the_files_that_come_with_it(walk):
    setup = """
hardware: [{name: box, device: H100, devices: 8}]
profiles: [{name: llama, model: llama-3.1-8b, hardware: box}]
pools: [{name: main, profile: llama, replicas: 8}]
classes: [{name: chat, pool: main, targets: [ttft p95 <= 2s], input_tokens: 1000, output_tokens: 200}]
"""
    walk.drop({"setup.yaml": "pools: [{name: main, size: 8}]", "demand.csv": daily()})
    assert ("is not a key" in walk.text, WaitingFile.objects.count()) == (True, 0)
    walk.drop({"setup.yaml": setup, "demand.csv": daily(), "test.csv": GPU_POINTS}).send()
    assert 'href="/start/price/">Price it' in walk.open("/").text
    walk.open("/start/price/").send(choice="rented", per_hour=30)
    assert (counts(), Pool.objects.get().offer.name) == ([1] * 5, "box-rented")
    assert Workload.objects.get().target_lines_on(date.max) == ["ttft p95 <= 2s"]
    assert loadline("plan")["pools"][0]["basis"] == "measured"


def test_a_pool_that_is_added_to_a_running_installation_leaves_its_past_alone(walk, write):
    apply()
    loadline("import", write(daily()), "--class", "chat")
    walk.drop({"search.csv": daily(9000)}).send(**SERVED)
    assert walk.shown("choice") == ["offer:h100-rented"]
    walk.send(**LENGTHS | {name: [value] * 2 for name, value in LENGTHS.items()})
    pool = Pool.named("search")
    assert (pool.added_on, pool.offer.name, Hardware.objects.count()) == (
        Installation.current().today(),
        "h100-rented",
        2,
    )


@pytest.mark.parametrize("path", ["/start/found/", "/start/price/"])
def test_a_steps_queries_do_not_grow_with_the_classes_that_are_settled(walk, path, django_assert_num_queries):
    apply()
    walk.client.get(path)
    with CaptureQueriesContext(connection) as before:
        walk.client.get(path)
    for name in ("search", "support"):
        Workload.objects.create(name=name, expected_per_day=1000, **LENGTHS).pool.set(Pool.objects.all())

    with django_assert_num_queries(len(before)):
        walk.client.get(path)


def test_old_demand_is_planned_from_where_it_ends_and_says_so(walk):
    walk.drop({"chat.csv": daily(today=date(2025, 6, 1))}).send(**SERVED).send(choice="rented", per_hour=9, **LENGTHS)
    assert walk.page.wsgi_request.get_full_path() == "/plan/?as_of=2025-06-01"
    assert "Bring newer data before you sign" in walk.text


@time_machine.travel("2026-12-01T12:00Z")
def test_the_guide_runs_as_written(signed_in):
    guide, walk = (ROOT / "docs" / "first-plan.md").read_text(), Walk(signed_in("editor"))
    _, bring, confirm, price, decision, _ = guide.split("\n## ")
    walk.drop({name: (ROOT / "docs" / path).read_text() for name, path in re.findall(r"\[(\S+\.csv)]\((.+?)\)", bring)})
    walk.send(**walk.labelled(re.findall(r"^\| (.+) \| `(.+)` \|$", confirm, re.MULTILINE)))
    walk.send(choice="rented", **walk.labelled(re.findall(r"^\| (.+) \| `(.+)` \|$", price, re.MULTILINE)))
    assert "Check your answers" not in walk.text
    assert re.search(r"^> (.+)", decision, re.MULTILINE)[1] in walk.text, re.findall(r'class="answer.*', walk.text)


def test_demand_that_the_stated_replicas_cannot_have_served_is_called_out(walk):
    walk.drop({"chat.csv": daily(8_640_000), "test.csv": GPU_POINTS}).send(**SERVED)
    walk.send(choice="rented", per_hour=9, **LENGTHS)
    assert "chat, with 1 replica, would hold 20/s, yet its demand has averaged 100/s" in walk.text


def test_stated_demand_needs_no_file(walk):
    walk.open("/start/demand/").send(name="chat", expected_per_day=5000, **LENGTHS).send(**SERVED)
    assert walk.send(choice="rented", per_hour=9).path == "/plan/"
    assert loadline("plan")["pools"][0]["basis"] == "estimated"


def test_a_file_that_is_refused_late_comes_back_with_its_cause(walk):
    walk.drop({"chat.csv": daily(ago=-9)}).send(**SERVED)
    assert (walk.path, "which is in the future" in walk.text) == ("/start/found/", True)
    assert walk.send(leave_out="on").path == "/start/price/"


def test_a_drop_of_nothing_readable_says_why_and_starts_again(walk):
    walk.drop({"notes.txt": "Remember the milk", "empty.csv": ""})
    assert "notes.txt: The format is not known" in walk.text
    assert "empty.csv: The file is empty" in walk.text
    assert (walk.path, ticked(walk)) == ("/start/", [False] * 3)


def test_a_viewer_sees_no_form_and_a_file_is_its_senders_for_a_day(walk, signed_in):
    walk.drop({"secret.csv": DOUBTFUL})
    for address in ("/", "/start/"):
        assert "<form" not in signed_in("viewer").get(address).text.partition("<main")[2]
    assert "secret.csv" not in signed_in("admin").get("/start/found/").text
    assert walk.client.post("/start/", {"url": "not even an address"}).status_code == 403
    with time_machine.travel(timedelta(hours=25)):
        waiting.discard_old(None)
    assert not WaitingFile.objects.exists()
