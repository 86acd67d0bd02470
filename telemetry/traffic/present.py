"""Summaries as sections."""

from collections.abc import Mapping

from django.urls import reverse

from capacity.display.blocks import Cell, Figure, Link, Section, Table, Tone, table
from capacity.display.units import count, day, duration, listed, plural, share, show
from telemetry.calc.percentiles import QUANTILES, Distribution
from telemetry.calc.service_units import InTarget, TargetResult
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


def named(summary: ClassSummary) -> str:
    return f"{summary.name} (judged on only {thin})" if (thin := summary.thin_evidence) else summary.name


def target_label(result: TargetResult) -> str:
    """With its days, if it was in effect for only some."""
    edges = [f"{word} {day(on)}" for word, on in (("from", result.first_day), ("up to", result.last_day)) if on]
    return f"{result.target} ({' '.join(edges)})" if edges else result.target


def targets_answer(classes: list[ClassSummary]) -> tuple[str, Tone]:
    missed = [named(c) for c in classes if c.meets_targets is False]
    met = [named(c) for c in classes if c.meets_targets]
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
    if thin := [named(c) for c in classes if c.thin_evidence]:
        others = (
            f", as did {plural(len(met) - len(thin), 'other class', 'other classes')}" if len(thin) < len(met) else ""
        )
        return (
            f"{listed(thin)} met {'its' if len(thin) == 1 else 'their'} targets{others}.",
            "good" if others else "quiet",
        )
    return "Every class met its targets.", "good"


def percentile(distribution: Distribution, name: str) -> Cell:
    """The estimate, or what is certain where there is none."""
    value, bounds = getattr(distribution, name), distribution.bounds.get(name)
    if value is not None or bounds is None or bounds[0] == bounds[1] or bounds == (0, None):
        return Cell(value)
    low, high = bounds
    if high is None:
        return Cell(None, f"above {duration(low or 0)}")
    return Cell(None, f"{duration(low)} to {duration(high)}" if low else f"under {duration(high)}")


def classes_table(classes: list[ClassSummary], urls: Mapping[str, str]) -> Table:
    columns = [
        *("Class", "Targets", ("Arrived", "count"), ("Service units", "count"), ("In target", "share")),
        ("Error budget used", "share"),
        *(("TTFT p95", "duration"), ("TPOT p95", "duration"), ("Whole request p95", "duration"), ("Observed", "share")),
    ]
    rows = [
        [
            *(
                Cell(c.name, url=urls.get(c.name, "")),
                verdict(c.meets_targets) if c.targets else "none set",
                c.arrived,
                c.in_target.estimate,
            ),
            *(
                c.in_target_share,
                c.error_budget and c.error_budget.used_share,
                *(percentile(c.latency[metric], "p95") for metric in ("ttft", "tpot", "e2e")),
                c.coverage,
            ),
        ]
        for c in classes
    ]
    note = (
        "A service unit is a piece of work that met its targets. TTFT is the time to the first token, and TPOT the "
        "time per output token; 95% of requests are within the p95."
    )
    empty = "No classes yet. Add one to the set-up, or import a file."
    return table("Classes", columns, rows, empty=empty, note=note if rows else "")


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
        return Section(
            title, f"There is no data for {summary.name} in this range.", "quiet", warnings=summary.warnings[1:]
        )
    figures = [
        Figure("Arrived", _headline(summary.arrived), f"{share(summary.coverage)} of the range observed"),
        Figure("Service units", _headline(summary.in_target.estimate), _certainty(summary.in_target)),
        Figure("Completed", _headline(summary.completed)),
        Figure("Failed", _headline(summary.failed), _also(summary.rejected, "count", "rejected")),
        Figure("Tokens in", show(summary.input_tokens, "compact"), _also(summary.output_tokens, "compact", "out")),
    ]
    if budget := summary.error_budget:
        note = f"{count(budget.spent)} of {count(budget.allowed)} allowed"
        tone: Tone = "bad" if budget.spent > budget.allowed * (1 + 1e-9) else ""
        figures.insert(4, Figure("Error budget used", show(budget.used_share, "share"), note, tone))
    rows = [
        [target_label(t), Cell(t.value, show(t.value, t.unit)), t.budget_used, verdict(t.met)] for t in summary.targets
    ]
    columns = ["Target", ("Measured", "number"), ("Budget used", "share"), "Result"]
    targets = table("Targets", columns, rows, empty="This class has no targets. Edit it to give it some.")
    method = [
        f"From {listed([ORIGIN_NAMES[origin] for origin in summary.origins])}.",
        "A service unit completed within every latency threshold of its class, on a release not below its floor.",
        "Targets are judged on all the requests of the days on which they were in effect, together, so a class can "
        "meet them and yet miss them for a while. Its diagnosis shows those stretches.",
        "A target's budget is the misses that it allows: 5% of requests for a p95, or its share of errors.",
        "Percentiles from histograms are estimates. The range under one is the bucket in which it is certain to lie.",
        *summary.notes,
    ]
    warnings = [warning for warning in summary.warnings if warning not in summary.notes]
    return Section(title, *_class_answer(summary), figures, [targets, latency_table(summary)], warnings, method)


def _headline(value: float | None) -> str:
    """A card has room for seven digits."""
    return show(value, "compact" if value and value >= 1e7 else "count")


def _certainty(units: InTarget) -> str:
    if units.low is None or units.high is None:
        return ""
    return "exact" if units.low == units.high else f"between {_headline(units.low)} and {_headline(units.high)}"


def _also(value: float | None, unit: str, word: str) -> str:
    return "" if value is None else f"and {show(value, unit)} {word}"


def data_links() -> list[Link]:
    return [Link("Import a file", reverse("imports")), Link("Connect Prometheus", reverse("sources"))]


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
    if missed := [target_label(target) for target in summary.targets if target.met is False]:
        return f"{named(summary)} missed {listed(missed)}{f', and {served}' if served else ''}.", "bad"
    if summary.meets_targets:
        return f"{named(summary)} met its targets over the range as a whole{f': {served}' if served else ''}.", "good"
    why = "the data cannot show whether it met its targets" if summary.targets else "it has no targets"
    if summary.arrived is None:
        return f"The number of requests to {summary.name} is unknown; {why}.", "quiet"
    return f"{summary.name} received {show(summary.arrived, 'count')} requests; {why}.", "quiet"
