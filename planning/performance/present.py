"""Service curves as sections."""

from capacity.display.blocks import Block, Cell, Chart, Rule, Section, Series, table
from capacity.display.units import rate
from planning.performance.calc.curves import Curve, measured
from planning.performance.rates import FAILURE_MODES, shape
from telemetry.calc.targets import METRICS, Targets


def curve_answer(curve: Curve) -> str:
    mode = FAILURE_MODES.get(curve.failure_mode or "")
    if curve.last_stable is None:
        return f"No tested load holds the targets: {mode}."
    holds = rate(curve.last_stable.rate) if curve.last_stable.rate else "its last stable load"
    return (
        f"One replica holds {holds}. Beyond that, {mode}."
        if mode
        else f"One replica holds at least {holds}: no tested load failed."
    )


def curve_section(curve: Curve, targets: Targets) -> Section:
    charts = [chart for metric in ("ttft", "tpot", "e2e") if (chart := _chart(curve, metric, targets))]
    blocks: list[Block] = [*charts[:2]]
    rows = [
        [
            judged.point.offered_concurrency if curve.is_closed_loop else judged.point.offered_rate,
            *(judged.rate, *(measured(judged.point, target) for target in targets.latency), judged.point.error_share),
            Cell(FAILURE_MODES[judged.fails], tone="bad")
            if judged.fails
            else Cell("last stable point" if judged is curve.last_stable else "holds", tone="good"),
        ]
        for judged in curve.points
    ]
    load = ("Concurrency", "number") if curve.is_closed_loop else ("Offered", "rate")
    columns = [
        load,
        ("Achieved", "rate"),
        *((str(target), "duration") for target in targets.latency),
        ("Errors", "share"),
    ]
    blocks.append(table("Load points", [*columns, "Result"], rows))
    method = [
        "The last stable point is the highest load that, with all lower loads, holds every target and "
        "achieves 90% of its rate.",
        "Where a test lacks a percentile, the next higher one stands in.",
    ]
    return Section(shape(curve.input_tokens, curve.output_tokens), curve_answer(curve), blocks=blocks, method=method)


def _chart(curve: Curve, metric: str, targets: Targets) -> Chart | None:
    points = [judged for judged in curve.points if judged.rate]
    x = [judged.point.offered_rate or judged.rate for judged in points]
    lines = [
        Series(name, x, [j.point.latency(metric, name) for j in points], "line_points")
        for name in ("p50", "p95", "p99")
    ]
    rules = [Rule(str(target), y=target.limit_s, tone="bad") for target in targets.latency if target.metric == metric]
    if not (lines := [line for line in lines if any(line.y)]):
        return None
    return Chart(METRICS[metric], lines, "requests a second", "seconds", "linear", "log", rules)
