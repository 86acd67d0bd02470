"""One replica's memory and speed. A step reads the weights and the cache once, and does arithmetic for each token."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

from planning.performance.calculator.calc.devices import Device
from planning.performance.calculator.calc.models import PRECISIONS, ModelShape
from telemetry.calc.targets import LatencyTarget, Targets

USABLE_MEMORY = 0.9
WORKSPACE_BYTES = 1.5e9  # on each device
# Shares of the published peaks that runtimes reach, set from public runs of Llama 3.1 8B: see docs/calculator.md.
BANDWIDTH_REACHED = {"gpu": 0.85, "cpu": 0.4}
ARITHMETIC_REACHED = {"gpu": 0.6, "cpu": 0.25}
FP8_SPEEDUP = 1.5
LAYER_S = 40e-6  # to launch one layer's work
EXCHANGE_S = 20e-6  # more for each layer, when it is split across devices
SPLIT_EFFICIENCY = 0.9  # for each doubling of the devices
DEFAULT_BATCH = 256
SPEED_ERROR = 2  # the factor by which the true speed may differ


@dataclass(frozen=True)
class Replica:
    model: ModelShape
    precision: str
    device: Device
    devices: int = 1
    max_batch: int = DEFAULT_BATCH
    stated_kv_tokens: int | None = None
    speed: float = 1

    @property
    def weight_bytes(self) -> float:
        return self.model.weight_bytes(self.precision)

    @property
    def usable_bytes(self) -> float:
        return self.devices * max(0, self.device.memory_gb * 1e9 * USABLE_MEMORY - WORKSPACE_BYTES)

    def kv_tokens(self, context_tokens: float) -> int:
        """The tokens that the cache holds, in sequences of this length."""
        free_bytes = max(0, self.usable_bytes - self.weight_bytes)
        return self.stated_kv_tokens or int(free_bytes / self.model.kv_bytes(context_tokens) * context_tokens)

    def slots(self, context_tokens: float) -> int:
        """The sequences that can run at once."""
        return min(self.max_batch, int(self.kv_tokens(context_tokens) // context_tokens))

    def prompt_s(self, tokens: float) -> float:
        """What a prompt adds to the steps that it shares. Attention doubles the cost of a token at about 60,000."""
        return tokens * self._token_s * (1 + tokens / 60_000)

    def step_s(self, sequences: float, context_tokens: float) -> float:
        # Each token picks its own experts, so a larger batch reads more of them.
        touched = 1 - (1 - self.model.active_b / self.model.parameters_b) ** sequences
        read_bytes = touched * self.weight_bytes + sequences * self.model.kv_bytes(context_tokens)
        bytes_per_s = self.device.bandwidth_gb_s * 1e9 * BANDWIDTH_REACHED[self.device.kind] * self._scale
        fixed_s = self.model.layers * (LAYER_S + EXCHANGE_S * (self.devices > 1)) / self.speed
        return fixed_s + read_bytes / bytes_per_s + (sequences - 1) * self._token_s

    @property
    def _scale(self) -> float:
        return float(self.devices * SPLIT_EFFICIENCY ** math.log2(self.devices) * self.speed)

    @property
    def _token_s(self) -> float:
        narrow = FP8_SPEEDUP if self.device.has_fp8 and self.precision in ("fp8", "fp4") else 1
        wide = max(1, PRECISIONS[self.precision] / 2)
        per_s = self.device.tflops * 1e12 * ARITHMETIC_REACHED[self.device.kind] * narrow / wide * self._scale
        return 2e9 * self.model.active_b / per_s


@dataclass(frozen=True)
class OpenLoad:
    """Random arrivals that keep a mean of `running` sequences decoding."""

    replica: Replica
    input_tokens: float
    output_tokens: float
    running: float

    @property
    def per_s(self) -> float:
        decode_s = self.output_tokens * self._step_s(0)
        return self.running / (decode_s + self.running * self.replica.prompt_s(self.input_tokens))

    def latency_s(self, target: LatencyTarget) -> float:
        prompt_s = self.replica.prompt_s(self.input_tokens)
        busy = self.per_s * prompt_s  # the share of time spent on prompts, which queue as in M/D/1
        tail = busy if target.quantile is None else math.log(max(1, busy / (1 - target.quantile)))
        queue_s = tail * prompt_s / (2 * (1 - busy))
        step_s = self._step_s(max(0, NormalDist().inv_cdf(max(0.5, target.quantile or 0))))
        first_s, pace_s = queue_s + prompt_s + step_s, step_s / (1 - busy)
        whole_s = first_s + pace_s * (self.output_tokens - 1)
        return {"queue": queue_s, "ttft": first_s, "e2e": whole_s}.get(target.metric, pace_s)

    def _step_s(self, deviations: float) -> float:
        sequences = 1 + self.running + deviations * math.sqrt(self.running)
        return self.replica.step_s(sequences, self.input_tokens + self.output_tokens / 2)


def highest_rate(replica: Replica, input_tokens: float, output_tokens: float, targets: Targets) -> tuple[float, str]:
    """The rate, and what limits it: a target's metric, or "saturation"."""

    def missed(running: float) -> str | None:
        load = OpenLoad(replica, input_tokens, output_tokens, running)
        return next((target.metric for target in targets.latency if load.latency_s(target) > target.limit_s), None)

    if metric := missed(0):
        return 0, metric
    slots = replica.slots(input_tokens + output_tokens)
    # Where waiting counts, keep two deviations of the sequences in flight below the slots, so that few wait for one.
    waits_count = any(target.metric in ("ttft", "e2e", "queue") for target in targets.latency)
    most = (math.sqrt(1 + slots) - 1) ** 2 if waits_count else 0.9 * slots
    running, too_many = _boundary(lambda running: missed(running) is None, most)
    return OpenLoad(replica, input_tokens, output_tokens, running).per_s, missed(too_many) or "saturation"


def _boundary(holds: Callable[[float], bool], most: float) -> tuple[float, float]:
    low, high = 0.0, most
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if holds(middle) else (low, middle)
    return low, high
