import pytest
from django.urls import reverse

from telemetry.fleet.models import Profile
from tests.model.server import STEPS, load_test, log, measured, sent
from tests.support.product import apply, loadline

pytestmark = pytest.mark.django_db
PAGES = ("profile-predict", "profile-model", "profile-production")
SETUP = """
hardware: [{name: box, kind: gpu, devices: 1, memory_gb: 80}]
profiles: [{name: gpu, model: own, hardware: box}]
pools: [{name: chat, profile: gpu, replicas: 1}]
classes: [{name: chat, pool: chat, targets: [ttft p95 <= 400ms]}]
"""


@pytest.fixture
def tested(write):
    apply(SETUP)
    loadline("import", write(load_test(rates=(1, 4, 7, 13))), "--profile", "gpu")


@pytest.fixture
def get(signed_in):
    client = signed_in("viewer")
    return lambda name, **query: client.get(reverse(name, args=[Profile.objects.get().pk]), query).text


def test_each_page_names_the_next_step_before_there_is_evidence(get, api):
    apply(SETUP)
    assert all("Import a " in get(name) for name in PAGES)
    assert api().get("/api/v1/profiles/gpu/model/").json()["step_times"] is None


def test_the_form_starts_with_an_answer_and_names_what_is_wrong(tested, get):
    assert "starts 95% of answers within" in get("profile-predict")
    assert "falls behind" in get("profile-predict", input_tokens=1000, output_tokens=200, rate=50)
    assert "vllm bench serve --model own" in get("profile-predict", input_tokens=9000, output_tokens=200, rate=0.1)
    assert "is not a target" in get("profile-predict", input_tokens=1000, output_tokens=200, targets="soon")


def test_the_api_predicts_and_refuses(tested, api):
    def ask(query):
        return api().get(f"/api/v1/profiles/gpu/prediction/?input_tokens=1000&output_tokens=200&{query}")

    answer = ask("rate=5&targets=tpot p95 <= 30ms").json()
    assert answer["tpot"]["mean"] == pytest.approx(measured(1000, 200, 5)["tpot_mean_s"], rel=0.05)
    assert answer["limited_by"] == "tpot"
    assert {ask(query).status_code for query in ("", "rate=nan", "concurrency=99999999", "rate=1&arrivals=x")} == {400}


def test_the_model_is_checked_on_points_left_out(tested, get, api):
    report = api().get("/api/v1/profiles/gpu/model/").json()
    assert [point["question"]["rate"] for point in report["left_out"]] == [1, 4, 7]
    assert report["limits"]["likely"]["max_batch"] == pytest.approx(64, abs=2)
    assert "the model is typically off by" in get("profile-model")


def test_production_is_shown_beside_the_model_and_on_the_curve(tested, get, api, write):
    rows = log(sent(1000, 200, 2, 7198), STEPS.scaled(1.5))
    loadline("import", write(rows.to_csv(index=False)), "--class", "chat")
    (pool,) = api().get("/api/v1/profiles/gpu/production/").json()["pools"]
    assert pool["days"][0]["observed_s"]["ttft_mean"] == pytest.approx(rows["ttft_s"].mean(), rel=0.01)
    assert 0.5 < pool["errors"]["tpot_mean"] < 0.8
    assert "chat has parted from the model" in get("profile-production")
    assert "Production's hours" in get("profile-production", csv="time-to-first-token-p95-against-load")
