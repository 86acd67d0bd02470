"""Pages whose work is slow show their last result, and say so, while a job works out the next."""

from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from capacity import latest
from capacity.jobs.models import Job
from capacity.jobs.running import cancel
from telemetry.fleet.models import Profile, Workload, base
from tests.support.product import GPU_POINTS, apply, loadline, work

pytestmark = pytest.mark.django_db
REFRESHING, WORKING = "being refreshed", "being worked out"
PACED_POINTS = """input_tokens,output_tokens,rate,completed,ttft_mean_s,tpot_mean_s
1000,200,2,600,0.06,0.010
1000,200,6,1200,0.08,0.014
"""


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
    unmarked = [url for url in pages() if REFRESHING not in viewer.get(url).text]
    assert unmarked == [reverse("invoices")]  # with no invoice, it reads no demand
    work()
    assert [url for url in pages() if REFRESHING in viewer.get(url).text] == []


def test_a_large_fleet_waits_for_no_first_result(viewer, monkeypatch, api):
    monkeypatch.setattr(base, "FEW", 0)
    waiting = ["/", "/classes/", "/cost/", "/cost/options/", reverse("invoices")]
    assert [url for url in waiting if WORKING not in viewer.get(url).text] == []
    assert 'pool="chat"' not in api().get("/metrics").text
    work()
    assert [url for url in waiting if WORKING in viewer.get(url).text] == []
    assert 'pool="chat"' in api().get("/metrics").text


def test_a_large_fleets_page_leaves_a_fit_to_a_job_though_it_was_quick_once(viewer, monkeypatch, write):
    monkeypatch.setattr(base, "FEW", 0)
    apply(f"profiles: [{{name: paced, model: m, hardware: {Profile.named('gpu').hardware}}}]")
    loadline("import", write(PACED_POINTS), "--profile", "paced")
    url = reverse("profile-predict", args=[Profile.named("paced").pk])
    assert WORKING in viewer.get(url).text
    work()
    apply("classes: [{name: chat, owner: Search}]")
    assert REFRESHING in viewer.get(url).text
    work()
    assert viewer.get(url).context["latest"].job is None


def test_a_bad_question_is_refused_before_any_job(viewer, monkeypatch):
    monkeypatch.setattr(base, "FEW", 0)
    assert viewer.get("/cost/", {"rate": "1e12"}).status_code == 400


def test_a_download_says_when_it_is_outdated(viewer, slow, write):
    def download():
        answer = viewer.get("/classes/?csv=classes")
        return answer.headers["Content-Disposition"].split('"')[1], "5234" in answer.text

    viewer.get("/classes/")
    demand(write, days_ago=2, requests=4000)
    assert "CSV (outdated)" in viewer.get("/classes/").text
    assert download() == ("outdated-classes.csv", False)
    work()
    assert download() == ("classes.csv", True)


def test_a_download_with_no_result_yet_is_refused(viewer):
    answer = viewer.get("/plan/?csv=pools")
    assert (answer.status_code, "not been worked out yet" in answer.text) == (503, True)


def test_a_job_that_stops_leaves_the_figures_marked_and_ends_the_polling(viewer, slow, write):
    viewer.get("/classes/")
    demand(write, days_ago=2, requests=4000)
    cancel(viewer.get("/classes/").context["latest"].job)
    text = viewer.get("/classes/").text
    assert ("These figures are out of date" in text, "hx-trigger" in text) == (True, False)


def test_a_page_never_waits_for_a_job_that_is_done(viewer, slow):
    """It would reload at once, and again. Midnight outdates a result without any write."""
    midnight = timezone.now().replace(hour=0, minute=0, second=0) + timedelta(days=1)
    with time_machine.travel(midnight - timedelta(seconds=10), tick=False) as clock:
        viewer.get("/cost/")
        apply("offers: [{name: hosted, per_million_input: 0.5}]")
        viewer.get("/cost/")
        work()
        clock.shift(20)
        assert viewer.get("/cost/").context["latest"].job.status == Job.Status.QUEUED


@pytest.mark.browser
@pytest.mark.django_db(transaction=True)
def test_an_update_in_a_browser_never_discards_typing(viewer, slow, write, page, live_server, monkeypatch):
    monkeypatch.setattr(latest, "CALM_POLL_S", 1)
    monkeypatch.setattr(latest, "LATE", timedelta(0))
    page.context.add_cookies([{"name": "loadline", "value": viewer.cookies["loadline"].value, "url": live_server.url}])
    page.goto(f"{live_server.url}/plan/?months=6")
    page.get_by_text("It is taking long").wait_for()
    page.fill("[name=months]", "9")
    work()
    reload = page.get_by_role("link", name="Reload the page")
    reload.wait_for()
    assert (page.input_value("[name=months]"), page.locator(".refreshing").count()) == ("9", 0)

    demand(write, days_ago=2, requests=4000)
    reload.click()
    page.get_by_text(REFRESHING).wait_for()
    work()
    page.locator('[aria-label="Pools as CSV"]').wait_for(state="attached")  # and no longer "(outdated)"
    assert (page.input_value("[name=months]"), page.locator(".refreshing").count()) == ("6", 0)


@pytest.mark.parametrize(
    "change",
    [
        "classes: [{name: chat, targets: [ttft p95 <= 300ms]}]",
        "{classes: [{name: talk, renamed_from: chat}], pools: [{name: main, renamed_from: chat}]}",
    ],
)
def test_a_change_to_the_set_up_marks_every_page(viewer, slow, change):
    urls = [*pages(), "/plan/", "/plan/forecasts/", "/cost/placement/", "/budget/", "/diagnosis/"]
    for url in urls:
        viewer.get(url)
    work()
    apply(change)
    assert [url for url in urls if REFRESHING not in viewer.get(url).text] == []
