"""Recounting after a change to the set-up, and retention."""

import pytest
import time_machine

from capacity.errors import InputError
from capacity.jobs.models import Job
from capacity.jobs.running import run_now
from telemetry.calc.signals import State
from telemetry.fleet.models import Pool, Workload
from telemetry.models import Block, DailyDemand, Day, Hour, MeanReading, RawWindow, Reading, Recount, Retention
from telemetry.traffic import read, refresh
from telemetry.traffic.retention import expire
from telemetry.traffic.store import replace_readings
from tests.support.product import apply, loadline, summary
from tests.traffic.support import DAY, at, load, log, scrape, source, window

pytestmark = pytest.mark.usefixtures("chat")
TWO_DAYS = range(0, 2 * 86400, 600)
STRICTER = "classes: [{name: chat, targets: [ttft p95 <= 500ms], effective: 2026-03-03}]"


def days():
    return [(day.day.day, day.arrived) for day in DailyDemand.objects.order_by("day")]


def expire_the_first_day():
    Retention.objects.update_or_create(pk=1, defaults={"days": 40})
    with time_machine.travel(DAY + 41 * 86400 + 5):
        return run_now(expire, title="Expire")


def test_a_large_recount_is_left_to_a_job_and_the_summary_says_so(monkeypatch, api):
    monkeypatch.setattr(refresh, "AT_ONCE_WINDOWS", 10)
    load(log(TWO_DAYS, ttft_s=0.8))

    apply(STRICTER)

    waiting = api().get("/api/v1/summary/", {"from": at(0), "to": at(2 * 86400)}).json()["classes"][0]
    assert any("being recounted" in warning for warning in waiting["warnings"])
    assert Job.objects.filter(status="queued", handler__endswith="run_recounts").count() == 1
    assert summary(at(0), at(2 * 86400))["in_target"]["estimate"] == 144  # the command does not wait for a worker
    assert not Recount.objects.exists()


def test_days_follow_a_change_of_time_zone():
    load(log(TWO_DAYS))

    apply("timezone: Asia/Tokyo")

    assert summary("2026-01-01", "2027-01-01")["arrived"] == 288
    assert days() == [(2, 15 * 6), (3, 144), (4, 9 * 6)]


def test_nothing_expires_until_a_retention_is_set():
    load(log(TWO_DAYS))

    assert run_now(expire, title="Expire").before is None
    assert len(read.windows(Workload.named("chat"), DAY, DAY + 86400)) == 288


def test_totals_outlive_the_rows():
    load(log(TWO_DAYS, ttft_s=0.8))
    replace_readings(Pool.named("chat"), source(), DAY, DAY + 300, [State(DAY, 300, {"replicas": 3})])
    before = summary(at(3600), at(100_000)), days()

    result = expire_the_first_day()

    assert (result.request_rows, result.windows, result.readings) == (144, 288, 1)
    assert not RawWindow.objects.filter(start_s__lt=DAY + 86400).exists()
    assert (Block.objects.get().rows, Reading.objects.count()) == (144, 0)
    after = summary(at(3600), at(100_000))
    assert [after[key] for key in ("arrived", "in_target")] == [before[0][key] for key in ("arrived", "in_target")]
    assert after["latency"]["ttft"]["p95"] == pytest.approx(0.8, rel=0.06)
    assert (days(), summary(at(0), at(1800))["arrived"]) == (before[1], 3)
    assert [w.length_s for w in read.windows(Workload.named("chat"), DAY + 82800, DAY + 86700)] == [3600, 300]
    assert read.states(Pool.named("chat"), DAY, DAY + 3600)[0].values == {"replicas": 3}


def test_a_missing_rollup_is_made_before_its_rows_expire():
    load(log(TWO_DAYS))
    replace_readings(Pool.named("chat"), source(), DAY, DAY + 300, [State(DAY, 300, {"replicas": 3})])
    for model in (Hour, Day, MeanReading):
        model.objects.all().delete()

    expire_the_first_day()

    found = loadline("summary", "--from", at(0), "--to", at(86400))
    assert (found["classes"][0]["arrived"], found["pools"][0]["replicas_mean"]) == (144, 3)


def test_nothing_that_comes_later_spoils_an_expired_day():
    first = load(log(TWO_DAYS, ttft_s=0.8))
    expire_the_first_day()

    again = load(log([-5 * 86400, *TWO_DAYS], ttft_s=0.8))
    scrape([window(0, 5000)])
    apply(STRICTER.replace("03-03", "01-01"))
    apply("timezone: Asia/Kolkata")

    assert (again.added, again.skipped) == (1, 288)
    assert "expired" in again.warnings[0]
    assert summary(at(-86400), at(3 * 86400))["arrived"] == summary("2026-03-01", "2026-04-01")["arrived"] == 288
    with pytest.raises(InputError, match="cannot be undone"):
        loadline("undo", first.files[0].id)


def test_only_an_admin_sets_the_retention(signed_in):
    assert signed_in("editor").post("/imports/retention/", {"days": 90}).status_code == 403
    assert signed_in("editor").put("/api/v1/retention/", {"days": 90}, "application/json").status_code == 403
    assert signed_in().put("/api/v1/retention/", {"days": 3}, "application/json").status_code == 400

    signed_in().post("/imports/retention/", {"days": 90})

    assert signed_in("viewer").get("/api/v1/retention/").json() == {"days": 90}
