"""What each exporter calls its metrics. Each table names the source that it was taken from."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from telemetry.prometheus.calc.names import Metric, NameTable

MIB = 2**20


@dataclass(frozen=True)
class Probe(Metric):
    """A hardware metric, and how a window is made of it."""

    how: Literal["mean", "max", "last", "rate", "series"] = "mean"  # "series" counts them
    over: tuple[str, ...] = ()  # labels that the server adds up, to keep its answer small


@dataclass(frozen=True, eq=False, kw_only=True)
class Exporter(NameTable):
    kind: Literal["gpu", "node", "container"]

    def probes(self, names: Collection[str]) -> Iterator[tuple[str, int, Probe, str]]:
        """Those whose metric is among `names`, each with its measure, its place in that row, and its stored name."""
        for measure, probes in self.metrics.items():
            for way, probe in enumerate(probes):
                assert isinstance(probe, Probe)
                yield from ((measure, way, probe, name) for name in self.spelled(probe) if name in names)


# NVIDIA/dcgm-exporter: etc/default-counters.csv. Version 4.9 renamed most fields, and moved them to base units.
DCGM = Exporter(
    key="dcgm",
    title="NVIDIA DCGM",
    kind="gpu",
    prefixes=("DCGM_FI_",),
    table={
        "gpu_use": (
            Probe("DEV_GPU_UTIL", scale=0.01),
            Probe("DEV_GPU_UTIL_RATIO"),
            Probe("PROF_GR_ENGINE_UTIL_RATIO", formerly=("PROF_GR_ENGINE_ACTIVE",)),
        ),
        "gpu_memory_busy": (
            Probe("PROF_DRAM_UTIL_RATIO", formerly=("PROF_DRAM_ACTIVE",)),
            Probe("DEV_MEM_COPY_UTIL", scale=0.01),
            Probe("DEV_MEMORY_UTIL_RATIO"),
        ),
        "memory_used": (Probe("DEV_FB_USED", scale=MIB), Probe("DEV_FB_USED_BYTES")),
        "memory_free": (Probe("DEV_FB_FREE", scale=MIB), Probe("DEV_FB_FREE_BYTES")),
        "gpu_watts": (
            Probe("DEV_BOARD_POWER_WATTS", formerly=("DEV_POWER_USAGE",)),
            Probe("DEV_TOTAL_ENERGY_CONSUMPTION", scale=1e-3, how="rate"),
            Probe("DEV_GPU_ENERGY_JOULES_TOTAL", how="rate"),
        ),
        "gpu_temperature_c": Probe("DEV_GPU_TEMP_CELSIUS", formerly=("DEV_GPU_TEMP",)),
        "gpu_clock_mhz": (Probe("DEV_SM_CLOCK"), Probe("DEV_SM_CLOCK_HERTZ", scale=1e-6)),
        "thermal_throttling": (
            Probe("DEV_THERMAL_VIOLATION", scale=1e-9, how="rate"),
            Probe("DEV_GPU_THERMAL_THROTTLE_SECONDS_TOTAL", how="rate"),
        ),
        "power_throttling": (
            Probe("DEV_POWER_VIOLATION", scale=1e-9, how="rate"),
            Probe("DEV_GPU_POWER_THROTTLE_SECONDS_TOTAL", how="rate"),
        ),
        "throttle_reasons": Probe("DEV_CLOCKS_EVENT_REASONS", formerly=("DEV_CLOCK_THROTTLE_REASONS",), how="last"),
        "xid": Probe("DEV_XID_ERROR", formerly=("DEV_XID_ERRORS",), how="max"),
        "memory_errors": Probe("DEV_ECC_DBE_VOL_TOTAL", how="max"),
        "remap_failure": Probe("DEV_ROW_REMAP_FAILED", formerly=("DEV_ROW_REMAP_FAILURE",), how="max"),
        "pcie_sent": Probe("PROF_PCIE_TX_BYTES"),
        "pcie_received": Probe("PROF_PCIE_RX_BYTES"),
        "link_sent": Probe("PROF_NVLINK_TX_BYTES"),
        "link_received": Probe("PROF_NVLINK_RX_BYTES"),
    },
)

# ROCm/device-metrics-exporter: docs/configuration/metricslist.md
AMD = Exporter(
    key="amd",
    title="AMD device metrics",
    kind="gpu",
    prefixes=("amd_", ""),
    table={
        "gpu_use": Probe("gpu_gfx_activity", scale=0.01),
        "gpu_memory_busy": Probe("gpu_umc_activity", scale=0.01),
        "memory_used": Probe("gpu_used_vram", scale=MIB),
        "memory_total": Probe("gpu_total_vram", scale=MIB),
        "gpu_watts": (
            Probe("gpu_power_usage"),
            Probe("gpu_package_power"),
            Probe("gpu_average_package_power"),
            Probe("gpu_energy_consumed", scale=1e-6, how="rate"),
        ),
        "gpu_temperature_c": (Probe("gpu_junction_temperature"), Probe("gpu_edge_temperature")),
        "health": Probe("gpu_health"),
        "memory_errors": Probe("gpu_ecc_uncorrect_total", how="rate"),
        "pcie_sent": Probe("pcie_bandwidth", scale=1e6 / 8),
        "link_sent": Probe("gpu_xgmi_link_tx", scale=1e3, how="rate", over=("link_index",)),
        "link_received": Probe("gpu_xgmi_link_rx", scale=1e3, how="rate", over=("link_index",)),
    },
)

# prometheus/node_exporter: collector/
VIRTUAL = {"device": "lo|(veth|cali|cni|docker|br-|flannel|lxc|cilium|tunl|vxlan|bond).*"}
DISKS = {"device": "(dm-|loop|md).*"}
NODE = Exporter(
    key="node",
    title="node_exporter",
    kind="node",
    prefixes=("node_",),
    table={
        "idle_cores": Probe("cpu_seconds_total", only={"mode": "idle"}, how="rate", over=("cpu", "mode")),
        "cores": Probe("cpu_seconds_total", only={"mode": "idle"}, how="series", over=("cpu", "mode")),
        "memory_total": Probe("memory_MemTotal_bytes"),
        "memory_free": Probe("memory_MemAvailable_bytes"),
        "disk_busy": Probe("disk_io_time_seconds_total", how="rate"),
        "disk_read": Probe("disk_read_bytes_total", never=DISKS, how="rate", over=("device",)),
        "disk_written": Probe("disk_written_bytes_total", never=DISKS, how="rate", over=("device",)),
        "storage_total": Probe("filesystem_size_bytes", never={"fstype": "tmpfs|overlay|squashfs"}),
        "storage_free": Probe("filesystem_avail_bytes", never={"fstype": "tmpfs|overlay|squashfs"}),
        "network_sent": Probe("network_transmit_bytes_total", never=VIRTUAL, how="rate", over=("device",)),
        "network_received": Probe("network_receive_bytes_total", never=VIRTUAL, how="rate", over=("device",)),
        "link_sent": Probe("infiniband_port_data_transmitted_bytes_total", how="rate", over=("device", "port")),
        "link_received": Probe("infiniband_port_data_received_bytes_total", how="rate", over=("device", "port")),
        "cpu_watts": Probe("rapl_package_joules_total", how="rate", over=("index", "path")),
    },
)

# google/cadvisor: docs/storage/prometheus.md. A series without a container is the total of a parent group.
PARENTS = {"container": "|POD"}
CADVISOR = Exporter(
    key="cadvisor",
    title="cAdvisor",
    kind="container",
    prefixes=("container_",),
    table={
        "cpu_cores": Probe("cpu_usage_seconds_total", never=PARENTS, how="rate", over=("cpu",)),
        "cpu_quota": Probe("spec_cpu_quota", never=PARENTS),
        "cpu_period": Probe("spec_cpu_period", never=PARENTS),
        "periods": Probe("cpu_cfs_periods_total", never=PARENTS, how="rate"),
        "throttled_periods": Probe("cpu_cfs_throttled_periods_total", never=PARENTS, how="rate"),
        "memory_used": Probe("memory_working_set_bytes", never=PARENTS),
        "memory_total": Probe("spec_memory_limit_bytes", never=PARENTS),
        "oom_kills": Probe("oom_events_total", never=PARENTS, how="rate"),
        "disk_read": Probe("fs_reads_bytes_total", never=PARENTS, how="rate", over=("device",)),
        "disk_written": Probe("fs_writes_bytes_total", never=PARENTS, how="rate", over=("device",)),
        "network_sent": Probe("network_transmit_bytes_total", only={"pod": ".+"}, how="rate", over=("interface",)),
        "network_received": Probe("network_receive_bytes_total", only={"pod": ".+"}, how="rate", over=("interface",)),
    },
)

EXPORTERS = {exporter.key: exporter for exporter in (DCGM, AMD, NODE, CADVISOR)}
