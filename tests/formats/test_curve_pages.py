import pytest

from planning.performance.profiles import stale_benchmarks
from telemetry.fleet.models import Profile, Source, Workload
from telemetry.models import Reading
from tests.support.product import GPU_POINTS, SETUP, apply, loadline, shared

CPU_POINTS = "input_tokens,output_tokens,rate,ttft_p95_s\n1000,200,0.5,0.9\n1000,200,1,3\n"
VERSIONED = SETUP.replace("hardware: h100x8}", "hardware: h100x8, runtime: vllm 0.11.0}")


@pytest.fixture
def tested(db, write):
    apply(VERSIONED)
    loadline("import", write(GPU_POINTS), "--profile", "gpu")
    loadline("import", write(CPU_POINTS), "--profile", "cpu")


def test_a_profile_leads_with_its_last_stable_point(tested, signed_in, api):
    viewer = signed_in("viewer")
    for url in ("/curves/", f"/curves/{Profile.objects.get(name='gpu').pk}/"):
        assert "One replica holds 20/s. Beyond that, the first token comes too late." in viewer.get(url).text
    (curve,) = api().get("/api/v1/profiles/gpu/curves/?class=chat").json()["curves"]
    assert (curve["last_stable"]["rate"], curve["failure_mode"]) == (20, "ttft")


def test_the_overlay_sets_quality_beside_speed(tested, signed_in, api, write):
    loadline("import", write("task,score\ngsm8k,0.81\n"), "--profile", "cpu")
    rows = api().get("/api/v1/curves/overlay/?profile=gpu&profile=cpu").json()["profiles"]
    found = {row["profile"]: (row["rate_per_device"], [score["value"] for score in row["scores"]]) for row in rows}
    assert found == {"gpu": (20, []), "cpu": (0.5, [0.81])}
    text = signed_in("viewer").get("/curves/overlay/").text
    assert "gpu holds the most for each device: 20/s" in text
    assert "gsm8k" in text


def test_a_bad_question_is_a_400(tested, api):
    client = api()
    for query in ("profile=none", "profile=%00", "class=%00", "input_tokens=nan"):
        assert client.get(f"/api/v1/curves/overlay/?{query}").status_code == 400


def test_pages_without_data_name_the_next_step(signed_in):
    viewer = signed_in("viewer")
    assert "Import a load test" in viewer.get("/curves/overlay/").text
    apply()
    assert "Estimate without one" in viewer.get(f"/curves/{Profile.objects.first().pk}/").text


def test_a_curve_is_stale_when_production_runs_another_release(tested, api):
    assert stale_benchmarks() == []
    source, chat = Source.objects.create(name="prod", url="http://127.0.0.1:9090"), Workload.objects.get()
    for start_s, release in ((0, "vllm 0.11.0"), (300, "vllm 0.12.0")):
        Reading.objects.create(
            workload=chat, source=source, start_s=start_s, length_s=300, values={}, labels={"release": release}
        )
    assert [(stale.profile, stale.running) for stale in stale_benchmarks()] == [("gpu", ["vllm 0.12.0"])]
    assert api().get("/api/v1/profiles/gpu/curves/").json()["curves"][0]["flags"][0]["kind"] == "stale"


def test_every_real_file_of_one_model_can_be_imported_and_shown(signed_in):
    apply()
    viewer = signed_in("viewer")
    for tool in ("aiperf", "guidellm", "inferencex", "llama-batched-bench", "llm-d", "mlperf", "sglang", "vllm"):
        loadline("import", shared(f"benchmarks/{tool}"), "--profile", "cpu")
    assert "Other runs" in viewer.get(f"/curves/{Profile.objects.get(name='cpu').pk}/").text


def test_a_real_sweep_saturates_where_its_authors_saw_it(db, api):
    apply()
    loadline("import", shared("benchmarks/inference-perf/h100-llama-8b"), "--profile", "gpu")
    (curve,) = api().get("/api/v1/profiles/gpu/curves/").json()["curves"]
    assert curve["last_stable"]["point"]["offered_rate"] == pytest.approx(92, abs=1)
    assert [flag["kind"] for flag in curve["flags"]] == ["client-limited"]
