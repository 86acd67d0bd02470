"""The demo's history. Old demand and load tests go in as files, and the rest through the writes that `sync` uses."""

import io
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from planning.demo.company import REPLICAS, SERVICES, SPREADS, TESTS, rates_per_s
from telemetry.calc.histogram import Floats, from_counts
from telemetry.calc.signals import State
from telemetry.calc.windows import DAY_S, HOUR_S, PROMETHEUS, WINDOW_S, Tally, Window
from telemetry.fleet.models import Pool, Source, Workload
from telemetry.imports.importing import import_now
from telemetry.readers.document import Document
from telemetry.traffic.store import replace_readings, replace_windows

HISTORY_DAYS, MEASURED_DAYS, FINE_DAYS = 396, 125, 28
SLOW_S = [0.3, 0.5, 0.8, 1, 1.5, 2, 2.5, 5, 10, 15, 20, 30, 40, 50, 60, 120, 240, np.inf]
BOUNDS = {  # vLLM's
    "queue": SLOW_S,
    "ttft": [0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 20, 40, np.inf],
    "tpot": [0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, np.inf],
    "e2e": SLOW_S,
}


def load_tests() -> None:
    rows = []
    for name, shapes in TESTS.items():
        replica = REPLICAS[name]
        for input_tokens, output_tokens in shapes:
            most = replica.saturation_per_s(input_tokens, output_tokens)
            offered = np.array([0.05, 0.2, 0.35, 0.5, 0.65, 0.75, 0.85, 0.95, 1.15]) * most
            achieved = np.minimum(offered, most)
            _, ttft_s, tpot_s = replica.medians_s(achieved * replica.work_s(input_tokens, output_tokens), input_tokens)
            ttft_s = ttft_s + 150 * (offered / achieved - 1)  # the backlog of a five-minute run
            columns = {
                "rate": offered,
                "request_rate_achieved": achieved,
                "completed": np.round(achieved * 300),
                "failed": 0,
            }
            for metric, median_s in {
                "ttft": ttft_s,
                "tpot": tpot_s,
                "e2e": ttft_s + tpot_s * (output_tokens - 1),
            }.items():
                columns[f"{metric}_mean_s"] = median_s * np.exp(SPREADS[metric] ** 2 / 2)
                columns |= {
                    f"{metric}_p{p}_s": median_s * np.exp(SPREADS[metric] * ndtri(p / 100)) for p in (50, 95, 99)
                }
            rows.append(
                pd.DataFrame({"profile": name, "input_tokens": input_tokens, "output_tokens": output_tokens, **columns})
            )
    _import("load-tests.csv", pd.concat(rows).assign(arrivals="poisson").round(5))


def load_traffic(now_s: int, tuned_s: int) -> None:
    """At `tuned_s`, prefix caching was turned on for the coding pool."""
    rng = np.random.default_rng(2026)
    today_s = now_s // DAY_S * DAY_S
    measured_s, fine_s = today_s - MEASURED_DAYS * DAY_S, today_s - FINE_DAYS * DAY_S
    hourly = np.arange(today_s - HISTORY_DAYS * DAY_S, fine_s, HOUR_S)
    times_s = np.concatenate([hourly, np.arange(fine_s, now_s, WINDOW_S)])
    lengths_s = np.where(times_s < fine_s, HOUR_S, WINDOW_S)
    rates = {name: rates_per_s(service, times_s, now_s, rng) for name, service in SERVICES.items()}
    arrived = {name: rng.poisson(rate * lengths_s) for name, rate in rates.items()}

    old = times_s < measured_s
    stamps = pd.to_datetime(times_s[old], unit="s", utc=True)
    _import(
        "hourly-demand.csv",
        pd.concat(pd.DataFrame({"timestamp": stamps, "class": n, "value": a[old]}) for n, a in arrived.items()),
    )

    source = Source.objects.get()
    places = list(zip(times_s[~old].tolist(), lengths_s[~old].tolist(), strict=True))
    for pool in Pool.objects.all():
        replica = REPLICAS[pool.profile.name]
        services = {name: service for name, service in SERVICES.items() if service.pool == pool.name}
        cached = np.where(times_s[~old] >= tuned_s, 0.3, 0.0) if pool.name == "code" else np.full(len(places), 0.05)
        work_s = {name: replica.work_s(s.input_tokens * (1 - cached), s.output_tokens) for name, s in services.items()}
        busy = sum(rates[name][~old] * work_s[name] for name in services) / pool.most_replicas
        running = np.zeros(len(places))
        for name, service in services.items():
            queue_s, ttft_s, tpot_s = replica.medians_s(busy, service.input_tokens * (1 - cached))  # type: ignore[arg-type]
            ttft_s = (
                ttft_s * (1.55 if name == "rag" else 1) * (1 + (name == "rag") * 1.5 * busy)
            )  # retrieval slows it down
            medians_s = {
                "queue": queue_s,
                "ttft": ttft_s,
                "tpot": tpot_s,
                "e2e": ttft_s + tpot_s * service.output_tokens,
            }
            running += rates[name][~old] * medians_s["e2e"]
            windows = _windows(name, places, arrived[name][~old], medians_s, rng)
            replace_windows(Workload.named(name), PROMETHEUS, measured_s, now_s, windows, source)
        signals = {
            "running": running,
            "waiting": sum(rates[name][~old] for name in services) * queue_s,
            "kv_use": np.minimum(0.98, 0.02 + 3 * running / pool.most_replicas / replica.max_batch),
            "cache_hit": cached,
        }
        columns = {name: np.round(values, 3).tolist() for name, values in signals.items()}
        states = [
            State(*place, {"replicas": pool.most_replicas} | {n: c[at] for n, c in columns.items()})
            for at, place in enumerate(places)
        ]
        replace_readings(pool, source, measured_s, now_s, states)


def _windows(
    name: str,
    places: list[tuple[int, int]],
    arrived: np.ndarray,
    medians_s: dict[str, Floats],
    rng: np.random.Generator,
) -> Iterator[Window]:
    service = SERVICES[name]
    failed = rng.binomial(arrived, 0.0015)
    completed = arrived - failed
    counts, sums = {}, {}
    for metric, median_s in medians_s.items():
        shares = ndtr(np.log(np.array(BOUNDS[metric]) / median_s[:, None]) / SPREADS[metric])
        counts[metric] = rng.multinomial(completed, np.diff(shares, prepend=0))
        sums[metric] = completed * median_s * np.exp(SPREADS[metric] ** 2 / 2)
    for at, ((start_s, length_s), total, done) in enumerate(
        zip(places, arrived.tolist(), completed.tolist(), strict=True)
    ):
        tally = Tally(
            observed_s=length_s,
            arrived=total,
            rejected=0,
            failed=total - done,
            completed=done,
            input_tokens=total * service.input_tokens,
            output_tokens=total * service.output_tokens,
            sized=total,
            histograms={m: from_counts(BOUNDS[m], counts[m][at], sums[m][at]) for m in medians_s} if done else {},
        )
        yield Window(start_s, length_s, PROMETHEUS, tally)


def _import(name: str, rows: pd.DataFrame) -> None:
    import_now([Document(name, io.BytesIO(rows.to_csv(index=False).encode()))], {}, title=name, by="the demo")
