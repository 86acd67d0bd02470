"""What the fit gets wrong near the tested points, and how unsure it is away from them: Gaussian processes.

Each channel is a kind of residual. Its kernel is a Matern 3/2 on the logarithms of lengths and sequences. The channels
of the token pace and the first token share a linear term, the gradients in the fit's parameters, which is what makes
thin evidence wide. See Rasmussen and Williams, Gaussian Processes for Machine Learning, sections 2.2 and 2.7.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from planning.performance.calc.fitting import PARAMETERS
from planning.performance.calc.means import Operating
from telemetry.calc.histogram import Floats

SPEED = "speed"


@dataclass(frozen=True)
class Channel:
    amplitude: float
    noise: float
    scales: tuple[float, float, float] = (3, 8, 2)  # of input tokens, output tokens and sequences


@dataclass(frozen=True)
class Residual:
    """The logarithm of measured over modelled, at a tested point."""

    channel: str
    place: list[float]
    value: float
    noise: float = 0  # the point's own, on top of its channel's
    gradient: list[float] = field(default_factory=list)


def place_of(at: Operating) -> list[float]:
    load = max(at.users, 1) if at.users and at.sequences < 1 else at.sequences + math.exp(-at.sequences)
    return [math.log(at.shape.input_tokens), math.log(at.shape.output_tokens), math.log(load)]


def channel_of(name: str) -> Channel:
    """A name is a loop and a metric, such as "open ttft", and then a percentile, which is relative to the metric."""
    loop, metric, *percentile = name.split()
    if not percentile:
        if metric == "ttft":
            return Channel(0.3, 0.08) if loop == "closed" else Channel(0.12, 0.04)
        return Channel(0.03, 0.01)
    tail = -math.log10(1 - float(percentile[0][1:]) / 100)  # 0.3 at the median, 2 at p99
    size = {"ttft": 0.1, "itl": 0.2, "queue": 0.3}.get(metric, 0.04) * (2.5 if loop == "closed" else 1) * max(1, tail)
    return Channel(size, size / 3)


class Corrections:
    def __init__(self, residuals: Sequence[Residual], drift: float) -> None:
        speeds = [each.value for each in residuals if each.channel == SPEED]
        amplitude = math.hypot(0.08, math.sqrt(np.mean(np.square(speeds))) if speeds else 0)
        self.drift, self.speed = drift, Channel(amplitude, math.hypot(0.3 * amplitude, drift), (1.5, 6, 4))
        self.groups: dict[str, list[Residual]] = {}
        for each in residuals:
            self.groups.setdefault(SPEED if each.gradient else each.channel, []).append(each)
        self.processes: dict[str, _Process] = {}

    def at(self, name: str, place: list[float], gradient: Floats | None = None) -> tuple[float, float]:
        """The mean and sigma of a channel's residual. Channels that have gradients must be asked with one."""
        group = name if gradient is None else SPEED
        if group not in self.processes:
            residuals = self.groups.get(group, [])
            self.processes[group] = _Process(residuals, [self._channel(each.channel) for each in residuals])
        return self.processes[group].at(name, self._channel(name), place, gradient)

    def _channel(self, name: str) -> Channel:
        return self.speed if name == SPEED else channel_of(name)


class _Process:
    def __init__(self, residuals: list[Residual], channels: list[Channel]) -> None:
        self.names = np.array([each.channel for each in residuals], dtype=str)
        self.places = np.array([each.place for each in residuals]).reshape(-1, 3)
        self.gradients = np.array([each.gradient or [0] * PARAMETERS for each in residuals]).reshape(-1, PARAMETERS)
        size = len(residuals)
        local = np.array([self._near(r.channel, c, r.place) for r, c in zip(residuals, channels, strict=True)])
        noises = [c.noise**2 + r.noise**2 for r, c in zip(residuals, channels, strict=True)]
        local = local.reshape(size, size) + np.diag(noises)
        self.weights = np.linalg.solve(local, np.array([each.value for each in residuals]))
        self.inverse = np.linalg.inv(local + self.gradients @ self.gradients.T)

    def at(self, name: str, channel: Channel, place: list[float], gradient: Floats | None) -> tuple[float, float]:
        near = self._near(name, channel, place)
        shared, variance = near, channel.amplitude**2 + channel.noise**2
        if gradient is not None:
            shared, variance = near + self.gradients @ gradient, variance + float(gradient @ gradient)
        explained = float(shared @ self.inverse @ shared)
        return float(near @ self.weights), math.sqrt(max(variance - explained, channel.noise**2))

    def _near(self, name: str, channel: Channel, place: list[float]) -> Floats:
        distance = np.sqrt(3 * np.square((self.places - place) / channel.scales).sum(axis=1))
        return (self.names == name) * channel.amplitude**2 * (1 + distance) * np.exp(-distance)
