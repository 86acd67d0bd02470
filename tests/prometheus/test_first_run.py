"""From an address to classes with data."""

import pytest
import time_machine

from capacity.jobs.models import Job
from capacity.jobs.running import run_queued
from telemetry.fleet.models import Pool, Source, Workload
from telemetry.prometheus.discovery import discover
from tests.prometheus.history import T0, summaries

pytestmark = pytest.mark.django_db
NAME = "llama-3.1-8b-instruct"


@pytest.fixture(autouse=True)
def soon_after():
    with time_machine.travel(T0 + 3 * 86400):
        yield


def after_its_job(client, response):
    run_queued(Job.objects.latest("pk").pk)
    return client.get(response.url, follow=True)


def as_shown(page):
    fields = [field for form in page.context["forms"] for field in form]
    return {field.html_name: value for field in fields if (value := field.value()) not in (None, False)}


def test_an_address_leads_to_classes_pools_and_data(signed_in, api, small):
    admin = signed_in("admin")
    page = after_its_job(admin, admin.post("/sources/connect/", {"name": "prod", "url": small}))
    assert "prod shows 2 workloads on vLLM and Text Generation Inference" in page.text
    assert "cannot tell two classes on one model apart" in page.text

    fields, path = as_shown(page), page.request["PATH_INFO"]
    assert "Another class has this name" in admin.post(path, fields | {"1-name": NAME}).text
    del fields["1-include"]
    page = after_its_job(admin, admin.post(path, fields | {"0-name": "chat", "0-targets": "ttft p95 <= 1s"}))
    assert page.request["PATH_INFO"] == "/classes/"
    assert Workload.objects.get().match == {"model_name": "meta-llama/Llama-3.1-8B-Instruct"}
    pool = Pool.named(NAME)
    machine = pool.profile.hardware
    assert (pool.replicas, pool.profile.runtime, pool.profile.devices) == (1, "vllm 0.12.0", 2)
    assert (machine.name, machine.devices, machine.memory_gb) == ("h100x4", 4, 80)
    assert summaries(0, 60)[0]["chat"]["completed"] == 600

    assert "The class chat already reads it" in admin.get(path).text
    assert "What was seen runs as planned" in admin.get("/sources/running/").text
    assert "There is no recent data from prod" in admin.get("/sources/").text
    assert "days old" in admin.get(f"/sources/classes/{Workload.objects.get().pk}/").text
    assert api().get("/api/v1/sources/").json()["sources"][0]["is_stale"] is True
    assert len(api().get("/api/v1/sources/prod/discovery/").json()["found"]["classes"]) == 2


def test_an_address_that_fails_its_test_is_not_saved(signed_in, front):
    front.behave = lambda call: (200, "<html>Sign in</html>")
    assert "login page" in signed_in("admin").post("/sources/connect/", {"name": "prod", "url": front.url}).text
    assert not Source.objects.exists()


def test_only_an_admin_connects_and_only_an_editor_syncs(signed_in, api, front):
    assert signed_in("editor").post("/sources/connect/", {"name": "prod", "url": front.url}).status_code == 403
    assert front.calls == []
    assert signed_in("viewer").post("/sources/").status_code == api().post("/api/v1/sync/").status_code == 403
    assert signed_in("editor").post("/api/v1/sync/").status_code == 202


def test_every_runtime_is_found_and_no_personal_label(prometheus):
    found = discover(Source.objects.create(name="prod", url=prometheus.url)).found
    assert len(found.runtimes) == 11
    assert found.exporters == ["AMD device metrics", "NVIDIA DCGM", "cAdvisor", "node_exporter"]
    matches = [proposal.match for proposal in found.classes]
    assert {"job": "llama_cpp"} in matches
    assert {"requested_model": "gpt"} in matches
    assert found.labels["team"] == ["legal", "search"]
    assert "example.com" not in str(found)
