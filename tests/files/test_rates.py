"""Rates and counters are never taken for counts, and rows that share a time are never lost."""

import io

import pytest

from capacity.errors import InputError
from tests.files.support import demand_in, parse
from tests.support.product import apply, loadline, summary

START_MS = 1772409600000  # 2 March 2026
RATES = [4.2333333333, 5.1, 3.9666666667, 6.4333333333, 7.2, 5.5666666667] * 4  # 7,800 requests in 24 minutes


def panel(header, cells, step_s=60):
    return f"{header}\n" + "".join(f"{START_MS + 1000 * step_s * n},{cell}\n" for n, cell in enumerate(cells))


PANEL = panel('"Time","api","worker"', [f"{rate} req/s,{rate / 4:.6f} req/s" for rate in RATES])


def test_series_that_were_sampled_at_other_times_keep_their_own_interval():
    cells = [cell for rate in RATES for cell in (f"{rate} req/s,", f",{rate / 4:.6f} req/s")]
    found = parse(panel('"Time","api","worker"', cells, step_s=30))
    assert {name: rows["value"].sum() for name, rows in found.series.items()} == {"api": 7800, "worker": 1950}
    assert not any("gap" in warning for warning in found.warnings)


@pytest.mark.parametrize("name", ["value", "requests", "api"])
def test_rates_are_asked_about_and_then_converted(name):
    text = panel(f"Time,{name}", RATES)
    with pytest.raises(InputError, match=r"\? .*--values rates.*--values counts"):
        parse(text)

    assert [rows["value"].sum() for rows in parse(text, values="rates").series.values()] == [7800]
    assert [rows["value"].sum() for rows in parse(text, values="counts").series.values()] == [pytest.approx(130)]


def test_each_column_of_a_panel_is_a_class_and_its_total_is_none():
    text = panel('Time,api,"{model=""worker""}",Total', ["4,1,5", "2,undefined,2"])
    with pytest.raises(InputError, match="--values"):
        parse(text)

    found = parse(text, values="rates").series
    assert {name: rows["value"].tolist() for name, rows in found.items()} == {"api": [240, 120], "worker": [60]}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("value", "2.50 req/s"),
        ("api", "0.15K req/m"),
        ("requests_per_second", "2.5"),
        ("api (req/min)", "150"),
        ("Requests (per second)", "2.5"),
        ("api", "9000 req/hr"),
        ("sum(rate(vllm:request_success_total[5m]))", "2.5"),
        ("sum by (job) (increase(requests_total[10m]))", "1500"),
    ],
)
def test_a_stated_unit_needs_no_question_and_cannot_be_overruled(name, cell):
    text = panel(f"Time,{name}", [cell] * 4, step_s=300)

    assert [rows["value"].tolist() for rows in parse(text).series.values()] == [[750] * 4]
    with pytest.raises(InputError, match="--values counts cannot be right"):
        parse(text, values="counts")


def test_a_query_that_is_scaled_states_no_unit():
    with pytest.raises(InputError, match="--values"):
        parse(panel("Time,sum(rate(requests_total[5m])) * 60", [150] * 4))


@pytest.mark.parametrize("name", ["p95 latency", "rate(generation_tokens_total[1m])", '{__name__="prompt_tokens"}'])
def test_a_panel_of_something_else_is_not_demand(name):
    with pytest.raises(InputError, match="measures something other than requests") as refused:
        parse(panel(f"Time,{name}", RATES), values="rates")
    assert "named value" not in str(refused.value)


@pytest.mark.parametrize(
    "text",
    [
        panel("Time,Value,Time 2,Value 2", [f"4,{START_MS},5"] * 3),
        panel("Time,api,Time,worker", [f"4,{START_MS},5"] * 3),
        panel("Time,api", RATES) + panel("Time,worker", RATES),
    ],
    ids=["numbered", "side by side", "stacked"],
)
def test_series_that_are_not_joined_are_told_how_to_be(text):
    with pytest.raises(InputError, match="Series joined by time"):
        parse(text, values="rates")


def test_a_series_that_is_named_like_a_demand_column_is_one_among_the_others():
    text = panel("Time,chat,search,calls", ["1,2,3"] * 4)
    with pytest.raises(InputError, match=r"for each series \(chat, search and calls\)"):
        parse(text)

    series = parse(text, values="counts").series
    assert {name: rows["value"].sum() for name, rows in series.items()} == {"chat": 4, "search": 8, "calls": 12}
    assert demand_in(text.replace("calls", "value"))["value"].sum() == 12


def test_the_counters_of_pods_are_asked_about_though_one_pod_goes():
    readings = [(n, "a", 10000 + 60 * n) for n in range(30)] + [(n, "b", 7000 + 60 * n) for n in range(15)]

    with pytest.raises(InputError, match="Is it a counter"):
        parse("time,pod,value\n" + "".join(f"{START_MS + 60000 * n},{pod},{value}\n" for n, pod, value in readings))


def test_a_counter_is_asked_about_and_its_rises_survive_a_restart():
    text = panel("timestamp,value", [*range(5000, 6500, 100), *range(40, 1000, 100)], step_s=300)
    with pytest.raises(InputError, match=r"running total.*--values counter"):
        parse(text)

    assert demand_in(text, values="counter")["value"].tolist() == [100] * 14 + [40] + [100] * 9
    assert demand_in(text, values="counts")["value"][0] == 5000


@pytest.mark.parametrize("step_s", [300, 3600])
def test_a_few_readings_of_a_long_running_counter_are_asked_about(step_s):
    with pytest.raises(InputError, match="running total"):
        parse(panel("timestamp,value", [8_412_090, 8_412_510, 8_412_870, 8_413_400], step_s))


def test_a_daily_counter_is_asked_about():
    with pytest.raises(InputError, match="running total"):
        parse(panel("date,value", [10**6 + 500 * day + 90 * (day % 3) for day in range(20)], step_s=86400))


@pytest.mark.parametrize(
    ("values", "step_s"),
    [
        ([100 * (hour % 24) for hour in range(48)], 3600),
        ([100] * 48, 3600),
        ([41_000, 44_500, 52_000, 61_000, 66_000], 3600),
        ([round(1000 * 1.01**day) for day in range(90)], 86400),
    ],
)
def test_a_daily_cycle_and_steady_growth_are_no_counters(values, step_s):
    assert demand_in(panel("timestamp,value", values, step_s))["value"].tolist() == values


def test_a_forecast_keeps_the_files_unit(write):
    found = loadline("forecast", write(panel("Time,api", [2.5] * 24 * 40, step_s=3600)), "--days", 7)

    assert found["forecasts"][0]["days"][0]["normal"] == pytest.approx(2.5, rel=0.05)


def test_a_wrong_answer_is_corrected_by_importing_again(db, write):
    apply()
    path = write(panel("Time,api", RATES))
    for values, requests in (("counts", 130), ("rates", 7800)):
        loadline("import", path, "--class", "chat", "--values", values)
        assert summary("2026-03-02", "2026-03-03")["arrived"] == pytest.approx(requests)


def test_the_api_asks_and_takes_the_answer(db, signed_in):
    apply()
    editor = signed_in("editor")

    def send(**options):
        file = io.BytesIO(panel("Time,value", RATES).encode())
        return editor.post("/api/v1/imports/", {"file": file, "class": "chat", **options})

    asked = send()
    assert (asked.status_code, "may be a rate" in asked.text) == (400, True)
    assert send(values="rates").status_code == 201
    assert summary("2026-03-02", "2026-03-03")["arrived"] == 7800


def test_rows_of_two_regions_add_up_even_when_they_are_equal():
    text = "date,region,requests\n2026-03-02,eu,5\n2026-03-02,us,5\n2026-03-03,eu,7\n"

    assert demand_in(text)["value"].tolist() == [10, 7]
    with pytest.raises(InputError, match="could be their total"):
        parse(f"{text}2026-03-02,All,10\n")


def test_an_unknown_column_that_parts_rows_is_named_and_both_pieces_of_advice_work():
    text = "date,shard,requests\n2026-03-02,a,5\n2026-03-02,b,5\n"
    with pytest.raises(InputError, match=r"--class-column shard.*call that column part"):
        parse(text)

    assert list(parse(text, class_column="shard").series) == ["a", "b"]
    assert demand_in(text.replace("shard", "part"))["value"].tolist() == [10]


@pytest.mark.parametrize(("day", "hours"), [("2026-10-25", [1, 2, 2, 3]), ("2026-11-01", [0, 1, 1, 2])])
@pytest.mark.parametrize("values", [[5, 6, 7, 8], [5, 5, 5, 5]])
def test_the_repeated_hour_of_autumn_is_named_and_the_advice_keeps_both_rows(day, hours, values):
    text = "timestamp,value\n" + "".join(f"{day} 0{hour}:00,{n}\n" for hour, n in zip(hours, values, strict=True))
    with pytest.raises(InputError, match=r"daylight saving.*--timezone") as refused:
        parse(text)

    zone = str(refused.value).partition("--timezone ")[2].partition(",")[0]
    assert demand_in(text, timezone=zone)["value"].tolist() == values


def test_a_locust_file_is_not_called_a_demand_table():
    with pytest.raises(InputError, match="Locust") as refused:
        parse(panel("Timestamp,User Count,Name,Requests/s,95%,Total Request Count", ["8,Aggregated,4.0,2600,4"] * 3))
    assert "demand" not in str(refused.value)
