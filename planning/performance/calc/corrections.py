"""What the fit gets wrong near the tested points, and how unsure it is away from them: Gaussian processes.

Each channel is a kind of residual, with a Matern 3/2 kernel on the logarithms of lengths and sequences. The channels of
the token pace and the first token share a linear term, the gradients in the fit's parameters, which is what makes thin
evidence wide. Each channel is then scaled by how well it predicts its own points when they are left out, so a noisy
server gets wide ranges. See Rasmussen and Williams, Gaussian Processes for Machine Learning, sections 2.7 and 5.4.2.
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


CHANNELS = {
    SPEED: Channel(0.1, 0.028, (1.5, 5, 4.5)),
    "closed ttft": Channel(0.3, 0.08, (2.2, 8, 2)),
    "open ttft": Channel(0.1, 0.03),
}
OTHER_MEANS = Channel(0.03, 0.01)
TAIL_AMPLITUDES = {"ttft": 0.1, "tpot": 0.04, "e2e": 0.04, "itl": 0.2, "queue": 0.3}
CLOSED_TAILS = 3  # times wider
PRIOR_POINTS = 4  # a channel's own sizes count as much as this many points
SMALLEST_SCALE = 0.7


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
    """A name is a loop and a metric, such as "open ttft", and then a percentile, which is relative to the mean."""
    if len(words := name.split()) < 3:
        return CHANNELS.get(name, OTHER_MEANS)
    loop, metric, percentile = words
    tail = max(1, -math.log10(1 - float(percentile[1:]) / 100))  # 2 at p99
    size = TAIL_AMPLITUDES[metric] * tail * (CLOSED_TAILS if loop == "closed" else 1)
    return Channel(size, size / 3)


class Corrections:
    def __init__(self, residuals: Sequence[Residual], offsets: Sequence[float], drift: float) -> None:
        """`offsets` are the fit's, from its prior. `drift` is the sigma of log speed from run to run."""
        self.offsets, self.drift = np.array(offsets), drift
        self.groups: dict[str, list[Residual]] = {}
        for each in residuals:
            self.groups.setdefault(SPEED if each.gradient else each.channel, []).append(each)
        self.processes: dict[str, _Process] = {}

    def at(self, name: str, place: list[float], gradient: Floats | None = None) -> tuple[float, float]:
        """The mean and sigma of a channel's residual. Channels that have gradients must be asked with one."""
        group = name if gradient is None else SPEED
        if group not in self.processes:
            self.processes[group] = _Process(self.groups.get(group, []), self.offsets, self.drift)
        return self.processes[group].at(name, place, np.zeros(PARAMETERS) if gradient is None else gradient)


class _Process:
    def __init__(self, residuals: list[Residual], offsets: Floats, drift: float) -> None:
        self.drift, self.offsets = drift, offsets
        self.names = np.array([each.channel for each in residuals], dtype=str)
        self.places = np.array([each.place for each in residuals]).reshape(-1, 3)
        self.gradients = np.array([each.gradient or [0] * PARAMETERS for each in residuals]).reshape(-1, PARAMETERS)
        values = np.array([each.value for each in residuals])
        from_prior = values + self.gradients @ offsets
        local = np.array([self._near(each.channel, each.place) for each in residuals]).reshape(len(values), len(values))
        local += np.diag([channel_of(each.channel).noise ** 2 for each in residuals])
        own = np.diag([each.noise**2 + self._drift(each.channel) ** 2 for each in residuals])
        linear = self.gradients @ self.gradients.T

        self.variances = dict.fromkeys(self.names.tolist(), 1.0)
        for rounds_left in (2, 1, 0):
            scaled = local * np.array([self.variances[name] for name in self.names]) + own
            self.inverse = np.linalg.inv(scaled + linear)
            if rounds_left:
                self._rescale((self.inverse @ from_prior) ** 2 / np.diag(self.inverse))
        self.weights = self.inverse @ from_prior

    def at(self, name: str, place: list[float], gradient: Floats) -> tuple[float, float]:
        channel, scale = channel_of(name), self.variances.get(name, 1)
        near, noise = scale * self._near(name, place), scale * channel.noise**2 + self._drift(name) ** 2
        shared = near + self.gradients @ gradient
        unexplained = scale * channel.amplitude**2 + gradient @ gradient - shared @ self.inverse @ shared
        mean = shared @ self.weights - gradient @ self.offsets
        return float(mean), math.sqrt(max(float(unexplained), 0) + noise)

    def _rescale(self, surprises: Floats) -> None:
        """`surprises` are each point's squared error when left out, over the variance that was expected."""
        for name, variance in self.variances.items():
            own = np.minimum(surprises[self.names == name], 25)
            pooled = (PRIOR_POINTS + variance * own.sum()) / (PRIOR_POINTS + len(own))
            self.variances[name] = max(SMALLEST_SCALE**2, float(pooled))

    def _near(self, name: str, place: list[float]) -> Floats:
        channel = channel_of(name)
        distance = np.sqrt(3 * np.square((self.places - place) / channel.scales).sum(axis=1))
        return (self.names == name) * channel.amplitude**2 * (1 + distance) * np.exp(-distance)

    def _drift(self, name: str) -> float:
        return self.drift if name == SPEED else 0
