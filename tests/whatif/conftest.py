import numpy as np
import pandas as pd
import pytest

from tests.support.product import apply, loadline

SETUP = """
hardware:
  - {name: box, devices: 2, memory_gb: 80}
offers:
  - {name: rented, hardware: box, per_hour: 10, lead_days: 14}
  - {name: hosted, model: llama, per_million_input: 1, per_million_output: 2}
profiles:
  - {name: full, model: llama, hardware: box, precision: bf16, max_batch: 1}
  - {name: fp8, model: llama, hardware: box, precision: fp8, max_batch: 1}
pools:
  - {name: main, profile: full, offer: rented, replicas: 6}
  - {name: spare, profile: full, replicas: 2}
classes:
  - {name: chat, pool: main, priority: 2, targets: [ttft p95 <= 2s], quality_floor: gsm8k >= 0.7}
  - {name: bulk, pool: main, priority: 1, targets: [e2e p95 <= 60s], quality_floor: gsm8k >= 0.7}
  - {name: search, pool: spare, targets: [ttft p95 <= 5s]}
"""
DAY = "2026-03-02"
HOUR = ["--from", f"{DAY}T10:00", "--to", f"{DAY}T11:00"]


def load_test(step_s):
    """One request at a time, with next to no cost for the prompt: 100 tokens take 100 steps."""
    lines = [f"{tokens},100,1,{step_s * 1.02},{step_s}" for tokens in (50, 100, 200)]
    return "\n".join(["input_tokens,output_tokens,concurrency,ttft_mean_s,tpot_mean_s", *lines])


def request_log(seconds, **columns):
    times = pd.Timestamp(f"{DAY}T10:00Z") + pd.to_timedelta(np.asarray(seconds, float), unit="s")
    return pd.DataFrame(
        {"timestamp": times.map(pd.Timestamp.isoformat), "input_tokens": 100, "output_tokens": 100} | columns
    ).to_csv(index=False)


@pytest.fixture
def fleet(db, write):
    """A replica takes a second for each request."""
    apply(SETUP)
    loadline("import", write(load_test(0.01), "full.csv"), "--profile", "full")


@pytest.fixture
def rush(fleet, write):
    """Chat sends two a second for ten minutes. Bulk sends 120 at once, a minute in."""
    loadline("import", write(request_log(np.arange(0, 600, 0.5)), "chat.csv"), "--class", "chat")
    loadline("import", write(request_log([60.1] * 120), "bulk.csv"), "--class", "bulk")
