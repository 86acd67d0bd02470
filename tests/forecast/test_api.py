from functools import partial

import pytest

from planning.forecast.models import Assumption
from tests.forecast.fleet import TODAY, history, stated

ASSUMPTION = {
    "class": "chat",
    "kind": "users",
    "starts_on": "2026-05-10",
    "normal": 0.4,
    "high": 1,
    "owner": "Chat lead",
    "reason": "A new country",
}


@pytest.fixture
def send(fleet, signed_in):
    client = signed_in("editor")
    return lambda method, path, body=None: partial(getattr(client, method), content_type="application/json")(
        f"/api/v1/{path}", body
    )


def test_a_scenario_is_built_compared_and_adopted(send, api):
    stated(250)
    bold = send("post", "scenarios/", {"name": "Bold"}).json()
    assert send("post", "assumptions/", ASSUMPTION | {"scenario": "Bold"}).json()["class"] == "chat"

    def get(path):
        return api().get(f"/api/v1/{path}", {"as_of": TODAY}).json()

    compared = [(each["name"], each["order_by"]) for each in get("scenarios/comparison/")["scenarios"]]
    assert compared == [(None, None), ("Bold", "2026-04-26"), ("Baseline", None)]
    assert get(f"scenarios/{bold['id']}/effects/")["effects"][0]["cost_normal"] == "401792.00"
    assert get("plan/")["pools"][0]["order_by"] is None
    assert send("post", f"scenarios/{bold['id']}/adopt/").json()["is_record"]
    assert get("plan/")["pools"][0]["order_by"] == "2026-04-26"
    assert send("delete", f"scenarios/{bold['id']}/").status_code == 400


@pytest.mark.parametrize(
    "change",
    [
        {"class": "nobody"},
        {"class": "a\0b"},
        {"class": ["chat"]},
        {"normal": "NaN"},
        {"high": 1e300},
        {"starts_on": "0001-01-01"},
        {"kind": "retire"},
        {"yearly": True},
    ],
)
def test_a_bad_assumption_is_refused(send, change):
    assert send("post", "assumptions/", ASSUMPTION | change).status_code == 400
    assert not Assumption.objects.exists()


def test_a_change_to_one_field_is_checked_against_the_others(send):
    path = f"assumptions/{send('post', 'assumptions/', ASSUMPTION).json()['id']}/"
    assert send("patch", path, {"high": 0.1}).status_code == 400
    assert send("patch", path, {"high": 2}).json()["high"] == 2


def test_supply_that_is_done_stays_done(send, api):
    order = {"pool": "chat", "replicas": -8, "on": "2026-04-01"}
    assert api().post("/api/v1/supply/", order).status_code == 403
    assert send("post", "supply/", order | {"status": "done"}).status_code == 400
    path = f"supply/{send('post', 'supply/', order).json()['id']}/"
    assert send("post", f"{path}complete/").json()["status"] == "done"
    assert [send(*call).status_code for call in (("patch", path, {"status": "ordered"}), ("delete", path))] == [400] * 2
    assert send("get", "plan/").json()["pools"][0]["replicas"] == 16


def test_only_a_training_class_has_a_goal(send):
    refused = send("post", "training-goals/", {"class": "chat", "score": "0.8", "samples": 10})
    assert "training sample" in refused.json()["class"][0]


def test_a_forecast_is_issued_listed_and_reproduced(send):
    stated(250)
    assert send("post", "issued-forecasts/").status_code == 204
    (listed,) = send("get", "issued-forecasts/").json()["results"]
    reopened = send("get", f"issued-forecasts/{listed['id']}/").json()
    assert (listed["class"], reopened["reproduced"], reopened["cases"]["days"]["high"][0]) == ("chat", True, 250)
    assert send("get", "track-record/").json()["classes"][0]["issued"] == 1


def test_a_class_has_a_backtest_on_its_first_day(fleet, api):
    history([100, 104, 98, 101, 97, 60, 55] * 30)
    forecast = api().get("/api/v1/forecasts/chat/", {"as_of": TODAY, "months": 18}).json()
    assert (len(forecast["months"]), forecast["provisional"]) == (18, False)
    assert [score["last_day"] for score in forecast["backtest"]] == [7, 28, 91]
    assert all(score["error"] < 0.1 for score in forecast["backtest"])
