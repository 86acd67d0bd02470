"""From an empty installation to a dated, priced decision in three submitted forms, in a real browser."""

import re
import time
from datetime import UTC, datetime

import numpy as np
import pytest

from tests.prometheus.history import History
from tests.start.walking import daily
from tests.support import servers
from tests.support.installation import SETTLED
from tests.support.product import GPU_POINTS

pytestmark = [pytest.mark.browser, pytest.mark.slow]


@pytest.fixture
def sent(installation, page):
    """The addresses to which the signed-in browser has sent a form."""
    found = []
    with installation.serving() as site:
        page.goto(site.link)
        page.get_by_role("link", name="Continue").click()
        page.on("request", lambda request: request.method == "POST" and found.append(request.url))
        yield found


def first_decision(page):
    page.get_by_role("button", name="See the plan").click()
    page.wait_for_url(re.compile(r":\d+/plan/"))
    page.wait_for_function(SETTLED)
    row = page.get_by_role("group", name="What to sign before the next review").locator("tbody tr").first
    assert row.count(), page.inner_text("main")
    return [cell.partition("\n")[0] for cell in row.locator("td").all_inner_texts()]


def test_from_files(sent, page, write):
    demand = write(daily(3_456_000, today=datetime.now(UTC).date()), "chat.csv")  # 40 a second, and 100 at the peak
    prices = write("provider,name,hardware,gpus,per_hour,currency\nacme,one,H100,1,4.00,USD\n", "prices.csv")
    page.get_by_label("Files").set_input_files([demand, write(GPU_POINTS, "h100.csv"), prices])
    page.get_by_role("button", name="Read the files").click()

    card = page.get_by_role("group", name="chat", exact=True)
    assert card.get_by_label("GPU or CPU").input_value() == "H100"
    typed = {"Model": "Llama-3.1-8B", "GPUs in a replica": "1", "GPUs in a machine": "1", "Replicas today": "2"}
    for label, text in typed.items():
        card.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Confirm").click()

    page.get_by_label("$4.00 an hour: acme one").check()
    page.get_by_label("Tokens in a typical prompt").fill("1000")
    page.get_by_label("Tokens in a typical answer").fill("200")
    title, _, by, cost = first_decision(page)

    machines = int(title.split()[1])
    assert title == f"Rent {machines} machines of h100x1-rented for chat"
    assert 4 <= machines <= 7  # five at 20 a second and a spare, less the two that it has, and some for growth
    assert (by, cost, len(sent)) == ("14 days late", f"${machines * 4 * 730:,}", 3)


def test_from_prometheus(sent, page):
    """Three machines of one GPU serve 10 requests a minute each, for 16 days. One and a spare would do."""
    history, times = History(), time.time() - np.arange(16 * 86400, 0, -240)
    for name in "abc":
        labels = {"pod": f"chat-{name}", "namespace": "llm"}
        history.pod("vllm", name, times, **labels).vllm(model_name="meta-llama/Llama-3.1-8B-Instruct")
        gpu = {"gpu": "0", "UUID": f"GPU-{name}", "modelName": "NVIDIA H100 80GB HBM3", "exported_pod": labels["pod"]}
        history.pod("dcgm", name, times[-20:], Hostname=f"node-{name}", **gpu).gauge("DCGM_FI_DEV_GPU_UTIL", 30)
    with servers.prometheus(history.text()) as url:
        page.get_by_label("Address").fill(url)
        page.get_by_role("button", name="Connect").click()

        assert page.get_by_label("Replicas today").input_value() == "3"
        page.get_by_label("Class", exact=True).fill("chat")
        page.get_by_role("button", name="Confirm").click()

        page.get_by_label("I rent it").check()
        page.get_by_label("Rent for an hour").fill("4")
        title, saving, by, _ = first_decision(page)

    assert (title, by, len(sent)) == ("Release 1 machine of h100x1-rented from chat", "now", 3)
    assert saving == "$2,920"  # 730 hours at 4
