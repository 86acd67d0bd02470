"""Summaries as sections."""

from collections.abc import Mapping

from capacity.display.blocks import Cell, Figure, Section, Table, Tone, table
from capacity.display.units import count, duration, listed, share, show
from telemetry.calc.percentiles import QUANTILES, Distribution
from telemetry.calc.targets import METRICS
from telemetry.calc.windows import ORIGIN_NAMES
from telemetry.traffic.summary import ClassSummary, Summary

VERDICTS: dict[bool | None, tuple[str, Tone]] = {
    True: ("met", "good"),
    False: ("missed", "bad"),
    None: ("unknown", "quiet"),
}


def verdict(met: bool | None) -> Cell:
    word, tone = VERDICTS[met]
    return Cell(word, tone=tone)


def targets_answer(classes: list[ClassSummary]) -> tuple[str, Tone]:
    missed = [c.name for c in classes if c.meets_targets is False]
    met = [c.name for c in classes if c.meets_targets]
    unknown = len(classes) - len(missed) - len(met)
    if missed:
        return f"{listed(missed)} missed {'its' if len(missed) == 1 else 'their'} targets.", "bad"
    if not met:
        return "No class can be checked against its targets in this range.", "quiet"
    if unknown:
        return (
            f"{listed(met)} met {'its' if len(met) == 1 else 'their'} targets; {unknown} more could not be checked.",
            "good",
        )
    return "Every class met its targets.", "good"


def percentile(distribution: Distribution, name: str) -> Cell:
    """The estimate, or what is certain where there is none."""
    value, bounds = getattr(distribution, name), distribution.bounds.get(name)
    if value is not None or bounds is None or bounds[0] == bounds[1]:
        return Cell(value)
    low, high = bounds
    if high is None:
        return Cell(None, f"above {duration(low or 0)}")
    return Cell(None, f"{duration(low)} to {duration(high)}" if low else f"under {duration(high)}")


def classes_table(classes: list[ClassSummary], urls: Mapping[str, str]) -> Table:
    columns = [
        *("Class", "Targets", ("Arrived", "count"), ("Service units", "count"), ("In target", "share")),
        *(("TTFT p95", "duration"), ("TPOT p95", "duration"), ("Whole request p95", "duration"), ("Observed", "share")),
    ]
    rows = [
        [
            *(Cell(c.name, url=urls.get(c.name, "")), verdict(c.meets_targets), c.arrived, c.in_target.estimate),
            *(
                c.in_target_share,
                *(percentile(c.latency[metric], "p95") for metric in ("ttft", "tpot", "e2e")),
                c.coverage,
            ),
        ]
        for c in classes
    ]
    return table("Classes", columns, rows, empty="No classes yet. Add one to the set-up, or import a file.")


def summary_section(summary: Summary, urls: Mapping[str, str]) -> Section:
    answer, tone = targets_answer(summary.classes)
    blocks = [classes_table(summary.classes, urls)]
    if seen := [pool for pool in summary.pools if pool.replicas_mean is not None]:
        columns = [
            "Pool",
            ("Replicas", "number"),
            ("Running", "number"),
            ("Waiting", "number"),
            ("KV cache in use", "share"),
        ]
        rows = [
            [p.name, p.replicas_mean, p.running_mean, p.waiting_mean, p.kv_use_mean, p.gpu_watts_mean] for p in seen
        ]
        blocks.append(table("Pools, on average", [*columns, ("GPU power (W)", "count")], rows))
    return Section(answer=answer, tone=tone, blocks=[*blocks], warnings=summary.warnings)


def class_section(summary: ClassSummary, title: str = "") -> Section:
    if not summary.origins:
        return Section(title, f"There is no data for {summary.name} in this range.", "quiet")
    units = summary.in_target
    spread = f"between {count(units.low)} and {count(units.high)}" if units.low is not None and units.high else ""
    figures = [
        Figure("Arrived", show(summary.arrived, "count"), f"{share(summary.coverage)} of the range observed"),
        Figure(
            "Service units", show(units.estimate, "count"), "exact" if units.low == units.high and spread else spread
        ),
        Figure("Completed", show(summary.completed, "count")),
        Figure("Failed", show(summary.failed, "count"), f"and {show(summary.rejected, 'count')} rejected"),
        Figure("Tokens in", show(summary.input_tokens, "compact"), f"and {show(summary.output_tokens, 'compact')} out"),
    ]
    checked = [
        [t.target, Cell(t.value, show(t.value, "share" if t.metric == "errors" else "duration")), verdict(t.met)]
        for t in summary.targets
    ]
    targets = table(
        "Targets",
        ["Target", ("Measured", "number"), "Result"],
        checked,
        empty="This class has no latency or error target.",
    )
    method = [
        f"From {listed([ORIGIN_NAMES[origin] for origin in summary.origins])}.",
        "A service unit is a request that completed within every latency threshold of its class.",
        "Percentiles from histograms are estimates. The range under one is the bucket in which it is certain to lie.",
    ]
    answer, tone = _class_answer(summary)
    return Section(title, answer, tone, figures, [targets, latency_table(summary)], summary.warnings, method)


def latency_table(summary: ClassSummary) -> Table:
    def cell(distribution: Distribution, name: str) -> Cell:
        shown, (low, high) = percentile(distribution, name), distribution.bounds.get(name) or (None, None)
        is_estimate = shown.value is not None and low and high and low != high
        return Cell(shown.value, note=f"{duration(low)} to {duration(high)}") if is_estimate and low and high else shown

    rows = [
        [METRICS[m], d.count, d.mean, *(cell(d, name) for name in QUANTILES)]
        for m, d in summary.latency.items()
        if d.count
    ]
    columns = ["Metric", ("Count", "count"), ("Mean", "duration"), *((name, "duration") for name in QUANTILES)]
    return table(
        "Latency",
        columns,
        rows,
        empty="No latencies in this range. Connect Prometheus, or import a log with ttft_s and e2e_s.",
    )


def _class_answer(summary: ClassSummary) -> tuple[str, Tone]:
    served = (
        f"{share(summary.in_target_share)} of its work was in target" if summary.in_target_share is not None else ""
    )
    if missed := [target.target for target in summary.targets if target.met is False]:
        return f"{summary.name} missed {listed(missed)}{f', and {served}' if served else ''}.", "bad"
    if summary.meets_targets:
        return f"{summary.name} met its targets{f': {served}' if served else ''}.", "good"
    why = "the data cannot show whether it met its targets" if summary.targets else "it has no latency or error target"
    return f"{summary.name} received {show(summary.arrived, 'count')} requests; {why}.", "quiet"
