"""Each runtime's metrics, through a real Prometheus, to known totals."""

import pytest
from django.apps import apps

from telemetry.fleet.models import Pool, Source, Workload
from telemetry.prometheus.calc.outcome import Fleet
from telemetry.prometheus.calc.proposals import propose
from telemetry.prometheus.calc.samples import Chunk
from telemetry.prometheus.client import Client
from telemetry.prometheus.facts import warnings_of
from telemetry.prometheus.pull import pull
from telemetry.traffic import read
from tests.prometheus.history import SCRAPES, T0, set_up, summaries, sync

pytestmark = pytest.mark.django_db
# In each minute: arrived, rejected, failed, completed, tokens in and tokens out.
COUNTS = {
    "vllm": (22, 2, 2, 18, 10_000, 2000),
    "old_vllm": (10, None, 1, 9, 5000, 1000),
    "sglang": (13, 2, 1, 10, 5000, 1000),
    "sglang_underscore": (13, 2, 1, 10, 5000, 1000),
    "tgi": (13, 2, 1, 10, 5000, 1000),
    "llama_cpp": (None, None, None, None, 5000, 1000),
    "old_sglang": (10, None, 0, 10, 5000, 1000),
    "triton": (13, 2, 1, 10, 5000, 1000),
    "triton_vllm": (10, None, None, 10, 5000, 1000),
    "new_dynamo": (13, 2, 1, 10, 5000, 1000),
    "llm_d": (16, 2, 4, 10, 5000, 1000),
    "tensorrt_llm": (11, None, 1, 10, 5000, 1000),
    "nim": (11, None, 1, 10, 5000, 1000),
    "dynamo": (13, 2, 1, 10, 5000, 1000),
    "picker": (13, 2, 1, 10, 5000, 1000),
    "picker_as_documented": (13, 2, 1, 10, 5000, 1000),
    "litellm": (13, 2, 1, 10, 5000, 1000),
    **dict.fromkeys(["otel", "otel_without_units", "envoy"], (11, None, 1, 10, 5000, 1000)),
    "images": (11, None, 1, 10, None, None),
}
OWN = {"completed": 'images_total{status="ok"}', "failed": 'images_total{status!="ok"}', "e2e": "render_ms * 0.001"}


@pytest.fixture(scope="module")
def synced(prometheus, module_database):
    classes = {name: {"job": name} for name in [*COUNTS, "early", "late", "dynamo_workers"]} | {
        "vllm": {"match": {"model_name": "meta-llama/Llama-3.1-8B-Instruct"}, "targets": ["ttft p95 <= 500ms"]},
        "sglang": {"job": "sglang", "model_name": "qwen"},
        "litellm": {"requested_model": "gpt", "team": "search"},
        "legal": {"team": "legal"},
        "by_served_model": {"served_model": "dynamo"},
        "ensemble": {"model": "ensemble"},
    }
    sources = [{"name": "prod", "url": prometheus.url, "metrics": OWN}]
    set_up(prometheus.url, classes, pools={"amd": {"match": {"rack": "r7"}}}, sources=sources)
    sync()
    return summaries()


@pytest.mark.parametrize("name", COUNTS)
def test_totals(synced, name):
    keys = ("arrived", "rejected", "failed", "completed", "input_tokens", "output_tokens")
    assert [synced[0][name][key] for key in keys] == [each and each * SCRAPES for each in COUNTS[name]]
    assert synced[0][name]["coverage"] == 1


@pytest.mark.parametrize(
    "name",
    ["vllm", "sglang", "triton", "tensorrt_llm", "nim", "dynamo", "picker", "litellm", "otel", "otel_without_units"],
)
def test_time_to_first_token_is_in_seconds(synced, name):
    ttft = synced[0][name]["latency"]["ttft"]
    assert ttft["mean"] == pytest.approx(0.3)
    assert ttft["bounds"]["p95"][0] < ttft["p95"] <= ttft["bounds"]["p95"][1] <= 0.75


@pytest.mark.parametrize(
    ("name", "running", "kv_use"),
    [
        ("vllm", 6, 0.4),
        ("old_vllm", 3, 0.4),
        ("sglang", 10, 0.4),
        ("tgi", 3, None),
        ("triton", 3, 0.4),
        ("triton_vllm", 3, 0.4),
        ("tensorrt_llm", 3, 0.4),
        ("nim", 3, 0.4),
    ],
)
def test_engines_add_up_and_ranks_do_not(synced, name, running, kv_use):
    pool = synced[1][name]
    assert (pool["replicas_mean"], pool["running_mean"]) == (1, running)
    assert pool["kv_use_mean"] == (kv_use and pytest.approx(kv_use))


@pytest.mark.parametrize("name", ["dynamo", "new_dynamo", "llm_d"])
def test_a_request_at_a_gateway_runs_or_waits(synced, name):
    assert (synced[1][name]["running_mean"], synced[1][name]["waiting_mean"]) == (3, 7)


def test_an_ensemble_counts_when_it_is_named_and_its_shared_replica_is_pointed_out(synced):
    assert synced[0]["ensemble"]["completed"] == 10 * SCRAPES
    assert "also in the pool triton," in warnings_of([pool := Pool.named("ensemble")], T0, T0 + 300)[pool][0]


def test_a_triton_models_version_is_no_release(synced):
    assert "release" not in read.states(Pool.named("triton_vllm"), T0, T0 + 300)[0].labels


def test_discovery_proposes_one_class_for_each_triton_server(synced):
    source = Source.named("prod")
    pulled = pull([Client(source)], chunk := Chunk(T0, T0 + 300), {source.pk: T0}, T0 + 3600)
    tritons = [process for process in pulled.processes if process.labels["job"].startswith("triton")]
    proposed = propose(Fleet(chunk, tritons, []), source.pk, []).classes
    assert [each.match for each in proposed] == [{"model": "tensorrt_llm"}, {"model": "vllm_model"}]


def test_a_histogram_that_each_rank_repeats_counts_once(synced):
    assert synced[0]["sglang"]["latency"]["queue"]["count"] == 10 * SCRAPES


@pytest.mark.parametrize(
    ("name", "tpot", "itl"),
    [("old_vllm", None, 990), ("old_sglang", None, 990), ("nim", None, 990), ("tensorrt_llm", 10, None)],
)
def test_time_per_output_token_is_not_taken_for_the_gap_between_tokens(synced, name, tpot, itl):
    latency = synced[0][name]["latency"]
    assert (latency["tpot"]["count"], latency["itl"]["count"]) == (tpot and tpot * SCRAPES, itl and itl * SCRAPES)


def test_percentiles_in_the_first_and_last_buckets_are_only_ranges(synced):
    latency = synced[0]["vllm"]["latency"]
    assert (latency["e2e"]["p99"], latency["e2e"]["bounds"]["p99"]) == (None, [60, None])
    assert (latency["queue"]["p50"], latency["queue"]["bounds"]["p50"]) == (None, [0, 0.3])
    assert latency["queue"]["mean"] == pytest.approx(0.002)


def test_a_mean_alone_gives_no_percentile(synced):
    e2e = synced[0]["triton"]["latency"]["e2e"]
    assert (e2e["mean"], e2e["p50"]) == (pytest.approx(1.8), None)


def test_own_metrics_are_scaled(synced):
    assert synced[0]["images"]["latency"]["e2e"]["bounds"]["p50"] == [1, 2]


@pytest.mark.parametrize(("name", "said"), [("llama_cpp", "but no requests"), ("ensemble", "tokens only from")])
def test_what_a_runtime_cannot_report_is_said(synced, name, said):
    assert said in " ".join(synced[0][name]["warnings"])


def test_served_model_stands_for_each_runtimes_own_label(synced):
    assert synced[0]["by_served_model"]["completed"] == 10 * SCRAPES


def test_a_gateways_labels_split_a_model_and_no_personal_one_is_stored(synced):
    assert synced[0]["legal"]["arrived"] == 7
    rows = [row for model in apps.get_models() for row in model.objects.values_list()]
    assert not [row for row in rows if "@example.com" in str(row) or "9f2c'" in str(row)]


@pytest.mark.parametrize("model", [Pool, Workload])
def test_hardware_is_found_by_pod_and_machine(synced, model):
    state = read.states(model.named("vllm"), T0 + 600, T0 + 900)[0]
    assert state.values == pytest.approx(
        {
            **{"replicas": 1, "running": 6, "waiting": 2, "running_busiest": 6, "waiting_max": 2, "kv_use": 0.4},
            **{"starts": 0, "cache_hit": 0.2, "preemptions": 0.1},
            **{"gpus": 1, "gpu_watts": 70, "gpu_use": 0.8, "gpu_memory_use": 0.75, "gpu_temperature_c": 61},
            **{"gpu_errors": 0, "cpu_cores": 1.5, "cpu_throttled": 0.25, "cpu_use": 0.25, "memory_use": 0.75},
            **{"disk_busy": 0.1, "network_bytes_per_s": 100, "interconnect_bytes_per_s": 1000},
        }
    )
    assert state.labels["release"] == "vllm 0.12.0"


def test_dcgms_newer_names_are_in_base_units(synced):
    values = read.states(Pool.named("early"), T0, T0 + 300)[0].values
    expected = {"gpu_watts": 300, "gpu_use": 0.8, "gpu_memory_use": 0.75, "gpu_temperature_c": 61}
    expected |= {"gpu_clock_mhz": 1980, "gpu_errors": 1, "gpu_throttled": 0.1}
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_a_gpus_power_is_split_while_two_pools_share_it(synced):
    early, late = Pool.named("early"), Pool.named("late")
    for subject in (early, late, Workload.named("late")):
        values = read.states(subject, T0 + 7200, T0 + 7500)[0].values
        assert (values["gpus"], values["gpu_watts"], values["gpu_use"]) == (0.5, 150, 0.8)
    assert not warnings_of([early], T0, T0 + 3600)
    assert "shares GPUs with the pool late" in warnings_of([early], T0 + 7200, T0 + 7500)[early][0]


def test_amd_partitions_share_their_power_and_energy_stands_in_for_it(synced):
    values = read.states(Pool.named("amd"), T0, T0 + 300)[0].values
    assert (values["gpus"], values["gpu_watts"], values["gpu_memory_use"], values["gpu_errors"]) == (2, 500, 0.25, 1)


def test_cached_tokens_and_prefill_times_are_kept(synced):
    tally = read.windows(Workload.named("vllm"), T0, T0 + 300)[0].tally
    assert (tally.cached_tokens, tally.histograms["prefill"].count) == (10_000, 100)


@pytest.mark.parametrize("name", ["sglang", "llama_cpp", "llm_d", "dynamo_workers"])
def test_cached_tokens_are_part_of_the_input(synced, name):
    tally = read.windows(Workload.named(name), T0, T0 + 300)[0].tally
    assert (tally.cached_tokens, tally.input_tokens) == (5000, 25_000)


def test_a_sync_shows_on_the_class_page(synced, signed_in):
    assert "vllm missed ttft p95" in signed_in("viewer").get(Workload.named("vllm").get_absolute_url()).text
