"""The replica rate from production alone, through a real Prometheus, against the rate that was measured.

    ./run python -m benchmarks.production_rates DATA [--verbose] [--unnamed]

Each step of a measured sweep that is under two thirds of the true rate becomes an hour of two vLLM pods. The baselines
are the busiest hour seen, and a straight line through the inverse of the targeted latency. With --unnamed,
Loadline is not told the models' names, so it cannot know which have experts.
"""

import io
import os
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import django
import numpy as np
import yaml

from benchmarks import prometheus_server as prometheus
from benchmarks.sweep_histories import BOUNDS, Case, cases
from capacity.times import moment_at

START_S, STEP_S, PODS, AS_OF = 1772323200, 60, 2, date(2026, 3, 2)
EVERY_NVIDIA = 7  # of its several hundred cases
NAMES = {
    "ttft": "time_to_first_token_seconds",
    "tpot": "request_time_per_output_token_seconds",
    "e2e": "e2e_request_latency_seconds",
}


def pod_series(case: Case, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Each series' value at every scrape, by the start of its line."""
    steps = [step for step in case.seen for _ in range(3600 // STEP_S)]
    per_s = np.array([step.per_s for step in steps])
    done = np.diff(np.floor(rng.uniform() + (per_s * STEP_S).cumsum()), prepend=0).astype(int)
    rises = {'request_success_total{finished_reason="stop",': done}
    rises |= {"prompt_tokens_total{": done * case.input_tokens, "generation_tokens_total{": done * case.output_tokens}

    def histogram(name: str, kind: str, shares: Sequence[np.ndarray], means: np.ndarray | float) -> None:
        counts = np.array([rng.multinomial(*each) for each in zip(done, shares, strict=True)]).cumsum(axis=1)
        rises.update({f'{name}_bucket{{le="{le}",': counts[:, at] for at, le in enumerate([*BOUNDS[kind], "+Inf"])})
        rises.update({f"{name}_count{{": done, f"{name}_sum{{": done * means})

    for metric, name in NAMES.items():
        shares = {id(step): step.shares(metric) for step in case.seen}
        means_s = np.array([step.latency_s[f"{metric}_mean"] for step in steps]) * rng.lognormal(0, 0.02, len(steps))
        histogram(name, metric, [shares[id(step)] for step in steps], means_s)
    for name, mean in (("request_prompt_tokens", case.input_tokens), ("request_generation_tokens", case.output_tokens)):
        histogram(name, "length", [case.length_shares(mean)] * len(steps), mean)
    running = per_s * [step.latency_s["e2e_mean"] for step in steps]
    series = {head: np.append(0, each.cumsum()) for head, each in rises.items()}
    return series | {"num_requests_running{": np.append(running[0], running)}


def lines(chosen: Sequence[Case]) -> Iterator[str]:
    rng = np.random.default_rng(0)
    for number, case in enumerate(chosen):
        for pod in range(PODS):
            labels = f'job="vllm",instance="p{number}-{pod}",model_name="m{number}",engine="0"'
            for head, values in pod_series(case, rng).items():
                for at, value in enumerate(values):
                    yield f"vllm:{head}{labels}}} {value:.12g} {START_S + at * STEP_S}\n"


def set_up(url: str, chosen: Sequence[Case]) -> str:
    names = [f"m{number}" for number in range(len(chosen))]
    classes = [
        {"name": name, "pool": name, "source": "p", "match": {"model_name": name}, "targets": [case.target]}
        for name, case in zip(names, chosen, strict=True)
    ]
    entries = {"sources": [{"name": "p", "url": url}], "hardware": [{"name": "h"}], "classes": classes}
    entries["profiles"] = [
        {"name": name, "model": case.model, "hardware": "h"} for name, case in zip(names, chosen, strict=True)
    ]
    return yaml.safe_dump(entries | {"pools": [{"name": name, "profile": name, "replicas": PODS} for name in names]})


def straight_line(case: Case) -> float:
    metric, statistic, _, limit = case.target.split()
    speeds = [1 / step.latency_s[f"{metric}_{statistic}"] for step in case.seen]
    slope, idle = np.polyfit([step.per_s for step in case.seen], speeds, 1)
    return float((1000 / float(limit.removesuffix("ms")) - idle) / slope)


def report(chosen: Sequence[Case], is_verbose: bool) -> None:
    from planning.performance.rates import replica_rate
    from planning.performance.served_hours import whole_mix
    from telemetry.fleet.models import Pool

    rows, totals = defaultdict(list), defaultdict(list)
    for number, case in enumerate(chosen):
        pool = Pool.named(f"m{number}")
        found = replica_rate(pool.profile, whole_mix(pool, AS_OF))
        rates = [case.seen[-1].per_s, straight_line(case), found.per_s or 0, *(found.range or (0, 0))]
        rows[case.source].append(ratios := np.array(rates) / case.true_per_s)
        totals[f"All {'closed' if case.is_closed else 'open'} loops"].append(ratios)
        if is_verbose:
            print(
                case.source,
                case.model,
                round(case.input_tokens),
                round(case.output_tokens),
                case.target,
                found.basis,
                ratios.round(2),
            )
    print("| Sweeps | Cases | Busiest hour | Straight line | Loadline | Over 30% | Ranges that held | Width |")
    for source, own in (rows | totals).items():
        table = np.array(own)
        errors = [f"{np.median(each):.1%} / {each.max():.0%}" for each in np.abs(table[:, :3] - 1).T]
        held, width = np.mean((table[:, 3] <= 1) & (table[:, 4] >= 1)), np.median(table[:, 4] / (table[:, 3] + 1e-9))
        far = (np.abs(table[:, 2] - 1) > 0.3).sum()
        print(f"| {source} | {len(own)} | {' | '.join(errors)} | {far} | {held:.0%} | {width:.2f} |")


def main(data: Path, is_verbose: bool, is_named: bool) -> None:
    chosen = [case for at, case in enumerate(cases(data)) if "NVIDIA" not in case.source or not at % EVERY_NVIDIA]
    if not is_named:
        chosen = [replace(case, model="own") for case in chosen]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(LOADLINE_HOME=home, DJANGO_SETTINGS_MODULE="capacity.settings")
        django.setup()
        from django.core.management import call_command

        from capacity.database import prepared
        from telemetry.fleet.setup_file import apply

        prometheus.load(Path(home), lines(chosen))
        with prepared(), prometheus.serving(Path(home)) as (url, _):
            apply("The benchmark", set_up(url, chosen))
            span = [moment_at(START_S + hours * 3600).isoformat() for hours in (0, max(len(c.seen) for c in chosen))]
            call_command("sync", "--from", span[0], "--to", span[1], stdout=io.StringIO())
            report(chosen, is_verbose)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--verbose" in sys.argv, "--unnamed" not in sys.argv)
