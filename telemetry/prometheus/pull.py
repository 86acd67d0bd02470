"""Reading one chunk of time from a source."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from telemetry.calc.windows import WINDOW_S
from telemetry.prometheus.calc import vllm
from telemetry.prometheus.calc.edges import Life, Samples, increases, life_of, window_of
from telemetry.prometheus.client import Client, selector

LOOKBACK_S = 3600  # for the value from which each series rises


@dataclass(frozen=True)
class Chunk:
    tracks: dict[str, list[vllm.Track]]
    scrapes: list[vllm.Track]  # for each process: whether it was scraped in each window

    def matching(self, matches: list[Mapping[str, str]]) -> "Chunk":
        """The series that any of `matches` selects, each once."""

        def chosen(tracks: list[vllm.Track]) -> list[vllm.Track]:
            return [track for track in tracks if any(match.items() <= track.labels.items() for match in matches)]

        return Chunk({name: chosen(tracks) for name, tracks in self.tracks.items()}, chosen(self.scrapes))


def pull(client: Client, start_s: int, end_s: int) -> Chunk:
    read_from_s, count = start_s - LOOKBACK_S, (end_s - start_s) // WINDOW_S
    tracks: dict[str, list[vllm.Track]] = {name: [] for name in [*vllm.COUNTERS, *vllm.GAUGES.values()]}
    witnesses = client.raw(selector(vllm.WITNESS, {}), read_from_s, end_s)
    if not witnesses:
        return Chunk(tracks, [])
    start_times = {s.process: s for s in client.raw(selector("process_start_time_seconds", {}), read_from_s, end_s)}
    lives = {witness.process: life_of(witness, start_times.get(witness.process), read_from_s) for witness in witnesses}

    for name in vllm.COUNTERS:
        for series in _counter(client, name, lives, read_from_s, end_s):
            tracks[name].append(vllm.Track(series.labels, increases(series, lives[series.process], start_s, count)))
    for name in vllm.GAUGES.values():
        for series in client.at_edges("avg_over_time", selector(name, {}), start_s, end_s):
            means = np.full(count, np.nan)
            means[window_of(series.times_s, start_s)] = series.values
            tracks[name].append(vllm.Track(series.labels, means))
    return Chunk(
        tracks,
        [
            vllm.Track(w.labels, np.isin(np.arange(count), window_of(w.times_s, start_s)).astype(float))
            for w in witnesses
        ],
    )


def _counter(
    client: Client, name: str, lives: Mapping[tuple[tuple[str, str], ...], Life], start_s: int, end_s: int
) -> list[Samples]:
    """At the window edges, except for a process that restarted or was first seen, which is read scrape by scrape."""
    unsteady = [
        process for process, life in lives.items() if len(life.restarts_s) or life.scrapes_s[0] > start_s + WINDOW_S
    ]
    steady = client.at_edges("last_over_time", selector(name, {}), start_s, end_s)
    found = [series for series in steady if series.process in lives and series.process not in unsteady]
    for process in unsteady:
        found += [
            series for series in client.raw(selector(name, dict(process)), start_s, end_s) if series.process == process
        ]
    return found
