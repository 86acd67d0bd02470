from datetime import datetime, timedelta

import numpy as np
import pytest

from capacity.errors import InputError
from tests.support.product import GPU_POINTS, loadline

DAY, HOUR = timedelta(days=1), timedelta(hours=1)


@pytest.fixture
def forecast(write):
    def forecast(values, *flags, step=DAY):
        start = datetime.fromisoformat("2026-01-01")
        rows = [f"{(start + at * step).isoformat()},{value}" for at, value in enumerate(values) if value is not None]
        (only,) = loadline("forecast", write("\n".join(["timestamp,value", *rows])), *flags)["forecasts"]
        return only

    return forecast


def test_days_and_periods_run_from_the_day_after_the_last_row(forecast):
    result = forecast([500] * 100, "--days", 30)
    assert (len(result["days"]), result["days"][0]["date"], result["provisional"]) == (30, "2026-04-11", False)
    assert [(p["start"], p["end"]) for p in result["periods"]] == [
        ("2026-04-11", "2026-05-01"),
        ("2026-05-01", "2026-05-11"),
    ]
    assert all(day["low"] <= day["normal"] <= day["high"] for day in result["days"])
    assert result["days"][0]["normal"] == pytest.approx(500, rel=0.02)


def test_a_longer_horizon_leaves_the_earlier_days_as_they_were(forecast):
    values = np.random.default_rng(0).integers(50, 150, 60)
    year = forecast(values, "--period", "28d")
    assert (len(year["periods"]), year["provisional"]) == (13, True)
    assert forecast(values, "--days", 20)["days"] == year["days"][:20]


def test_hourly_rows_give_the_busiest_hour_and_a_partial_last_day_is_unknown(forecast):
    result = forecast(([10] * 23 + [70]) * 20 + [10] * 5, step=HOUR)
    assert (result["days"][0]["date"], result["days"][0]["normal"]) == ("2026-01-22", pytest.approx(70, rel=0.05))


def test_finer_rows_keep_the_files_own_unit(forecast):
    result = forecast(([10] * 46 + [30, 50]) * 14, step=HOUR / 2)
    assert result["days"][0]["normal"] == pytest.approx(40, rel=0.05)


def test_gaps_and_outages_are_not_zeros(forecast):
    result = forecast([100] * 40 + [None] * 6 + [0] * 4 + [100, 0])
    assert result["days"][0]["normal"] == pytest.approx(100, rel=0.05)


def test_a_spike_does_not_become_the_level(forecast):
    result = forecast([100] * 59 + [1e7])
    assert result["days"][0]["normal"] == pytest.approx(100, rel=0.1)


def test_wild_swings_do_not_become_a_trend(forecast):
    values = [1] * 20 + [1e9] * 8 + [1] * 4 + [1e9] * 28
    assert forecast(values)["periods"][-1]["normal"] < 1e11


def test_the_weekday_pattern_is_kept(forecast):
    normal = [day["normal"] for day in forecast([100, 100, 20, 20, 100, 100, 100] * 8, "--days", 7)["days"]]
    assert normal == pytest.approx([100, 100, 20, 20, 100, 100, 100], rel=0.05)


@pytest.mark.parametrize(
    ("values", "cause"),
    [([5] * 13, "13 whole days"), ([0] * 30, "demand is zero"), ([0] * 28 + [9, 9], "above zero on only 2 days")],
)
def test_too_little_gives_no_forecast_and_its_cause(forecast, values, cause):
    result = forecast(values)
    assert (result["days"], result["periods"]) == ([], [])
    assert cause in result["warnings"][0]


def test_days_follow_the_time_zone(write):
    rows = [f"2026-01-{day:02}T{hour:02}:00Z,5" for day in range(1, 21) for hour in range(24)]
    path = write("\n".join(["timestamp,value", *rows]))
    firsts = [
        loadline("forecast", path, "--timezone", zone)["forecasts"][0]["days"][0] for zone in ("UTC", "Asia/Tokyo")
    ]
    assert [day["date"] for day in firsts] == ["2026-01-21", "2026-01-22"]


def test_each_class_of_each_file_gets_a_forecast_in_order(write):
    rows = [f"2026-01-{day:02},{name},5" for day in range(1, 21) for name in "ba"]
    classes = write("\n".join(["timestamp,class,value", *rows]), "classes.csv")
    rows = [f"2026-01-{day:02}T{hour:02}:10,9,9" for day in range(1, 21) for hour in (0, 12, 12, 23)]
    log = write("\n".join(["timestamp,input_tokens,output_tokens", *rows]), "log.csv")
    found = loadline("forecast", classes, log, "--days", 1)["forecasts"]
    assert [(each["class"], round(each["days"][0]["normal"])) for each in found] == [("b", 5), ("a", 5), (None, 2)]


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        ("timestamp,value\n2026-01-01,5\n2026-01-02,-5", [], "negative|below"),
        ("timestamp,value\n2026-01-01,5\n2026-01-02,5\n2026-01-02,6", [], "twice"),
        ("timestamp,value\n2026-01-01,5", ["--days", 0], "--days"),
        (GPU_POINTS, [], "benchmark file"),
    ],
)
def test_refused_input_names_its_cause(write, text, flags, cause):
    with pytest.raises(InputError, match=cause):
        loadline("forecast", write(text), *flags)


def test_a_new_level_is_followed_and_kept(forecast):
    values = np.random.default_rng(0).normal(100, 5, 200) * ([1] * 186 + [2] * 14)
    days = forecast(values.round())["days"]
    assert (days[0]["normal"], days[60]["normal"]) == pytest.approx((200, 200), rel=0.15)


def test_steady_growth_is_carried_on(forecast):
    days = forecast([round(1000 * 1.02 ** (day / 7)) for day in range(182)])["days"]
    assert days[27]["normal"] == pytest.approx(1000 * 1.02**30, rel=0.02)


def test_idle_days_before_a_service_began_are_not_history(forecast):
    late, alone = forecast([0] * 100 + [70] * 20), forecast([70] * 20)
    assert (late["provisional"], late["days"][-1]["high"]) == (True, alone["days"][-1]["high"])


def test_history_before_a_long_gap_is_left_out(forecast):
    assert forecast([1] * 100 + [None] * 100 + [70] * 20)["days"][-1]["high"] == forecast([70] * 20)["days"][-1]["high"]
