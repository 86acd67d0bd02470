"""A class over time."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from capacity.display.blocks import Chart, Rule, Series
from capacity.times import day_at
from telemetry.calc.percentiles import quantile
from telemetry.calc.targets import METRICS
from telemetry.calc.windows import DAY_S, Tally, Window
from telemetry.fleet.models import Workload
from telemetry.traffic import read


def timeline(workload: Workload, start_s: int, end_s: int) -> list[Window]:
    """At most a few hundred windows: the finest, hours or days, as the range allows."""
    if end_s - start_s <= DAY_S:
        return read.merged(read.windows(workload, start_s, end_s))
    hours = read.hours(workload, start_s, end_s) if end_s - start_s <= 8 * DAY_S else []
    return read.merged(hours or read.days(workload, start_s, end_s))


def over_time(name: str, windows: list[Window], zone: ZoneInfo, value: Callable[[Tally], float | None]) -> Series:
    """A line that breaks where there is no window."""
    x: list[str] = []
    y: list[float | None] = []
    for before, window in zip([None, *windows], windows, strict=False):
        if before and window.start_s > before.end_s:
            x.append(local(before.end_s, zone))
            y.append(None)
        x.append(local(window.start_s, zone))
        y.append(value(window.tally))
    return Series(name, x, y)


def local(unix_s: int, zone: ZoneInfo) -> str:
    return f"{datetime.fromtimestamp(unix_s, zone):%Y-%m-%dT%H:%M}"


def per_second(name: str) -> Callable[[Tally], float | None]:
    def rate(tally: Tally) -> float | None:
        seconds, value = tally.observed_s + tally.estimated_s, getattr(tally, name)
        return value / seconds if value is not None and seconds else None

    return rate


def class_charts(workload: Workload, start_s: int, end_s: int, zone: ZoneInfo) -> list[Chart]:
    windows = timeline(workload, start_s, end_s)
    if not windows:
        return []
    lines = [over_time(name.title(), windows, zone, per_second(name)) for name in ("arrived", "failed", "rejected")]
    charts = [Chart("Demand", [line for line in lines if any(line.y)], y_label="requests a second")]
    targets = workload.targets_on(day_at(end_s - 1, zone)).latency
    shown = [
        (t.metric, t.quantile, t.statistic, [Rule("target", y=t.limit_s, tone="bad")]) for t in targets if t.quantile
    ]
    for metric, q, statistic, rules in shown or [("ttft", 0.95, "p95", []), ("e2e", 0.95, "p95", [])]:

        def at_quantile(tally: Tally, metric: str = metric, q: float = q) -> float | None:
            return quantile(tally.histograms[metric], q) if metric in tally.histograms else None

        if any((line := over_time(statistic, windows, zone, at_quantile)).y):
            charts.append(Chart(f"{METRICS[metric]}, {statistic}", [line], y_label="seconds", rules=rules))
    return charts
