"""Pages whose work is slow show their last result, and say so, while a job works out the next."""

from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from capacity import latest
from telemetry.fleet.models import Profile, Workload, base
from tests.support.product import GPU_POINTS, apply, loadline, work

pytestmark = pytest.mark.django_db
REFRESHING, WORKING = "being refreshed", "being worked out"


@pytest.fixture
def viewer(signed_in, write):
    apply()
    loadline("import", write(GPU_POINTS), "--profile", "gpu")
    demand(write, days_ago=3, requests=1234)
    return signed_in("viewer")


@pytest.fixture
def slow(monkeypatch):
    monkeypatch.setattr(latest, "QUICK_S", 0)


def demand(write, days_ago, requests):
    day = timezone.now().date() - timedelta(days=days_ago)
    rows = f"timestamp,value\n{day}T10:00Z,{requests}\n{day}T11:00Z,0\n"
    loadline("import", write(rows), "--class", "chat")


def pages():
    chat, gpu = Workload.named("chat"), Profile.named("gpu")
    return [
        *map(reverse, ("overview", "classes", "invoices")),
        "/cost/",
        chat.get_absolute_url(),
        *(reverse(name, args=[chat.pk]) for name in ("class-forecast", "class-diagnosis")),
        *(reverse(name, args=[gpu.pk]) for name in ("profile-model", "profile-production")),
    ]


def test_quick_work_is_waited_for(viewer, write):
    viewer.get("/classes/")
    demand(write, days_ago=2, requests=4000)
    text = viewer.get("/classes/").text
    assert ("5,234" in text, REFRESHING in text) == (True, False)


def test_slow_work_shows_the_last_week_until_the_new_one_is_summed(viewer, slow, write):
    viewer.get("/classes/")
    demand(write, days_ago=2, requests=4000)  # this also moves the week's end
    text = viewer.get("/classes/").text
    assert ("1,234" in text, REFRESHING in text) == (True, True)
    work()
    text = viewer.get("/classes/").text
    assert ("5,234" in text, REFRESHING in text) == (True, False)


def test_another_question_never_gets_this_ones_answer(viewer, slow):
    viewer.get("/classes/")
    text = viewer.get("/classes/", {"from": "2020-01-01", "to": "2020-01-08"}).text
    assert ("1,234" in text, REFRESHING in text) == (False, False)


def test_a_new_day_outdates_a_comparison_and_a_week_discards_it(viewer, slow):
    viewer.get("/cost/")
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        assert REFRESHING in viewer.get("/cost/").text
    with time_machine.travel(timezone.now() + timedelta(days=8)):
        assert REFRESHING not in viewer.get("/cost/").text


def test_a_job_brings_each_page_up_to_date(viewer, slow, write):
    for url in pages():
        viewer.get(url)
    work()
    demand(write, days_ago=2, requests=4000)
    assert [url for url in pages() if REFRESHING not in viewer.get(url).text] == []
    work()
    assert [url for url in pages() if REFRESHING in viewer.get(url).text] == []


def test_a_large_fleet_waits_for_no_first_result(viewer, monkeypatch, api):
    monkeypatch.setattr(base, "FEW", 0)
    waiting = ["/", "/classes/", "/cost/", reverse("invoices")]
    assert [url for url in waiting if WORKING not in viewer.get(url).text] == []
    assert 'pool="chat"' not in api().get("/metrics").text
    work()
    assert [url for url in waiting if WORKING in viewer.get(url).text] == []
    assert 'pool="chat"' in api().get("/metrics").text


def test_a_bad_question_is_refused_before_any_job(viewer, monkeypatch):
    monkeypatch.setattr(base, "FEW", 0)
    assert viewer.get("/cost/", {"rate": "1e12"}).status_code == 400
