"""From a real Prometheus to the class page."""

import pytest

from telemetry.fleet.models import Workload
from tests.support import servers
from tests.support.product import apply, loadline, summary

START_S = 1772323200  # 1 March 2026


def history():
    """One pod finishes 10 requests a minute: 8 with a first token within 0.5 s, and 2 within 1 s."""
    per_minute = {
        'vllm:generation_tokens_total{model_name="m"}': 2000,
        'vllm:prompt_tokens_total{model_name="m"}': 10000,
        'vllm:request_success_total{model_name="m",finished_reason="stop"}': 10,
        'vllm:time_to_first_token_seconds_bucket{model_name="m",le="0.1"}': 0,
        'vllm:time_to_first_token_seconds_bucket{model_name="m",le="0.5"}': 8,
        'vllm:time_to_first_token_seconds_bucket{model_name="m",le="1.0"}': 10,
        'vllm:time_to_first_token_seconds_bucket{model_name="m",le="+Inf"}': 10,
        'vllm:time_to_first_token_seconds_count{model_name="m"}': 10,
        'vllm:time_to_first_token_seconds_sum{model_name="m"}': 4,
    }
    lines = [
        f"{name} {rate * (100 + m)} {START_S + 60 * m}" for name, rate in per_minute.items() for m in range(-70, 130)
    ]
    return "\n".join([*lines, "# EOF\n"])


@pytest.mark.django_db
def test_a_sync_shows_on_the_class_page(signed_in):
    with servers.prometheus(history()) as url:
        apply(f"""
            sources: [{{name: prod, url: "{url}"}}]
            classes: [{{name: chat, source: prod, match: {{model_name: m}}, targets: [ttft p95 <= 500ms]}}]
        """)
        for _ in range(2):
            loadline("sync", "--from", "2026-03-01T00:00", "--to", "2026-03-01T02:00")
    chat = summary("2026-03-01T00:00", "2026-03-01T02:00")
    assert (chat["completed"], chat["in_target"]["estimate"], chat["coverage"]) == (1200, 960, 1)
    assert chat["latency"]["ttft"]["bounds"]["p95"] == [0.5, 1]
    viewer = signed_in("viewer")
    assert "chat missed its targets" in viewer.get("/classes/").text
    assert "80% of its work was in target" in viewer.get(Workload.named("chat").get_absolute_url()).text
