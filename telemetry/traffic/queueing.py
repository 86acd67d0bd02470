"""A class's queue and overloads, as a section."""

from collections import Counter
from zoneinfo import ZoneInfo

from capacity.display.blocks import Block, Cell, Figure, Section, Table, Tone, table
from capacity.display.units import duration, listed, plural, share, show
from telemetry.calc.overloads import LEAST_REJECTED, REJECTED_SHARE, SHORT_S
from telemetry.traffic.detail import ClassDetail
from telemetry.traffic.overloads import Overload
from telemetry.traffic.present import percentile

MOST_SHOWN = 20
METHOD = [
    f"A window is overloaded when at least {share(REJECTED_SHARE)} of its arrivals, and {LEAST_REJECTED} or more, "
    "are rejected; when its mean wait passes the queue's target, or else half the first token's, or else 1 s; or when "
    "a request waits for each replica, and one for every ten that run. Only rejections count for a batch class.",
    f"An overload is short up to {duration(SHORT_S)}, and sustained after that. It is due to one class when that "
    "class's load rose by half from the half hour before, while the rest of its pool rose by under a fifth.",
]


def queue_section(detail: ClassDetail, charts: list[Block], zone: ZoneInfo) -> Section:
    load, queue, rejected = detail.load, detail.summary.latency["queue"], detail.summary.rejected
    if not queue.count and load.waiting_mean is None and rejected is None:
        answer = "The data has no queue times, queue depths or rejections, so it cannot show an overload."
        return Section("Queue", answer, "quiet")
    p95, whose = percentile(queue, "p95"), f" of the pool {listed(load.read_from)}:" if load.read_from else ""
    figures = [
        Figure(
            "Time in the queue, p95", p95.text or show(p95.value, "duration"), _known("mean", queue.mean, "duration")
        ),
        Figure("Longest wait", show(load.queue_longest_s, "duration"), "at least" if load.queue_longest_s else ""),
        Figure("Deepest queue", show(load.waiting_peak, "number"), _known(f"mean{whose}", load.waiting_mean, "number")),
        Figure("Rejected", show(rejected, "count")),
    ]
    answer, tone = _answer(detail.overloads)
    if not detail.overloads and not queue.count and load.waiting_mean is None:
        answer, tone = "Its rejections show no overload. The data has no queue times or depths.", "quiet"
    blocks = [*charts, overloads_table(detail.overloads, zone)] if detail.overloads else charts
    return Section("Queue", answer, tone, figures, blocks, method=METHOD)


def _known(label: str, value: float | None, unit: str) -> str:
    return "not reported" if value is None else f"{label} {show(value, unit)}"


def _answer(overloads: list[Overload]) -> tuple[str, Tone]:
    if not overloads:
        return "There was no overload in this range.", "good"
    kinds = Counter(map(_kind, overloads))
    parts = listed([f"{number} {kind}" for kind, number in kinds.most_common()])
    in_all = duration(sum(overload.duration_s for overload in overloads))
    return f"It had {plural(len(overloads), 'overload')}, of {in_all} in all: {parts}.", (
        "warn" if kinds.keys() == {"short"} else "bad"
    )


def _kind(overload: Overload) -> str:
    return f"due to {overload.class_}" if overload.class_ else overload.kind


def overloads_table(overloads: list[Overload], zone: ZoneInfo) -> Table:
    longest = sorted(overloads, key=lambda overload: (overload.duration_s, overload.start))[-MOST_SHOWN:]
    rows = [
        [
            *(o.start.astimezone(zone), o.duration_s, Cell(_kind(o), tone="warn" if o.kind == "short" else "bad")),
            *(o.queue_mean_s, o.queue_longest_s, o.waiting, o.rejected),
        ]
        for o in sorted(longest, key=lambda overload: overload.start, reverse=True)
    ]
    columns = [("Start", "time"), ("Length", "duration"), "Kind", ("Mean wait", "duration")]
    columns += [("Longest wait, at least", "duration"), ("Deepest queue", "number"), ("Rejected", "count")]
    note = f"The {MOST_SHOWN} longest of {len(overloads):,}." if len(overloads) > MOST_SHOWN else ""
    return table("Overloads", columns, rows, empty="There was no overload.", note=note)
