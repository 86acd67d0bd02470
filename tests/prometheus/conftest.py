from types import SimpleNamespace

import pytest
from django.db import transaction

from tests.prometheus import awkward_histories, runtime_histories
from tests.prometheus.front import in_front_of
from tests.prometheus.history import T0, History, scrapes
from tests.support import servers


@pytest.fixture(scope="package")
def prometheus():
    """One real Prometheus with every history. `completed` holds the requests that each awkward one should give."""
    history = History()
    runtime_histories.add_all(history)
    awkward_histories.add_others(history)
    completed = {case.__name__: case(history) for case in awkward_histories.CASES}
    with servers.prometheus(history.text()) as url:
        yield SimpleNamespace(url=url, completed=completed)


@pytest.fixture(scope="package")
def small():
    """The address of a Prometheus with one steady pod and its GPU, from an hour before T0 until twelve after."""
    history, times = History(), scrapes(-60, 12 * 60)
    labels = {"pod": "chat-0", "namespace": "llm", "version": "0.12.0"}
    history.pod("vllm", times=times, started=T0 - 90_000, **labels).vllm(model_name="meta-llama/Llama-3.1-8B-Instruct")
    for number, pod in enumerate(["chat-0", "chat-0", "", ""]):
        gpu = {"gpu": str(number), "UUID": f"GPU-{number}", "modelName": "NVIDIA H100 80GB HBM3", "exported_pod": pod}
        exporter = history.pod("dcgm", times=times[-40:], Hostname="node-1", **gpu)
        exporter.gauge("DCGM_FI_DEV_FB_USED", 61_920).gauge("DCGM_FI_DEV_FB_FREE", 20_000)
    history.pod("tgi", times=times[-40:]).counter("tgi_request_success", 5)
    with servers.prometheus(history.text()) as url:
        yield url


@pytest.fixture
def front(small):
    with in_front_of(small) as server:
        yield server


@pytest.fixture(scope="module")
def module_database(django_db_setup, django_db_blocker):
    """A database that a module's tests share, so that they can share one sync."""
    with django_db_blocker.unblock(), transaction.atomic():
        yield
        transaction.set_rollback(True)
