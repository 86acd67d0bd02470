"""GuideLLM's JSON reports, from 0.2. Source: vllm-project/guidellm, src/guidellm/benchmark/."""

from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.values import (
    at,
    first,
    items,
    latencies,
    latency_statistics,
    number,
    objects_with,
    stated,
    text,
)
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

ARRIVALS = {"constant": "even", "poisson": "poisson"}
REASONING = "Reasoning tokens come first, and TTFT is the time to the first of them. Visible text starts later."


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    steps = [step for report in objects_with(document, "benchmarks") for step in items(report, "benchmarks")]
    steps = [step for step in steps if at(step, "metrics", "time_to_first_token_ms")]
    return benchmark_of("GuideLLM", [_point(step) for step in steps]) if steps else None


def benchmark_of(name: str, points: list[LoadPoint], *warnings: str) -> Benchmark:
    has_reasoning = any("first_visible_token_mean_s" in point.details for point in points)
    return Benchmark(format=name, points=points, warnings=[*warnings, *([REASONING] if has_reasoning else [])])


def step_point(
    strategy: Any, counts: Any, metrics: dict[str, Any], duration_s: float | None, **details: Any
) -> LoadPoint:
    """`metrics` holds the statistics of successful requests, by the names that the JSON gives them."""
    kind = text(strategy, "type_") or text(strategy, "kind")
    completed = number(counts, "successful")
    measured = metrics if completed != 0 else {}  # an empty group is all zeros
    first_ms = number(measured, "time_to_first_token_ms", "mean")
    visible_ms = number(measured, "time_to_first_output_token_ms", "mean")
    # Its inter-token latency is what other tools call TPOT. Its own "time per output token" includes the first token.
    in_ms = {"ttft": measured.get("time_to_first_token_ms"), "tpot": measured.get("inter_token_latency_ms")}
    return LoadPoint(
        offered_rate=number(strategy, "rate") if kind in ARRIVALS else None,
        offered_concurrency={"synchronous": 1, "concurrent": number(strategy, "streams")}.get(kind or ""),
        request_rate_achieved=number(metrics, "requests_per_second", "mean"),
        completed=completed,
        failed=number(counts, "errored"),
        mean_input_tokens=number(measured, "prompt_token_count", "mean"),
        mean_output_tokens=number(measured, "output_token_count", "mean"),
        output_tokens_per_s=number(metrics, "output_tokens_per_second", "mean"),
        duration_s=duration_s,
        arrivals=ARRIVALS.get(kind or ""),
        latency_s=latencies(in_ms, 1000) | latency_statistics("e2e", measured.get("request_latency"), 1),
        details=stated(
            strategy=kind,
            incomplete=number(counts, "incomplete"),
            input_tokens_std=number(measured, "prompt_token_count", "std_dev"),
            output_tokens_std=number(measured, "output_token_count", "std_dev"),
            mean_concurrency=number(measured, "request_concurrency", "mean"),
            client_limit=number(strategy, "max_concurrency") if kind in ARRIVALS else None,
            first_visible_token_mean_s=visible_ms / 1000
            if first_ms and visible_ms and visible_ms > 1.01 * first_ms
            else None,
            **details,
        ),
    )


def _point(step: dict[str, Any]) -> LoadPoint:
    strategy = at(step, "config", "strategy") or at(step, "args", "strategy") or at(step, "scheduler", "strategy")
    metrics = {name: _flat(at(values, "successful")) for name, values in step["metrics"].items()}
    delay_s = first(
        number(step, "scheduler_metrics", "request_targeted_start_delay_avg"),
        number(step, "run_stats", "request_start_time_targeted_delay_avg"),
    )
    return step_point(
        strategy,
        at(step, "metrics", "request_totals") or step.get("request_totals"),
        metrics,
        number(step, "duration"),
        model=text(step, "config", "backend", "model") or text(step, "worker", "backend_model"),
        client_delay_s=delay_s if number(strategy, "rate") else None,  # without a rate, all are due at the start
    )


def _flat(statistics: Any) -> Any:
    percentiles = at(statistics, "percentiles")
    return statistics | percentiles if isinstance(percentiles, dict) else statistics
