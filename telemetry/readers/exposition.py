"""A saved scrape of a runtime or an exporter, in Prometheus's text format."""

import math
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from capacity.display.blocks import Block, Section, table
from capacity.display.units import listed, plural, show
from telemetry.calc.percentiles import QUANTILES
from telemetry.calc.signals import SIGNALS
from telemetry.calc.targets import METRICS
from telemetry.prometheus.calc.snapshot import Sample, ScrapedHardware, ScrapedRuntime, hardware_in, runtimes_in
from telemetry.readers.document import Document
from telemetry.readers.records import Parsed, ReadOptions

COMMENT = re.compile(r"^# (HELP|TYPE) [a-zA-Z_:\"]", re.MULTILINE)
SAMPLE = re.compile(r'[a-zA-Z_:][\w:]*[_:]\w+(\{\w+=".*\})? +[-+.\dNI][\w.+-]*( [\d.]+)?\s*')
MAX_BYTES = 16 * 2**20


@dataclass(kw_only=True)
class Scrape(Parsed):
    kind = "metrics"
    series: int
    runtimes: list[ScrapedRuntime]
    hardware: list[ScrapedHardware]


def read(document: Document, options: ReadOptions) -> Scrape | None:
    lines = [line for line in document.head.splitlines()[:20] if line.strip() and not line.startswith("#")]
    if not COMMENT.search(document.head) and not (lines and all(map(SAMPLE.fullmatch, lines))):
        return None
    if document.size_bytes > MAX_BYTES:
        raise document.refuse(f"a scrape can be at most {MAX_BYTES >> 20} MB.")
    read_samples = list(_samples(document))
    samples = list({frozenset(sample[0].items()): sample for sample in read_samples}.values())
    if not samples:
        raise document.refuse("the scrape holds no samples.")
    runtimes, hardware = list(runtimes_in(samples)), list(hardware_in(samples))
    warnings = [runtime.limits for runtime in runtimes]
    if len(samples) < len(read_samples):
        warnings.append("Some series appear more than once. The last value of each was read.")
    if not runtimes and not hardware:
        warnings.append("No metric is of a runtime or an exporter that Loadline knows. A source can map its own.")
    if any(each.exporter in ("node", "cadvisor") for each in hardware):
        warnings.append("CPU, disk and network use are rates, which one scrape cannot show.")
    titles = listed([*(each.title for each in runtimes), *(each.title for each in hardware)])
    name = f"Prometheus scrape of {titles}" if titles else "Prometheus scrape"
    return Scrape(format=name, warnings=warnings, series=len(samples), runtimes=runtimes, hardware=hardware)


def _samples(document: Document) -> Iterator[Sample]:
    """Line by line, so that a fault has a place, and the parser renames no counter."""
    for number, line in enumerate(document.lines(), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        try:
            sample = next(iter(text_string_to_metric_families(line.partition(" # {")[0].strip()))).samples[0]
            value = float(sample.value)
        except (ValueError, IndexError, OverflowError, StopIteration):
            raise document.refuse('this is not a sample such as name{label="value"} 12.', number) from None
        if math.isfinite(value):
            yield {**{name: text for name, text in sample.labels.items() if text}, "__name__": sample.name}, value


def describe_scrape(parsed: Scrape) -> tuple[dict[str, Any], Section]:
    blocks: list[Block] = []
    for runtime in parsed.runtimes:
        rows = [["Models", ", ".join(runtime.models) or None]]
        rows += [[name.replace("_", " ").capitalize(), show(value, "count")] for name, value in runtime.counts.items()]
        blocks.append(table(runtime.title, ["Since it started", "Value"], [*rows, *_state_rows(runtime.state)]))
        columns = ["Latency", ("Count", "count"), *((name, "duration") for name in ("mean", *QUANTILES))]
        latencies = [[METRICS[m], d.count, d.mean, d.p50, d.p95, d.p99] for m, d in runtime.latency.items() if d.count]
        blocks += [table(f"{runtime.title} latencies", columns, latencies)] if latencies else []
    for each in parsed.hardware:
        rows = [["Devices", ", ".join([str(each.devices), *each.models])], *_state_rows(each.state)]
        blocks.append(table(each.title, ["Reading", "Value"], [*rows, *(["Unhealthy", t] for t in each.unhealthy)]))
    runtimes = [_flat(runtime) for runtime in parsed.runtimes]
    facts = {"series": parsed.series, "runtimes": runtimes, "hardware": parsed.hardware}
    return facts, Section(answer=plural(parsed.series, "series", "series"), blocks=blocks)


def _flat(runtime: ScrapedRuntime) -> dict[str, Any]:
    fields = asdict(runtime)
    return {**fields.pop("counts"), **fields.pop("state"), **fields}


def _state_rows(state: dict[str, float]) -> list[list[Any]]:
    return [[SIGNALS[name].label, show(value, SIGNALS[name].unit)] for name, value in state.items()]


READERS = {"saved Prometheus scrapes": read}
