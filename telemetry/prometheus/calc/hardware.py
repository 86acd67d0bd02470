"""Hardware signals: which devices belong to a group of replicas, and what they show together."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from telemetry.calc.histogram import Floats
from telemetry.calc.signals import SIGNALS
from telemetry.prometheus.calc.hardware_names import Exporter
from telemetry.prometheus.calc.names import Labels, first_label, label
from telemetry.prometheus.calc.parts import Part, Selection, has, host_of
from telemetry.prometheus.calc.samples import Flags, add_known, first_known, largest_known, mean_known, ratio
from telemetry.prometheus.calc.state import Seen
from telemetry.prometheus.calc.streams import HOST, NAMESPACE, POD

PROGRAM_XIDS = (13, 31, 43, 45, 68, 109)  # NVIDIA's codes for a fault of the program, and not of the device
SLOWED = 0x4 | 0x8 | 0x20 | 0x40 | 0x80  # NVML's reasons for a lower clock that are heat or power
HOT_C = {"dcgm": 90, "amd": 105}
GPU_MODEL = ("modelName", "card_model")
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
    name: str
    labels: dict[str, str]
    windows: int
    series: dict[str, list[Measured]] = field(default_factory=lambda: defaultdict(list))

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
                devices.setdefault(key, Device(each.exporter, name, each.labels, self.windows)).series[
                    each.measure
                ].append(each)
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


def signals_of(devices: Sequence[Device], windows: int) -> dict[str, Floats]:
    """A container's own figures come before its machine's."""
    by_kind: dict[str, dict[str, list[Floats]]] = {kind: defaultdict(list) for kind in READERS}
    for device in devices:
        for name, values in READERS[device.exporter.kind](device).items():
            by_kind[device.exporter.kind][name].append(values)
    across = {"sum": add_known, "mean": mean_known, "max": largest_known}
    together = [
        {name: across[SIGNALS[name].across](each, windows) for name, each in found.items()}
        for found in by_kind.values()
    ]
    return {name: first_known((found.get(name) for found in together), windows) for each in together for name in each}


def memory_of(gpu: Device) -> Floats:
    return first_known([gpu["memory_total"], gpu["memory_used"] + gpu["memory_free"]], gpu.windows)


def _gpu(device: Device) -> dict[str, Floats]:
    size, reasons = device.windows, device["throttle_reasons"]
    slowed = (np.nan_to_num(reasons).astype(np.int64) & SLOWED > 0) + reasons * 0
    throttled = np.minimum(np.fmax(device["thermal_throttling"], device["power_throttling"]), 1)
    errors = add_known([device.total("xid", "memory_errors", "remap_failure"), 1 - device["health"]], size)
    plain = ("gpu_use", "gpu_memory_busy", "gpu_watts", "gpu_temperature_c", "gpu_clock_mhz")
    return {name: device[name] for name in plain} | {
        "gpus": device.total(*device.series) * 0 + 1,
        "gpu_memory_use": ratio(device["memory_used"], memory_of(device)),
        "gpu_throttled": first_known([throttled, slowed], size),
        "gpu_errors": np.sign(errors),
        "interconnect_bytes_per_s": device.total("pcie_sent", "pcie_received", "link_sent", "link_received"),
    }


def _container(device: Device) -> dict[str, Floats]:
    return _traffic(device) | {
        "cpu_cores": device["cpu_cores"],
        "cpu_use": ratio(device["cpu_cores"], ratio(device["cpu_quota"], device["cpu_period"])),
        "cpu_throttled": ratio(device["throttled_periods"], device["periods"]),
        "memory_use": ratio(device["memory_used"], device["memory_total"]),
    }


def _node(device: Device) -> dict[str, Floats]:
    busy_cores, sizes = np.maximum(device["cores"] - device["idle_cores"], 0), device.each("storage_total")
    full = [1 - ratio(free, sizes[key]) for key, free in device.each("storage_free").items() if key in sizes]
    return _traffic(device) | {
        "cpu_cores": busy_cores,
        "cpu_use": ratio(busy_cores, device["cores"]),
        "cpu_watts": device["cpu_watts"],
        "memory_use": 1 - ratio(device["memory_free"], device["memory_total"]),
        "disk_busy": np.minimum(device["disk_busy"], 1),
        "storage_use": largest_known(full, device.windows),
        "interconnect_bytes_per_s": device.total("link_sent", "link_received"),
    }


def _traffic(device: Device) -> dict[str, Floats]:
    return {
        "network_bytes_per_s": device.total("network_sent", "network_received"),
        "disk_bytes_per_s": device.total("disk_read", "disk_written"),
    }


READERS = {"gpu": _gpu, "container": _container, "node": _node}


def found_on(devices: Sequence[Device]) -> Seen:
    """The machines and GPU models in use, and what is wrong with each device."""
    seen: Seen = {}
    for device in devices:
        found = [(("unhealthy", f"{device.name}: {fault}"), windows) for fault, windows in _faults(device)]
        if device.exporter.kind == "gpu":
            present = ~np.isnan(device.total(*device.series))
            named = {"gpu_node": host_of(device.labels), "device": first_label(device.labels, GPU_MODEL)}
            found += [((kind, text), present) for kind, text in named.items() if text]
        for key, windows in found:
            seen[key] = seen.get(key, False) | windows
    return seen


def _faults(device: Device) -> Iterator[tuple[str, Flags]]:
    xid = device["xid"]
    for code in np.unique(xid[(xid > 0) & ~np.isin(xid, PROGRAM_XIDS)]):
        yield f"XID error {code:.0f}", xid == code
    yield "uncorrectable memory errors", device["memory_errors"] > 0
    yield "failed to remap a memory row", device["remap_failure"] > 0
    yield "reported as unhealthy", device["health"] < 1
    yield "slowed down by heat", device["thermal_throttling"] > 0.05
    yield "killed for lack of memory", device["oom_kills"] > 0
    if hot_c := HOT_C.get(device.exporter.key):
        yield f"at {hot_c} °C or more", device["gpu_temperature_c"] >= hot_c
