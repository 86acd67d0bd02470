"""`inspect` of a /metrics page."""

import gzip

import pytest

from capacity.errors import InputError
from tests.support.product import loadline, shared

TGI = """# TYPE tgi_request_success counter
tgi_request_success 40
tgi_request_failure{err="overloaded"} 2
tgi_request_duration_bucket{le="1"} 0
tgi_request_duration_bucket{le="2"} 40
tgi_request_duration_bucket{le="+Inf"} 40
tgi_request_duration_sum 60
tgi_queue_size NaN
"""


@pytest.mark.parametrize(
    "content",
    [
        TGI,
        TGI.partition("\n")[2],
        "\ufeff" + TGI.replace("\n", "\r\n"),
        TGI.encode("utf-16"),
        gzip.compress(TGI.encode()),
    ],
    ids=["plain", "no comments", "windows", "powershell", "gzip"],
)
def test_a_scrape_is_read_however_it_was_saved(write, content):
    found = loadline("inspect", write(content, "metrics.txt"))
    tgi = found["runtimes"][0]
    assert (found["kind"], tgi["completed"], tgi["rejected"], tgi["input_tokens"]) == ("metrics", 40, 2, None)
    assert (tgi["latency"]["e2e"]["mean"], tgi["latency"]["e2e"]["bounds"]["p50"]) == (1.5, [1, 2])


def test_a_line_that_is_cut_short_is_named(write):
    with pytest.raises(InputError, match=r"metrics\.txt, line 9: this is not a sample"):
        loadline("inspect", write(TGI + 'tgi_request_failure{err="val', "metrics.txt"))


def test_unknown_metrics_are_said_to_be(write):
    assert "No metric is of a runtime" in loadline("inspect", write("# TYPE up gauge\nup 1\n"))["warnings"][0]


def test_a_loaded_vllm():
    (vllm,) = loadline("inspect", shared("exposition/vllm-0.25.1-loaded.txt"))["runtimes"]
    assert (vllm["completed"], vllm["input_tokens"], vllm["running"], vllm["waiting"]) == (600, 339_968, 64, 64)
    assert (vllm["latency"]["ttft"]["count"], vllm["latency"]["tpot"]["p50"]) == (664, None)


@pytest.mark.parametrize("name", ["vllm-0.25.1-idle.txt", "vllm-2025-11-idle.txt"])
def test_an_idle_vllm_has_no_percentiles(name):
    (vllm,) = loadline("inspect", shared(f"exposition/{name}"))["runtimes"]
    assert (vllm["completed"], vllm["latency"]["ttft"]["count"], vllm["latency"]["ttft"]["mean"]) == (0, 0, None)


@pytest.mark.parametrize(("name", "exporter", "devices"), [("dcgm", "dcgm", 4), ("node-exporter", "node", 1)])
def test_exporters(name, exporter, devices):
    (found,) = loadline("inspect", shared(f"exposition/{name}-gb200.txt"))["hardware"]
    assert (found["exporter"], found["devices"], found["unhealthy"]) == (exporter, devices, [])
