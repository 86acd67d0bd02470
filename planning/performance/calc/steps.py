"""How long one step of a continuous-batching server takes, and the limits that it runs under."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Amount = Any  # a number, or an array of them: the fit tries many parameters on many points at once
UNFILLED = 0.5  # of a sequence: what a full KV cache has left, on average


class StepTimes(NamedTuple):
    """A tuple, so that compiled loops can take it."""

    base_s: Amount  # to read the weights
    root_s: Amount  # times the root of the sequences: a mixture of experts reads more weights as its batch grows
    sequence_s: Amount  # for each decoding sequence
    context_s: Amount  # for each token in their contexts
    prompt_s: Amount  # for each prompt begun
    prompt_token_s: Amount
    attention_s: Amount  # for each pair of a prompt token and an earlier one
    overhead_s: Amount  # for each request, outside the steps
    lag: Amount  # steps that a busy server has planned ahead, which a new request must wait out

    def scaled(self, factor: Amount) -> "StepTimes":
        """The same server with every time multiplied by `factor`."""
        return StepTimes._make([*(time_s * factor for time_s in self[:-1]), self.lag])


@dataclass(frozen=True)
class Limits:
    max_batch: int
    token_budget: int
    kv_tokens: int | None = None  # None is unlimited


@dataclass(frozen=True)
class Shape:
    """Mean lengths. A spread is a standard deviation over its mean."""

    input_tokens: Amount
    output_tokens: Amount
    input_spread: Amount = 0.0
    output_spread: Amount = 0.0
    cached_share: Amount = 0.0  # of prompt tokens
    covariance: Amount = 0.0  # of the two lengths

    @property
    def context_tokens(self) -> Amount:
        """Of a sequence caught decoding, which is more likely to be a long one."""
        prompt = self.input_tokens + self.covariance / self.output_tokens
        return prompt + self.output_tokens / 2 * (1 + self.output_spread**2)


def decode_s(steps: StepTimes, sequences: Amount, context_tokens: Amount) -> Amount:
    """A step without prompts. `context_tokens` is the sum over the sequences."""
    return (
        steps.base_s
        + steps.root_s * np.sqrt(np.maximum(sequences, 1.0))
        + steps.sequence_s * sequences
        + steps.context_s * context_tokens
    )


def chunk_s(steps: StepTimes, tokens: Amount, prefilled: Amount) -> Amount:
    """What a piece of a prompt adds to a step."""
    return tokens * (steps.prompt_token_s + steps.attention_s * (prefilled + tokens / 2))


def prefill_s(steps: StepTimes, shape: Shape) -> Amount:
    """What a mean prompt adds to its steps."""
    pairs = shape.input_tokens**2 * (1 + shape.input_spread**2) * (1 - shape.cached_share**2) / 2
    fresh = shape.input_tokens * (1 - shape.cached_share)
    return steps.prompt_s + steps.prompt_token_s * fresh + steps.attention_s * pairs


def most_prompts_per_step(limits: Limits, shape: Shape) -> float:
    """A request holds its place for as many steps as it has output tokens, which bounds how fast others can start."""
    in_memory = max(1, limits.kv_tokens / shape.context_tokens - UNFILLED) if limits.kv_tokens else np.inf
    tokens = shape.input_tokens * (1 - shape.cached_share) + shape.output_tokens - 1
    return float(min(min(limits.max_batch, in_memory) / shape.output_tokens, limits.token_budget / max(tokens, 1)))


def saturation_per_s(steps: StepTimes, limits: Limits, shape: Shape) -> float:
    """Throughput with the most sequences that the limits allow."""
    prompts = most_prompts_per_step(limits, shape)
    decoding = prompts * (shape.output_tokens - 1)
    step_s = decode_s(steps, decoding, decoding * shape.context_tokens) + prompts * prefill_s(steps, shape)
    return float(prompts / step_s)
