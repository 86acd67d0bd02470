"""Devices and replicas that several pools have at once."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from telemetry.prometheus.calc.inventory import Device
from telemetry.prometheus.calc.parts import Part
from telemetry.prometheus.calc.samples import Flags


@dataclass(frozen=True)
class Holding:
    """What one pool runs on."""

    name: str
    parts: list[Part]
    devices: list[Device]


class Sharing:
    def __init__(self, holdings: dict[int, Holding]) -> None:
        self.holdings = holdings
        self._holders: dict[object, dict[int, Flags]] = defaultdict(dict)  # by device or replica, then by pool
        for pool_id, holding in holdings.items():
            for device in holding.devices:
                self._holders[device.key][pool_id] = device.present
            for part in (part for part in holding.parts if not part.process.runtime.is_gateway):
                holders = self._holders[part.replica]
                holders[pool_id] = holders.get(pool_id, False) | part.process.active

    def split(self, devices: Sequence[Device], pool_ids: Collection[int]) -> list[Device]:
        """Each with the share of it that these pools have. Exporters cannot say who drew the power, so it is equal."""
        result = []
        for device in devices:
            holders = self._holders.get(device.key, {})
            own = np.maximum(sum(windows for pool_id, windows in holders.items() if pool_id in pool_ids), 1)
            others = sum(windows for pool_id, windows in holders.items() if pool_id not in pool_ids)
            result.append(replace(device, share=own / (own + others)))
        return result

    def warnings(self, pool_id: int) -> Iterator[tuple[str, Flags]]:
        holding = self.holdings[pool_id]
        for device in (device for device in holding.devices if device.exporter.kind == "gpu"):
            for name, windows in self._others(device.key, pool_id):
                yield f"It shares GPUs with the pool {name}. Their power is split equally between the pools.", windows
        for replica in {part.replica for part in holding.parts}:
            for name, windows in self._others(replica, pool_id):
                text = f"It has replicas that are also in the pool {name}, so their cost counts in both."
                yield f"{text} Put classes that share replicas in one pool.", windows

    def _others(self, key: object, pool_id: int) -> Iterator[tuple[str, Flags]]:
        holders = self._holders.get(key, {})
        for other_id, windows in holders.items():
            if other_id != pool_id and pool_id in holders:
                yield self.holdings[other_id].name, windows & holders[pool_id]
