"""The CPU and memory of syncing a fleet of vLLM pods: `python -m benchmarks.sync_speed [--pods N] [--hours H]`.

Each pod has every series that Loadline reads, scraped every 15 s, and one pod in ten restarts. The baseline is
PromQL's increase() over each five minutes, which is quicker and not exact.

A full day takes about 12 CPU minutes to load. With --sparse, the series that a sync reads only at the window edges
are stored only there. Loadline's work stays the same, and Prometheus has less to do.
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import requests

from benchmarks import prometheus_server as prometheus
from benchmarks.prometheus_server import LENGTH_BOUNDS, REQUEST_BOUNDS, TOKEN_BOUNDS, TTFT_BOUNDS
from capacity.times import moment_at
from tests.support.installation import Installation

START_S, STEP_S, BLOCK_S = 1772323200, 15, 7200
KINDS = 10  # of traffic, which the pods share so that the history is quick to write
FINISHES = 'vllm:request_success_total{finished_reason="stop",'
SCRAPES_A_WINDOW, DENSE = 20, (FINISHES, "vllm:generation_tokens_total", "process")
HISTOGRAMS: dict[str, tuple[Sequence[float], float]] = {  # bounds and median
    "time_to_first_token_seconds": (TTFT_BOUNDS, 0.2),
    "inter_token_latency_seconds": (TOKEN_BOUNDS, 0.03),
    "request_time_per_output_token_seconds": (TOKEN_BOUNDS, 0.03),
    "e2e_request_latency_seconds": (REQUEST_BOUNDS, 6),
    **{f"request_{stage}_time_seconds": (REQUEST_BOUNDS, 1) for stage in ("queue", "prefill", "decode")},
    "request_prompt_tokens": (LENGTH_BOUNDS, 900),
    "request_generation_tokens": (LENGTH_BOUNDS, 200),
}


def traffic(kind: int, scrapes: int) -> tuple[dict[str, np.ndarray], int]:
    """Each series' values, by the start of its line, and the requests that finish after the first scrape."""
    rng = np.random.default_rng(kind)
    finished = rng.poisson(60, scrapes)
    rises: dict[str, np.ndarray] = {FINISHES: finished, "vllm:num_preemptions_total{": finished // 70}
    rises |= {f'vllm:request_success_total{{finished_reason="{r}",': finished * 0 for r in ("length", "abort", "error")}
    per_request = {"prompt_tokens": 900, "generation_tokens": 200, "prefix_cache_queries": 900, "prefix_cache_hits": 90}
    rises |= {f"vllm:{name}_total{{": finished * each for name, each in per_request.items()}
    for name, (bounds, median) in HISTOGRAMS.items():
        shares = np.histogram(rng.lognormal(np.log(median), 0.7, 10_000), [0, *bounds, np.inf])[0] / 10_000
        counts = rng.multinomial(finished, shares).cumsum(axis=1)
        rises |= {f'vllm:{name}_bucket{{le="{le}",': counts[:, at] for at, le in enumerate([*bounds, "+Inf"])}
        rises[f"vllm:{name}_sum{{"] = finished * median
    restart = scrapes if kind else scrapes // 2 + 3
    series = {head: np.concatenate([each[:restart].cumsum(), each[restart:].cumsum()]) for head, each in rises.items()}
    series["process_start_time_seconds{"] = np.where(np.arange(scrapes) < restart, 1e9, START_S + restart * STEP_S)
    series |= {"vllm:num_requests_running{": finished * 0 + 24, "vllm:num_requests_waiting{": finished * 0}
    series["vllm:kv_cache_usage_perc{"] = rng.uniform(0.2, 0.6, scrapes).round(3)
    return series, int(finished[1:].sum())


def lines(kinds: list[dict[str, np.ndarray]], pods: int, scrapes: range, is_sparse: bool) -> Iterator[str]:
    for kind, series in enumerate(kinds):
        for head, values in series.items():
            every = SCRAPES_A_WINDOW if is_sparse and not head.startswith(DENSE) else 1
            ends = ["", *(f" {values[n]:.12g} {START_S + 7 + n * STEP_S}\n" for n in scrapes[every - 1 :: every])]
            own = "" if head.startswith("process") else f',model_name="m{kind % 5}",engine="0"'
            for pod in range(kind, pods, KINDS):
                yield f'{head}job="vllm",instance="p{pod}"{own}}}'.join(ends)


def sync(url: str, home: Path, end_s: int) -> tuple[float, float, float]:
    """CPU seconds, peak megabytes, and the requests that were counted."""
    installation, span = (
        Installation(home),
        ["--from", moment_at(START_S).isoformat(), "--to", moment_at(end_s).isoformat()],
    )
    setup = [
        f"sources: [{{name: p, url: '{url}'}}]",
        "hardware: [{name: h}]",
        "profiles: [{name: r, model: m, hardware: h}]",
    ]
    setup += ["pools:", *(f"- {{name: m{n}, profile: r, replicas: 40}}" for n in range(5)), "classes:"]
    setup += [f"- {{name: m{n}, pool: m{n}, source: p, match: {{model_name: m{n}}}}}" for n in range(5)]
    (home / "setup.yaml").write_text("\n".join(setup))
    installation.json("apply", home / "setup.yaml")
    _, status, usage = os.wait4(installation.start("sync", *span, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    counted = sum(each["completed"] or 0 for each in installation.json("summary", *span)["classes"])
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, counted


def increase(url: str, end_s: int, names: set[str]) -> float:
    """Asks for every counter, summed on the server, and returns the requests."""
    counted = 0.0
    for name in names:
        query = f"sum by (model_name, le) (increase({name}[5m]))"
        asked = {"query": query, "start": str(START_S + 300), "end": str(end_s), "step": "300"}
        result = requests.get(f"{url}/api/v1/query_range", asked, timeout=600).json()["data"]["result"]
        if FINISHES.startswith(name):
            counted = sum(float(value) for series in result for _, value in series["values"])
    return counted


def main(pods: int, hours: int, is_sparse: bool, folder: Path) -> None:
    scrapes, end_s = hours * 3600 // STEP_S, START_S + hours * 3600
    kinds, totals = zip(*(traffic(kind, scrapes) for kind in range(KINDS)), strict=True)
    true = sum(totals[pod % KINDS] for pod in range(pods))
    if not (folder / "data").exists():
        for first in range(0, scrapes, BLOCK_S // STEP_S):
            prometheus.load(
                folder, lines(list(kinds), pods, range(scrapes)[first : first + BLOCK_S // STEP_S], is_sparse)
            )
    print(f"{pods} pods, {hours} h, {pods * len(kinds[0]):,} series{', sparse' * is_sparse}")
    with prometheus.serving(folder) as (url, server), tempfile.TemporaryDirectory() as home:
        ready_s = prometheus.cpu_s(server)
        own_s, peak_mb, counted = sync(url, Path(home), end_s)
        synced_s = prometheus.cpu_s(server)
        print(f"sync: {own_s:.0f} CPU s and {peak_mb:.0f} MB, and {synced_s - ready_s:.0f} CPU s in Prometheus")
        print(f"      {counted:,.0f} of {true:,} requests")
        names = {head.partition("{")[0] for head in kinds[0]}
        counted = increase(url, end_s, {name for name in names if name.endswith(("_total", "_bucket", "_sum"))})
        print(f"increase(): {prometheus.cpu_s(server) - synced_s:.0f} CPU s in Prometheus, {counted:,.0f} requests")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pods", type=int, default=200)
    parser.add_argument("--hours", type=int, default=24)
    parser.add_argument("--sparse", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="holds the history, for another run of this size")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(options.pods, options.hours, options.sparse, options.keep or Path(scratch))
