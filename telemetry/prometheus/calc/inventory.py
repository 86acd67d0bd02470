"""The devices that exporters list, and which of them belong to a group of replicas."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from telemetry.calc.histogram import Floats
from telemetry.prometheus.calc.hardware_names import Exporter
from telemetry.prometheus.calc.names import Labels, first_label, label
from telemetry.prometheus.calc.parts import Part, Selection, has, host_of
from telemetry.prometheus.calc.samples import Flags, add_known, first_known, largest_known
from telemetry.prometheus.calc.streams import HOST, NAMESPACE, POD

PARTS_OF_A_DEVICE = ("device", "mountpoint")


@dataclass(frozen=True)
class Measured:
    """One series of an exporter, window by window."""

    source: int
    exporter: Exporter
    measure: str
    way: int  # its place in its row of the table: the lower is read
    labels: dict[str, str]
    values: Floats


@dataclass(eq=False)
class Device:
    """A GPU, a machine or a container, however many times it is listed."""

    exporter: Exporter
    key: tuple[object, ...]
    name: str
    labels: dict[str, str]
    windows: int
    series: dict[str, list[Measured]] = field(default_factory=lambda: defaultdict(list))
    share: Floats | float = 1  # under 1 in the windows in which other pools have it too

    @cached_property
    def present(self) -> Flags:
        return ~np.isnan(add_known((each.values for same in self.series.values() for each in same), self.windows))

    def __getitem__(self, measure: str) -> Floats:
        """Time slices, MIG instances and second scrape jobs repeat a value, so the largest is taken."""
        series = self.series.get(measure, [])
        ways = sorted({each.way for each in series})
        return first_known((self._largest([s for s in series if s.way == way]) for way in ways), self.windows)

    def each(self, measure: str) -> dict[tuple[str, ...], Floats]:
        """For each disk or file system."""
        return {tuple(s.labels.get(n, "") for n in PARTS_OF_A_DEVICE): s.values for s in self.series.get(measure, [])}

    def total(self, *measures: str) -> Floats:
        return add_known(map(self.__getitem__, measures), self.windows)

    def _largest(self, series: list[Measured]) -> Floats:
        slices = defaultdict(list)
        for each in series:
            has_own_memory = each.measure.startswith("memory_")
            slices[first_label(each.labels, ("GPU_I_ID", "gpu_partition_id")) if has_own_memory else ""].append(each)
        return add_known(
            (largest_known((s.values for s in same), self.windows) for same in slices.values()), self.windows
        )


@dataclass(eq=False)
class Listing:
    """The series of an exporter that have the same labels."""

    source: int
    exporter: Exporter
    labels: dict[str, str]
    series: list[Measured] = field(default_factory=list)

    @cached_property
    def hosts(self) -> set[str]:
        return hosts_of(self.labels)

    @cached_property
    def pod(self) -> tuple[str, str]:
        return first_label(self.labels, NAMESPACE), first_label(self.labels, POD)


class Inventory:
    """The exporters' series, found by label, by pod or by machine."""

    def __init__(self, series: Sequence[Measured], windows: int) -> None:
        found: dict[tuple[object, ...], Listing] = {}
        for each in series:
            key = (each.source, each.exporter.key, frozenset(each.labels.items()))
            found.setdefault(key, Listing(each.source, each.exporter, each.labels)).series.append(each)
        self.listings, self.windows = list(found.values()), windows

    def devices(
        self, stated: Sequence[Selection], implied: Sequence[Selection], parts: Sequence[Part], shared_hosts: set[str]
    ) -> list[Device]:
        """For each exporter: those of a pool's match, or else of its replicas' pods and machines, or else of its
        classes' matches.
        """
        chosen = self.matching(stated)
        sources = {source for selection in [*stated, *implied] for source in selection.sources}
        for found in (self.under(parts, sources, shared_hosts, chosen), self.matching(implied)):
            covered = {listing.exporter for listing in chosen}
            chosen += [listing for listing in found if listing.exporter not in covered]
        return self.gathered(chosen)

    def gathered(self, listings: Sequence[Listing]) -> list[Device]:
        devices: dict[tuple[object, ...], Device] = {}
        for listing in listings:
            key, name = _identity(listing)
            for each in listing.series:
                device = devices.setdefault(key, Device(each.exporter, key, name, each.labels, self.windows))
                device.series[each.measure].append(each)
        return list(devices.values())

    def matching(self, selections: Sequence[Selection]) -> list[Listing]:
        return [listing for listing in self.listings if any(_fits(listing, selection) for selection in selections)]

    def under(
        self, parts: Sequence[Part], sources: Collection[int], shared_hosts: set[str], known: Sequence[Listing] = ()
    ) -> list[Listing]:
        engines = [part.process.labels for part in parts if not part.process.runtime.is_gateway]
        pods: dict[str, set[str]] = defaultdict(set)
        for labels in engines:
            if pod := first_label(labels, POD):
                pods[pod].add(first_label(labels, NAMESPACE))
        mine = [listing for listing in self.listings if listing.source in sources]
        by_pod = [listing for listing in mine if listing.exporter.kind != "node" and _in_pods(listing, pods)]
        placed = {listing.exporter for listing in by_pod}
        hosts = set().union(*map(hosts_of, engines), *(listing.hosts for listing in [*known, *by_pod]))
        on_hosts = [listing for listing in mine if listing.exporter not in placed and listing.hosts & hosts]
        return by_pod + [listing for listing in on_hosts if _goes_with_host(listing, shared_hosts, bool(pods))]


def hosts_of(labels: Labels) -> set[str]:
    """Every name by which its machine may be known."""
    names = [*(label(labels, name) for name in HOST), host_of({"instance": label(labels, "instance")})]
    return {name if name.replace(".", "").isdigit() else name.partition(".")[0] for name in names} - {""}


def _fits(listing: Listing, selection: Selection) -> bool:
    def fits(name: str, value: str) -> bool:
        names = HOST if name in HOST else (name,)
        return any(has(listing.labels, each, value) for each in names)

    match = selection.match
    return bool(match) and listing.source in selection.sources and all(fits(*item) for item in match.items())


def _in_pods(listing: Listing, pods: dict[str, set[str]]) -> bool:
    namespace, pod = listing.pod
    return pod in pods and (not namespace or not pods[pod].isdisjoint({namespace, ""}))


def _goes_with_host(listing: Listing, shared_hosts: set[str], is_in_pods: bool) -> bool:
    """A GPU does only when no pod has it and no other replicas run on its machine."""
    if listing.exporter.kind == "gpu":
        return not listing.hosts & shared_hosts and not (is_in_pods and "exported_pod" in listing.labels)
    return listing.exporter.kind == "node"


def _identity(listing: Listing) -> tuple[tuple[object, ...], str]:
    labels, kind = listing.labels, listing.exporter.kind
    place = (kind, labels.get("cluster"), host_of(labels))
    if kind == "node":
        return place, host_of(labels)
    if kind == "container":
        pod, container = first_label(labels, POD), label(labels, "container")
        return (kind, labels.get("cluster"), first_label(labels, NAMESPACE), pod, container), pod or container
    number = first_label(labels, ("gpu", "gpu_id", "device"))
    name = " on ".join(filter(None, [f"GPU {number}".strip(), host_of(labels)]))
    unique = labels.get("UUID") or (labels.get("serial_number") and (labels["serial_number"], number))
    return ((kind, unique) if unique else (*place, number)), name
