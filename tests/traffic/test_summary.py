import numpy as np
import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from telemetry.calc.signals import State
from telemetry.fleet.models import Pool
from telemetry.traffic import summary as summarising
from telemetry.traffic.store import replace_readings
from tests.support.product import apply, loadline, summary
from tests.traffic.support import DAY, at, load, log, scrape, source, window

pytestmark = pytest.mark.usefixtures("chat")
COUNTS = ("arrived", "rejected", "failed", "completed")


def counts(found):
    return [found[name] for name in COUNTS]


def test_outcomes_are_counted_apart():
    status = ["ok", "ok", "200", "unsafe", "rejected", "429", "error", "500"]
    load(log(range(8), status=status, ttft_s=[1, 1.01, 0.2, 0.2, "", "", 9, ""]))

    found = summary(at(0), at(300))

    assert counts(found) == [8, 2, 2, 4]
    assert found["in_target"] == {"low": 2, "estimate": 2, "high": 2}
    assert (found["input_tokens"], found["latency"]["ttft"]["count"]) == (600, 4)
    assert found["error_budget"] == {"allowed_share": 0.01, "allowed": 0.08, "spent": 4, "used_share": 50}


def test_a_request_must_meet_every_threshold_and_one_token_has_no_pace():
    apply("classes: [{name: both, targets: [ttft p50 <= 1s, tpot p95 <= 20ms]}]")
    load(
        log(range(4), ttft_s=[2, 0.5, 0.5, 0.5], e2e_s=[4, 2.5, 2.6, 0.5], output_tokens=[101, 101, 101, 1]),
        name="both",
    )

    found = summary(at(0), at(300), "both")

    assert found["in_target"]["estimate"] == 2
    assert found["latency"]["tpot"]["count"] == 3
    assert found["latency"]["tpot"]["p50"] == pytest.approx(0.020)


def test_requests_without_a_targeted_latency_make_a_range():
    load(log(range(10), ttft_s=[0.1] * 6 + [2, 2, "", ""]))

    assert summary(at(0), at(300))["in_target"] == {"low": 6, "estimate": 8, "high": 8}


def test_a_log_without_latencies_or_statuses_leaves_them_unknown():
    load(log(range(10)))

    found = summary(at(0), at(300))

    assert counts(found) == [10, None, None, 10]
    assert found["in_target"] == {"low": None, "estimate": None, "high": None}
    assert any("no time to first token" in warning for warning in found["warnings"])


def test_a_range_without_data_is_null_and_a_quiet_part_of_a_log_is_zero():
    load(log([0, 7200]))

    assert (summary(at(600), at(1200))["arrived"], summary(at(600), at(1200))["coverage"]) == (0, 1)
    assert (summary(at(86400), at(90000))["arrived"], summary(at(86400), at(90000))["coverage"]) == (None, 0)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu", "America/New_York"])
def test_any_range_equals_a_count_of_the_rows(zone):
    """Across a month's end and a change to summer time, and cutting through windows."""
    apply(f"timezone: {zone}")
    rng = np.random.default_rng(1)
    seconds = np.sort(rng.uniform(-3 * 86400, 8 * 86400, 1500)).round(3)
    ttft_s = rng.lognormal(-0.7, 0.6, len(seconds)).round(4)
    load(log(seconds, ttft_s=ttft_s))

    for first, last in [(-40 * 86400, 70 * 86400), *np.sort(rng.integers(-3 * 86400, 8 * 86400, (8, 2))).tolist()]:
        inside = np.sort(ttft_s[(seconds >= first) & (seconds < last)])
        found = summary(at(first), at(last))
        assert (found["arrived"], found["input_tokens"]) == (len(inside), 100 * len(inside))
        assert found["in_target"]["estimate"] == (inside <= 1).sum()
        assert found["latency"]["ttft"]["p50"] == np.quantile(inside, 0.5, method="inverted_cdf")


@pytest.mark.parametrize("rows_read", [0, 1000])
@pytest.mark.parametrize(("slow", "met"), [(5, True), (6, False)])
def test_a_verdict_from_request_rows_is_exact(monkeypatch, rows_read, slow, met):
    monkeypatch.setattr(summarising, "EXACT_ROWS", rows_read)
    apply("classes: [{name: close, targets: [ttft p95 <= 830ms]}]")
    load(log(range(0, 6000, 60), ttft_s=[0.83] * (100 - slow) + [0.8301] * slow), name="close")

    target = summary(at(0), at(6000), "close")["targets"][0]

    assert (target["met"], target["value"] <= 0.83, target["budget_used"]) == (met, met, pytest.approx(slow / 5))


def test_a_percentile_of_too_few_requests_is_withheld_and_keeps_its_bounds():
    load(log(range(99), ttft_s=np.arange(1, 100) / 100))

    found = summary(at(0), at(300))

    assert (found["latency"]["ttft"]["p95"], found["latency"]["ttft"]["p99"]) == (0.95, None)
    assert found["latency"]["ttft"]["bounds"]["p99"] == [0.99, 0.99]
    assert any("ttft p99" in warning for warning in found["warnings"])


def test_histograms_give_a_range_around_the_product_of_the_shares():
    apply("classes: [{name: both, targets: [ttft p95 <= 1s, e2e p95 <= 5s]}]")
    scrape([window(0, ttft=([0, 0, 90, 10, 0, 0], 90), e2e=([0, 0, 0, 80, 20, 0], 500))], "both")

    assert summary(at(0), at(300), "both")["in_target"] == {"low": 70, "estimate": 72, "high": 80}


def test_a_gap_is_not_zero_demand():
    scrape([window(second) for second in [*range(0, 3600, 300), *range(7200, 10800, 300)]])

    found = summary(at(0), at(10800))

    assert (found["arrived"], found["coverage"]) == (2400, pytest.approx(2 / 3))
    assert summary(at(3600), at(7200))["arrived"] is None


def test_tokens_without_a_finished_request_divide_by_nothing():
    scrape([window(0, completed=0, output_tokens=3010, sized=0)])

    found = summary(at(0), at(300))

    assert (found["output_tokens"], found["completed"], found["in_target"]["estimate"]) == (3010, 0, 0)


@pytest.mark.parametrize(("scraped", "arrived", "is_warned"), [(98, 100, False), (100, 100, False), (120, 120, True)])
def test_logs_and_prometheus_count_once(scraped, arrived, is_warned):
    load(log(range(0, 300, 3), ttft_s=0.4))
    scrape([window(0, scraped, ttft=([0, scraped, 0, 0, 0, 0], 40))])

    found = summary(at(0), at(300))

    assert (found["arrived"], found["in_target"]["estimate"], found["coverage"]) == (arrived, arrived, 1)
    assert any("Overlapping" in warning for warning in found["warnings"]) == is_warned


@pytest.mark.parametrize(("interval", "stated", "arrived"), [("1h", 500, 500), ("1h", 300, 360), ("1d", 9000, 9000)])
def test_a_demand_table_is_not_added_to_a_log(interval, stated, arrived):
    load(log(range(0, 3600, 10)))
    load(f"timestamp,value\n{at(0)},{stated}\n", interval=interval)

    found = summary(at(0), at(86400))

    assert (found["arrived"], found["completed"]) == (arrived, 360)
    parts = [summary(at(first), at(last))["arrived"] or 0 for first, last in ((0, 1000), (1000, 7200), (7200, 86400))]
    assert sum(parts) == pytest.approx(arrived, abs=0.01)


def test_a_log_is_not_added_to_a_daily_row_that_runs_over_the_installations_midnight():
    apply("timezone: America/New_York")
    load(f"timestamp,value\n{at(0)},9000\n", interval="1d")
    load(log(range(50_000, 53_600, 10)))

    assert summary(at(-3 * 86400), at(3 * 86400))["arrived"] == 9000


def test_hourly_rows_that_are_off_the_installations_hours_count_once():
    apply("timezone: Asia/Kolkata")
    load("timestamp,value\n" + "".join(f"{at(hour * 3600)},60\n" for hour in range(48)))

    assert summary(at(3600), at(30 * 3600))["arrived"] == 29 * 60
    assert summary(at(600), at(7200))["arrived"] == 110


def test_each_day_is_judged_by_its_own_targets():
    load(log([100, 86500], ttft_s=0.8))
    apply("classes: [{name: chat, targets: [ttft p95 <= 500ms], effective: 2026-03-03}]")

    assert [summary(at(first), at(2 * 86400))["in_target"]["estimate"] for first in (-40 * 86400, 86400)] == [1, 0]


def test_a_batch_is_checked_against_its_deadline():
    apply("classes: [{name: nightly, targets: [3 by 06:00], starts_at: '22:00'}]")
    starts = [day * 86400 - 7000 + n for day in range(2) for n in range(3)]
    load(log(starts, e2e_s=[60, 60, 60, 60, 60, 9 * 3600]), name="nightly")

    found = summary(at(-86400), at(3 * 86400), "nightly")

    assert [(day["done"], day["met"]) for day in found["batch_days"][:2]] == [(3, True), (2, False)]
    assert [(t["target"], t["value"], t["met"]) for t in found["targets"]] == [("3 by 06:00", 0.5, False)]
    assert found["in_target"]["estimate"] == 5


@pytest.mark.parametrize(("after_the_deadline", "met"), [(0, True), (5, False)])
def test_a_light_batch_meets_its_deadline_only_if_nothing_ran_late(after_the_deadline, met):
    apply("classes: [{name: nightly, targets: [4000 by 06:00]}]")
    scrape([window(s, 10 if s < 21600 else after_the_deadline) for s in range(0, 25200, 300)], "nightly")

    day = summary(at(0), at(86400), "nightly")["batch_days"][0]

    assert (day["done"], day["met"]) == (720, met)


def test_a_pools_means_are_over_the_time_that_each_signal_was_reported():
    starts = range(-7200, 2 * 86400, 300)
    states = [State(DAY + s, 300, {"replicas": s // 300 % 7} | ({"kv_use": 0.4} if s < 0 else {})) for s in starts]
    replace_readings(Pool.named("chat"), source(), DAY - 7200, DAY + 2 * 86400, states)

    pool = loadline("summary", "--from", at(-4500), "--to", at(91500))["pools"][0]

    assert pool["replicas_mean"] == pytest.approx(np.mean([s // 300 % 7 for s in range(-4500, 91500, 300)]))
    assert (pool["kv_use_mean"], pool["running_mean"]) == (pytest.approx(0.4), None)


def test_the_number_of_queries_does_not_grow_with_the_classes():
    def queries_after_adding(names):
        classes = [
            f"{{name: {n}, pool: chat, quality_floor: '0.5', targets: [e2e p95 <= 1s, 9 by 06:30]}}" for n in names
        ]
        apply(f"classes: [{', '.join(classes)}]")
        load(log(np.repeat([10, 4000, 30000], len(names)), e2e_s=0.5, **{"class": list(names) * 3}))
        with CaptureQueriesContext(connection) as queries:
            found = summarising.summarise(pd.Timestamp(at(-40 * 86400 + 5)), pd.Timestamp(at(30005)))
        assert found.classes[-1].arrived == 3
        return len(queries)

    assert queries_after_adding("a") == queries_after_adding("bcdef")
