"""Desired against running."""

from dataclasses import replace
from pathlib import Path

import pytest
from django.utils import timezone

from planning.demo import fleet
from telemetry.prometheus.calc.drift import Planned, Sighting, checks
from telemetry.prometheus.drift import fleet_state
from tests.prometheus.history import at, set_up, sync
from tests.support.product import apply

PLANNED = Planned(16, 16, 8, "llama-8b", ["chat"], "vLLM 0.11", "h100x8", {"prefix-caching": "on", "kv_tokens": "9000"})
AS_PLANNED = {
    "replicas": ["16"],
    "model": ["meta-llama/Llama-3.1-8B-Instruct"],
    "runtime": ["vllm"],
    "release": ["vllm 0.11.2"],
    "node": ["a", "b"],
    "device": ["NVIDIA H100 80GB HBM3"],
    "setting": ["enable_prefix_caching = True", "kv_tokens = 9200", "block_size = 16"],
}


def drifted(planned=PLANNED, more=(), **changes):
    seen = [Sighting(kind, text, 0, 7200) for kind, texts in (AS_PLANNED | changes).items() for text in texts]
    return [check.aspect for check in checks(planned, [*seen, *more]) if check.drifted]


@pytest.mark.parametrize(
    ("changes", "aspects"),
    [
        ({}, []),
        ({"replicas": ["14"]}, ["Replicas"]),
        ({"model": ["meta-llama/Llama-3.1-70B-Instruct"]}, ["Model"]),
        ({"model": ["chat"]}, []),
        ({"release": ["vllm 0.11.2", "vllm 0.110.0"]}, ["Runtime"]),
        ({"release": []}, []),
        ({"runtime": ["sglang"], "release": []}, ["Runtime"]),
        ({"node": ["a"]}, ["Nodes"]),
        ({"device": ["NVIDIA A100-SXM4-80GB"]}, ["Device"]),
        ({"setting": ["enable_prefix_caching = False"]}, ["Setting enable_prefix_caching"]),
        ({"setting": ["block_size = 16", "block_size = 32"]}, ["Setting block_size"]),
    ],
)
def test_what_counts_as_drift(changes, aspects):
    assert drifted(**changes) == aspects


def test_a_rollouts_last_minutes_and_autoscaling_are_not_drift():
    rollout = [Sighting("replicas", "16", 0, 6900), Sighting("replicas", "17", 6900, 7200)]
    assert drifted(more=rollout, replicas=[]) == []
    assert drifted(replace(PLANNED, fewest_replicas=4), replicas=["6"], node=["a"]) == []


@pytest.mark.django_db
def test_drift_and_unhealthy_devices_reach_the_page_and_the_api(prometheus, api, signed_in):
    set_up(prometheus.url, {"chat": {"job": "vllm"}}, model="llama-8b", runtime="vllm 0.11.0", kv_tokens=16_000)
    sync(110, 130)
    pool = api().get("/api/v1/running/", {"from": at(110), "to": at(130)}).json()["pools"][0]
    assert pool["drift"] == ["Runtime: vllm 0.12.0 where vllm 0.11.0 was planned."]
    assert pool["unhealthy"] == ["GPU 0 on node-1.example.com: XID error 79."]
    assert api().get("/api/v1/running/", {"from": at(110), "to": at(120)}).json()["pools"][0]["unhealthy"] == []
    assert "chat does not run as planned, and chat had unhealthy" in signed_in("viewer").get("/sources/running/").text


@pytest.mark.django_db
def test_the_demo_shows_one_drift_and_one_fault():
    apply(Path(fleet.__file__).with_name("setup.yaml").read_text())
    fleet.add(timezone.now().date())
    now_s = int(timezone.now().timestamp())
    pools = fleet_state(now_s - 7 * 86400, now_s).pools
    assert ([p.name for p in pools if p.drift], [p.name for p in pools if p.unhealthy]) == (["rag"], ["chat"])
