"""GPUs and CPUs. A GPU's figures are its maker's, without sparsity. A CPU stands for one socket of its family."""

import re
from dataclasses import dataclass, replace

from capacity.display.units import count


@dataclass(frozen=True)
class Device:
    name: str
    kind: str
    memory_gb: float
    bandwidth_gb_s: float
    tflops: float  # of 16-bit matrix arithmetic
    has_fp8: bool = False


DEVICES = [
    Device("B300", "gpu", 288, 8000, 2250, True),
    Device("B200", "gpu", 180, 8000, 2250, True),
    Device("H200", "gpu", 141, 4800, 989, True),
    Device("GH200", "gpu", 96, 4000, 989, True),
    Device("H100", "gpu", 80, 3350, 989, True),
    Device("H100 PCIe", "gpu", 80, 2000, 756, True),
    Device("H20", "gpu", 96, 4000, 148, True),
    Device("A100", "gpu", 80, 2039, 312),
    Device("A100 40GB", "gpu", 40, 1555, 312),
    Device("RTX PRO 6000", "gpu", 96, 1792, 500, True),
    Device("L40S", "gpu", 48, 864, 362, True),
    Device("A40", "gpu", 48, 696, 150),
    Device("RTX 4090", "gpu", 24, 1008, 165, True),
    Device("A10", "gpu", 24, 600, 125),
    Device("A10G", "gpu", 24, 600, 70),
    Device("L4", "gpu", 24, 300, 121, True),
    Device("V100", "gpu", 32, 900, 125),
    Device("T4", "gpu", 16, 320, 65),
    Device("MI355X", "gpu", 288, 8000, 2500, True),
    Device("MI325X", "gpu", 256, 6000, 1307, True),
    Device("MI300X", "gpu", 192, 5300, 1307, True),
    # Bandwidth is channels x transfers x 8 bytes. Memory and arithmetic vary by machine, and these are round figures.
    Device("Xeon", "cpu", 256, 307, 60),  # 8 x DDR5-4800, with AMX
    Device("EPYC", "cpu", 256, 461, 24),  # 12 x DDR5-4800
    Device("Graviton", "cpu", 128, 307, 16),  # 8 x DDR5-4800
    Device("Server CPU", "cpu", 128, 205, 10),  # 8 x DDR4-3200
    Device("Desktop CPU", "cpu", 64, 90, 4),  # 2 x DDR5-5600
]
OTHER_NAMES = {
    "gb200": "b200",
    "gb300": "b300",
    "ryzen": "desktop cpu",
    "desktop": "desktop cpu",
    "laptop": "desktop cpu",
}


def listed_device(name: str, kind: str = "") -> Device | None:
    """The device in a name such as h100x8, 8xH100 or NVIDIA-A100-SXM4-40GB."""
    text = name.lower()
    text += "".join(f" {usual}" for other, usual in OTHER_NAMES.items() if other in text)

    def is_named(device: Device) -> bool:
        """L4 is not in l40s, nor H200 in gh200."""
        words = device.name.lower().split()
        return all(
            re.search(rf"{'(?<![a-wyz])' if at == 0 else ''}{word}(?!\d)" if word[-1].isdigit() else word, text)
            for at, word in enumerate(words)
        )

    named = [device for device in DEVICES if kind in ("", device.kind) and is_named(device)]
    return max(named, key=lambda device: len(device.name), default=None)


def device_named(
    name: str,
    kind: str = "",
    memory_gb: float | None = None,
    bandwidth_gb_s: float | None = None,
    tflops: float | None = None,
) -> tuple[Device | None, list[str]]:
    """The device, and what was assumed to find it. Stated figures win over the name."""
    device = listed_device(name, kind)
    if device and device.name == "A100" and memory_gb == 40:
        device = listed_device("A100 40GB")
    why = "by its name"
    if device is None and kind == "cpu":
        device, why = listed_device("Server CPU"), "since its name does not say"
    elif device is None and memory_gb:
        gpus = [gpu for gpu in DEVICES if gpu.kind == "gpu"]
        device = min(gpus, key=lambda gpu: (abs(gpu.memory_gb - memory_gb), gpu.bandwidth_gb_s))
        why = "the slowest GPU with such memory, since its name does not say"
    if device is None:
        return None, []
    stated = replace(
        device,
        memory_gb=memory_gb or device.memory_gb,
        bandwidth_gb_s=bandwidth_gb_s or device.bandwidth_gb_s,
        tflops=tflops or device.tflops,
    )
    figures = f"{count(stated.memory_gb)} GB, {count(stated.bandwidth_gb_s)} GB/s and {count(stated.tflops)} TFLOPS"
    if memory_gb and bandwidth_gb_s and tflops:
        return stated, [f"Each device has {figures}, as stated."]
    return stated, [f"The hardware {name} is taken as {device.name}, {why}: {figures}."]
