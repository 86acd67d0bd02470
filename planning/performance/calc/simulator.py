"""One replica with continuous batching, chunked prefill, a batch limit, KV memory, preemption and a prefix cache."""

from dataclasses import dataclass

import numpy as np

from planning.performance.calc.steps import Limits, Shape, StepTimes
from telemetry.calc.histogram import Floats

MAX_REQUESTS = 1_000_000
MAX_TOKENS = 10_000_000  # of one prompt or answer
MAX_SEQUENCES = 20_000
MAX_CHUNKS = 2_000  # of a mean prompt
UNLIMITED = 2**60
GAP_BUCKETS = 1000


@dataclass(frozen=True)
class Requests:
    """In order of arrival."""

    arrival_s: Floats
    input_tokens: Floats
    output_tokens: Floats
    cached_tokens: Floats | None = None

    def __len__(self) -> int:
        return len(self.arrival_s)

    def shape(self) -> Shape:
        inputs, outputs = np.maximum(self.input_tokens, 1), np.maximum(self.output_tokens, 1)
        cached = 0 if self.cached_tokens is None else min(1, self.cached_tokens.sum() / inputs.sum())
        covariance = (inputs * outputs).mean() - inputs.mean() * outputs.mean()
        figures = inputs.mean(), outputs.mean(), _spread(inputs), _spread(outputs), cached, covariance
        return Shape(*map(float, figures))


@dataclass(frozen=True)
class Outcome:
    """Each array has a value for each request."""

    arrival_s: Floats
    queue_s: Floats
    ttft_s: Floats
    e2e_s: Floats
    tpot_s: Floats  # NaN for a one-token answer
    itl_s: Floats  # evenly spaced quantiles of all gaps between tokens, if they were asked for
    busy_s: float
    preemptions: int
    most_sequences: int
    most_tokens: int


def simulate(steps: StepTimes, limits: Limits, requests: Requests, *, users: int = 0, gaps: bool = False) -> Outcome:
    """With `users`, only that many arrivals are used: each user sends another request when its last one ends.

    A request that is larger than the KV cache runs alone. When memory runs out, the newest sequence goes back to the
    head of the queue, to be prefilled again.
    """
    from planning.performance.calc import engine

    lengths = np.zeros((3, len(requests)), np.int64)
    lengths[0], lengths[1] = (np.maximum(1, side + 0.5) for side in (requests.input_tokens, requests.output_tokens))
    if requests.cached_tokens is not None:
        lengths[2] = np.minimum(requests.cached_tokens, lengths[0] - 1)
    times = np.empty((5, len(requests)))
    times[engine.ARRIVED] = requests.arrival_s
    if users:
        times[engine.ARRIVED, users:] = np.inf
    totals, gap_counts = np.zeros(4), np.zeros(GAP_BUCKETS * gaps)
    bounds = int(limits.max_batch), int(limits.token_budget), int(limits.kv_tokens or UNLIMITED)
    scratch = np.zeros((4, len(requests)), np.int64)
    engine.run(StepTimes._make(map(float, steps)), bounds, int(users), lengths, times, scratch, totals, gap_counts)

    arrived, started, first_token, finished, delay = times
    itl_s = np.empty(0)
    if gap_counts.any():
        buckets = np.searchsorted(gap_counts.cumsum(), (np.arange(2000) + 0.5) / 2000 * gap_counts.sum())
        itl_s = engine.SHORTEST_GAP_S * np.exp((buckets + 0.5) / engine.GAP_BUCKETS_PER_E)
    return Outcome(
        arrived,
        started - arrived,
        first_token - arrived + delay,
        finished - arrived + delay,
        (finished - first_token) / np.where(lengths[1] > 1, lengths[1] - 1, np.nan),
        itl_s,
        float(totals[engine.BUSY_S]),
        *map(int, totals[engine.PREEMPTIONS :]),
    )


def _spread(lengths: Floats) -> float:
    return float(lengths.std() / lengths.mean())
