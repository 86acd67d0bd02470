"""Pages on PostgreSQL at 5, 50 and 500 classes, and 20 people browsing during a sync and an import.

    ./run python -m benchmarks.scale [SIZE...]

The five classes of the demo are the baseline. It starts its own servers, and needs about 55 GB of disk.
"""

import os
import random
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import django
import numpy as np
import requests

from tests.support import servers
from tests.support.deployment import Deployment, request_log, vllm_history
from tests.support.installation import Installation

SAMPLES, PEOPLE, THINK_S = 20, 20, 2.0
USUAL_CLASSES, LIMIT_MS, SLOWEST_SHOWN = 50, 300, 5
DOWNLOADS = (".pdf", ".xlsx", ".json", ".yaml", "csv=", "/schema/")


def main(sizes: list[int]) -> None:
    with tempfile.TemporaryDirectory() as home, servers.postgres() as postgres, servers.redis() as redis:
        addresses = {
            "DATABASE_URL": servers.new_database(postgres),
            "CELERY_BROKER_URL": f"redis://127.0.0.1:{redis.port}",
        }
        os.environ.update(addresses, LOADLINE_HOME=home, DJANGO_SETTINGS_MODULE="capacity.settings")
        django.setup()
        with Deployment(Installation(Path(home), **addresses), schedulers=0) as site:
            _grow_and_measure(site, sizes)


def _grow_and_measure(site: Deployment, sizes: list[int]) -> None:
    from benchmarks import scale_data

    scale_data.build_company()
    copies, results = 1, {}
    for size in sizes:
        site.wait_until_idle(timeout_s=3600)
        scale_data.add_copies(range(copies, size // 5))
        copies = size // 5
        results[size] = _pages(site)
        _print_pages(size, results[size], results[sizes[0]])
        if size == USUAL_CLASSES:
            print(
                "MB for a class and a month:",
                {k: round(v, 2) for k, v in scale_data.megabytes_per_class_month().items()},
            )
            site.wait_until_idle(timeout_s=3600)
            _crowd(site, list(results[size]))
        print("Peak memory (MB):", site.peak_memory_mb(), flush=True)


def _pages(site: Deployment) -> dict[str, tuple[float, float, int]]:
    """For each page: its first time after a change of data, its p95 otherwise (both in ms), and its queries."""
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from benchmarks.outdating import outdate_results
    from capacity.accounts.links import find_user
    from tests.support.crawl import crawl

    session, counter = site.signed_in(), Client(HTTP_HOST="127.0.0.1")
    counter.force_login(find_user(None))

    def get(address: str) -> Any:
        return session.get(site.url + ("/" if any(part in address for part in DOWNLOADS) else address))

    for _ in range(2):  # a page's links come with its result
        addresses = [address for address, _ in crawl(get) if not any(part in address for part in DOWNLOADS)]
        site.wait_until_idle(timeout_s=3600)
    usual = {}
    for address in addresses:
        times_ms = [_time_ms(session, site.url + address) for _ in range(SAMPLES)]
        with CaptureQueriesContext(connection) as queries:
            counter.get(address, follow=True)
        usual[address] = float(np.percentile(times_ms, 95)), len(queries)
    outdate_results()
    with site.paused("worker 1", "worker 2"):  # or one page's job would spare the next page its work
        return {address: (_time_ms(session, site.url + address), *usual[address]) for address in addresses}


def _time_ms(session: requests.Session, url: str) -> float:
    started_s = time.perf_counter()
    session.get(url).raise_for_status()
    return (time.perf_counter() - started_s) * 1000


def _print_pages(size: int, pages: dict[str, Any], baseline: dict[str, Any]) -> None:
    first_ms, p95_ms, _ = zip(*pages.values(), strict=True)
    print(f"\n{size} classes, {len(pages)} pages. p95: median {np.median(p95_ms):.0f} ms, worst {max(p95_ms):.0f} ms.")
    print(f"First view after new data: median {np.median(first_ms):.0f} ms, worst {max(first_ms):.0f} ms.")
    for address, (first, p95, queries) in pages.items():
        before = baseline.get(address, pages[address])[2]
        if max(first, p95) > LIMIT_MS or queries > before:
            print(
                f"  {address[:60]:<60} first {first:6.0f} ms, p95 {p95:5.0f} ms, {queries} queries ({before} at first)"
            )


def _crowd(site: Deployment, addresses: list[str]) -> None:
    def browse(seed: int) -> list[tuple[float, int, str]]:
        chance, seen = random.Random(seed), []
        while any(command.poll() is None for command in commands):
            # A pause can end just as the server drops an idle connection. A browser would ask again.
            address, started_s = chance.choice(addresses), time.perf_counter()
            answer = sessions[seed].get(site.url + address, headers={"Connection": "close"})
            seen.append(((time.perf_counter() - started_s) * 1000, answer.status_code, address))
            time.sleep(chance.expovariate(1 / THINK_S))
        return seen

    own, sessions = site.installation, [site.signed_in() for _ in range(PEOPLE)]
    log, setup = own.home / "requests.csv", own.home / "setup.yaml"
    log.write_text(request_log(rows=1_000_000))
    with servers.prometheus(vllm_history(hours=48, pods=8)) as url:
        setup.write_text(f"sources: [{{name: live, url: '{url}'}}]\nclasses: [{{name: live, source: live}}]")
        own.json("apply", setup)
        commands = [own.start(*c, stdout=DEVNULL) for c in (["sync"], ["import", log, "--class", "live"])]
        with ThreadPoolExecutor(PEOPLE) as pool:
            asked = sorted(each for seen in pool.map(browse, range(PEOPLE)) for each in seen)
    times_ms, statuses, _ = zip(*asked, strict=True)
    exits, (p50_ms, p95_ms) = [command.returncode for command in commands], np.percentile(times_ms, [50, 95])
    print(f"{PEOPLE} people: statuses {dict(Counter(statuses))}, exit codes {exits}.")
    print(f"Median {p50_ms:.0f} ms, p95 {p95_ms:.0f} ms. The slowest:")
    for time_ms, _, address in asked[-SLOWEST_SHOWN:]:
        print(f"  {address[:60]:<60} {time_ms:6.0f} ms")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [5, USUAL_CLASSES, 500])
