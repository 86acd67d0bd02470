"""What one chunk of time means for each class and pool."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from telemetry.calc.histogram import Floats
from telemetry.calc.signals import State
from telemetry.calc.windows import Window
from telemetry.prometheus.calc import hardware
from telemetry.prometheus.calc.counting import count, requests_of
from telemetry.prometheus.calc.edges import Process
from telemetry.prometheus.calc.inventory import Device, Inventory, Measured, hosts_of
from telemetry.prometheus.calc.parts import Part, Selection, parts_of
from telemetry.prometheus.calc.samples import Chunk, Flags
from telemetry.prometheus.calc.sharing import Holding, Sharing
from telemetry.prometheus.calc.state import Seen, load_of, running_of, states_of


@dataclass(frozen=True)
class ClassSpec:
    id: int
    name: str
    selection: Selection
    pools: tuple[int, ...]


@dataclass(frozen=True)
class PoolSpec:
    id: int
    name: str
    selection: Selection  # its own match, which may be empty


@dataclass
class Outcome:
    windows: list[Window] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    seen: Seen = field(default_factory=dict)
    served: dict[int, tuple[Floats, Floats]] = field(default_factory=dict)  # by class: requests, and those repeated

    @property
    def starts_s(self) -> list[int]:
        """Of the windows of which anything is known."""
        return [window.start_s for window in self.windows] + [state.start_s for state in self.states]

    def note(self, kind: str, text: str, windows: Flags) -> None:
        self.seen[kind, text] = self.seen.get((kind, text), False) | windows

    def warn(self, text: str, windows: Flags) -> None:
        self.note("warning", text, windows)


class Fleet:
    def __init__(self, chunk: Chunk, processes: Sequence[Process], measured: Sequence[Measured]) -> None:
        self.chunk, self.processes = chunk, processes
        self.inventory = Inventory(measured, len(chunk))
        engines = [process for process in processes if not process.runtime.is_gateway and process.active.any()]
        self.hosts = {Part(process, []).replica: hosts_of(process.labels) for process in engines}

    def sharing(self, pools: Sequence[PoolSpec], classes: Sequence[ClassSpec]) -> Sharing:
        holdings = {}
        for pool in pools:
            members = _members(pool, classes)
            selections = [selection for spec in members for selection in self._reach(spec, pool)]
            parts = parts_of(self.processes, selections if members or not pool.selection.match else [pool.selection])
            whole = [spec.selection for spec in members if len(spec.pools) == 1]
            holdings[pool.id] = Holding(pool.name, parts, self.devices(parts, [pool.selection], whole))
        return Sharing(holdings)

    def of_class(self, spec: ClassSpec, pools: Sequence[PoolSpec], sharing: Sharing) -> Outcome:
        """A class with one pool has that pool's hardware."""
        if not (parts := parts_of(self.processes, [spec.selection])):
            return Outcome()
        own = [pool.selection for pool in pools if spec.pools == (pool.id,)]
        devices = self.devices(parts, own, [spec.selection])
        counted = count(parts, self.chunk)
        outcome = self._state(parts, sharing.split(devices, spec.pools) if spec.pools else devices)
        outcome.windows = counted.windows
        outcome.seen = {}
        for part in parts:
            outcome.note("runtime", part.process.runtime.key, part.process.active)
        for text, windows in counted.warnings.items():
            outcome.warn(text, windows)
        for part in parts:
            for text in part.process.warnings:
                outcome.warn(text, part.process.active)
        return outcome

    def of_pool(self, pool: PoolSpec, classes: Sequence[ClassSpec], sharing: Sharing) -> Outcome:
        members, holding = _members(pool, classes), sharing.holdings[pool.id]
        reach = {spec.id: self._reach(spec, pool) for spec in members}
        outcome = self._state(holding.parts, sharing.split(holding.devices, [pool.id]))
        for text, windows in sharing.warnings(pool.id):
            outcome.warn(text, windows)
        if len(members) > 1 or any(len(spec.pools) > 1 for spec in members):
            self._add_served(outcome, members, reach)
        for spec in members:
            if not reach[spec.id] and not pool.selection.match:
                text = f"{spec.name} has several pools. Give this one a match, so that its replicas can be told apart."
                outcome.warn(text, self._active(parts_of(self.processes, [spec.selection])))
        return outcome

    def devices(self, parts: Sequence[Part], stated: Sequence[Selection], implied: Sequence[Selection]) -> list[Device]:
        own = {part.replica for part in parts}
        shared_hosts = {host for replica, hosts in self.hosts.items() if replica not in own for host in hosts}
        return self.inventory.devices(stated, implied, parts, shared_hosts)

    def _reach(self, spec: ClassSpec, pool: PoolSpec) -> list[Selection]:
        """The part of a class that a pool serves: by the pool's labels on its engines, or else on their hardware."""
        own, match = spec.selection, pool.selection.match
        if len(spec.pools) == 1:
            return [own]
        if not match:
            return []
        both = Selection(own.sources, {**match, **own.match})
        if all(own.match.get(name, value) == value for name, value in match.items()) and parts_of(
            self.processes, [both]
        ):
            return [both]
        mine = set(self.inventory.matching([pool.selection]))
        return [
            Selection(own.sources, {**part.process.copies[0][1], **own.match})
            for part in parts_of(self.processes, [own])
            if mine.intersection(self.inventory.under([part], pool.selection.sources, set()))
        ]

    def _add_served(self, outcome: Outcome, members: list[ClassSpec], reach: dict[int, list[Selection]]) -> None:
        """Broader classes come first. What a class adds to those before it is all that the pool has not counted."""
        size, before = len(self.chunk), list[ClassSpec]()
        parts = {spec.id: parts_of(self.processes, reach[spec.id]) for spec in members}
        processes = {id_: {part.process for part in each} for id_, each in parts.items()}

        def requests(specs: list[ClassSpec]) -> Floats:
            together = parts_of(self.processes, [selection for spec in specs for selection in reach[spec.id]])
            return np.nan_to_num(requests_of(together, size))

        for spec in members:
            own, repeated = requests_of(parts[spec.id], size), np.zeros(size)
            if near := [other for other in before if processes[other.id] & processes[spec.id]]:
                repeated = np.round(np.nan_to_num(own) + requests(near) - requests([*near, spec]), 6).clip(0)
                text = f"{spec.name} matches the same series as {', '.join(other.name for other in near)}."
                outcome.warn(f"{text} The pool counts them once.", repeated > 0)
            outcome.served[spec.id] = own, repeated
            before.append(spec)

    def _state(self, parts: Sequence[Part], devices: Sequence[Device]) -> Outcome:
        size = len(self.chunk)
        seen = running_of(parts) | hardware.found_on(devices)
        signals = load_of(parts, size) | hardware.signals_of(devices, size)
        replicas = np.round(signals.get("replicas", np.full(size, np.nan)))
        seen |= {("replicas", f"{number:.0f}"): replicas == number for number in np.unique(replicas[replicas >= 0])}
        return Outcome(states=states_of(signals, seen, self.chunk), seen=seen)

    def _active(self, parts: Sequence[Part]) -> Flags:
        return np.any([np.zeros(len(self.chunk)), *(part.process.active for part in parts)], axis=0)


def _members(pool: PoolSpec, classes: Sequence[ClassSpec]) -> list[ClassSpec]:
    return sorted((c for c in classes if pool.id in c.pools), key=lambda c: (len(c.selection.match), c.id))
