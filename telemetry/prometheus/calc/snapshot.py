"""One saved scrape, read by the same tables as a source: its counters are all that its process has done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from telemetry.calc.percentiles import Distribution, describe
from telemetry.calc.targets import METRICS
from telemetry.calc.windows import WINDOW_S, Tally
from telemetry.prometheus.calc import hardware
from telemetry.prometheus.calc.copies import Target
from telemetry.prometheus.calc.counting import count
from telemetry.prometheus.calc.edges import Process, process_of
from telemetry.prometheus.calc.hardware_names import EXPORTERS
from telemetry.prometheus.calc.inventory import Inventory, Measured
from telemetry.prometheus.calc.life import History, life_of
from telemetry.prometheus.calc.names import Runtime
from telemetry.prometheus.calc.parts import Part, Selection, parts_of
from telemetry.prometheus.calc.runtimes import RUNTIMES
from telemetry.prometheus.calc.samples import Chunk, Samples
from telemetry.prometheus.calc.state import Seen, load_of, running_of
from telemetry.prometheus.calc.streams import Streams, named

Sample = tuple[dict[str, str], float]  # its labels hold its name
CHUNK, SCRAPED_S = Chunk(0, WINDOW_S), np.array([WINDOW_S - 1.0])
COUNTS = ("rejected", "failed", "completed", "input_tokens", "output_tokens", "cached_tokens")


@dataclass(frozen=True)
class ScrapedRuntime:
    runtime: str
    title: str
    models: list[str]
    counts: dict[str, float | None]
    state: dict[str, float]
    latency: dict[str, Distribution]
    settings: dict[str, str]
    limits: str


@dataclass(frozen=True)
class ScrapedHardware:
    exporter: str
    title: str
    devices: int
    models: list[str]
    state: dict[str, float]
    unhealthy: list[str]


def runtimes_in(samples: Sequence[Sample]) -> Iterator[ScrapedRuntime]:
    for runtime in RUNTIMES.values():
        if parts := parts_of(_processes(runtime, samples), [Selection([0], {})]):
            yield _described(runtime, parts)


def _processes(runtime: Runtime, samples: Sequence[Sample]) -> Iterator[Process]:
    series = [
        named(Samples(labels, SCRAPED_S, np.array([value])), runtime, labels["__name__"])
        for labels, value in samples
        if labels["__name__"] in runtime.spellings and labels.get(runtime.required_label or "__name__")
    ]
    series = [each for each in series if len(each.times_s)]
    streams = Streams(0, runtime, series)
    for each in series:
        stream = streams.of(each.labels)
        stream.raw.append(each)
        stream.witnesses.append(each)
        stream.means += [replace(each, times_s=CHUNK.ends_s)] if each.name in runtime.gauge_names else []
    for stream in streams:
        yield process_of(replace(life_of(Target([stream]), History(0, 0, 0)), is_new=True), CHUNK)


def _described(runtime: Runtime, parts: list[Part]) -> ScrapedRuntime:
    tally = next((window.tally for window in count(parts, CHUNK).windows), Tally())
    load, seen = _known(load_of(parts, 1)), running_of(parts)
    return ScrapedRuntime(
        runtime=runtime.key,
        title=runtime.title,
        models=_texts(seen, "model"),
        counts={name: getattr(tally, name) for name in COUNTS},
        state={name: load[name] for name in ("running", "waiting", "kv_use", "cache_hit") if name in load},
        latency={metric: describe(tally.histograms.get(metric)) for metric in METRICS},
        settings={name: value for name, _, value in (text.partition(" = ") for text in _texts(seen, "setting"))},
        limits=runtime.limits,
    )


def hardware_in(samples: Sequence[Sample]) -> Iterator[ScrapedHardware]:
    """One scrape shows levels, and no rates."""
    for exporter in EXPORTERS.values():
        probes = list(exporter.probes({labels["__name__"] for labels, _ in samples}))
        measured = [
            Measured(0, exporter, measure, way, labels, np.array([value * probe.scale if is_level else np.nan]))
            for measure, way, probe, name in probes
            for is_level in [probe.how not in ("rate", "series")]
            for labels, value in samples
            if labels["__name__"] == name and probe.accepts(labels)
        ]
        inventory = Inventory(measured, 1)
        if devices := inventory.gathered(inventory.listings):
            seen, state = hardware.found_on(devices), _known(hardware.signals_of(devices, 1))
            models, unhealthy = _texts(seen, "device"), _texts(seen, "unhealthy")
            yield ScrapedHardware(exporter.key, exporter.title, len(devices), models, state, unhealthy)


def _known(signals: dict[str, np.ndarray]) -> dict[str, float]:
    return {name: float(values[0]) for name, values in signals.items() if np.isfinite(values[0])}


def _texts(seen: Seen, wanted: str) -> list[str]:
    return sorted(text for (kind, text), windows in seen.items() if kind == wanted and windows.any())
