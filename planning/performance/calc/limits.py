"""A server's limits: as stated, as shown by points that queued, or as likely given the load that it has carried."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

from planning.performance.calc.evidence import Observation
from planning.performance.calc.steps import Limits

DEFAULT_TOKEN_BUDGET = 8192
NEAR = 1.1
# What servers are set to, as the median and sigma of a log-normal, for a limit that no test has reached.
USUAL_BATCH = (400, 1.0)
USUAL_KV_TOKENS = (400_000, 1.3)
UNLUCKY = 0.08  # the quantile of such a limit at which ranges end


@dataclass(frozen=True)
class StatedLimits:
    max_batch: int | None = None
    token_budget: int | None = None
    kv_tokens: int | None = None


@dataclass(frozen=True)
class KnownLimits:
    likely: Limits
    tight: Limits  # for the bad end of a range
    loose: Limits  # for the good end
    sources: dict[str, str]  # for each limit: "stated", "inferred", "calculated" or "assumed"
    seen_sequences: float
    seen_tokens: float


def limits_from(stated: StatedLimits, seen: Sequence[Observation]) -> StatedLimits:
    """The stated limits, and those that the queued points show."""
    most_sequences, most_tokens = most_seen(seen)
    batches, memories = [], []
    for full in (each for each in seen if each.is_queued and each.sequences > 0):
        running = full.sequences * full.shape.output_tokens / (full.shape.output_tokens - 1)
        tokens = running * full.shape.context_tokens
        if (stated.max_batch or math.inf) < running * NEAR or (stated.kv_tokens or math.inf) < tokens * NEAR:
            continue
        could_be_batch = most_sequences < full.sequences * NEAR and not stated.max_batch
        could_be_memory = most_tokens < full.held_tokens * NEAR and not stated.kv_tokens
        is_round = abs(math.log2(running) - round(math.log2(running))) < math.log2(NEAR)
        if could_be_batch and (is_round or not could_be_memory):
            batches.append(running)
        elif could_be_memory:
            memories.append(tokens)
    return replace(
        stated,
        max_batch=stated.max_batch or (max(1, round(max(batches))) if batches else None),
        kv_tokens=stated.kv_tokens or (round(max(memories)) if memories else None),
    )


def most_seen(seen: Sequence[Observation]) -> tuple[float, float]:
    """The most sequences, and the most tokens, that any point held at once."""
    return max(1, *(each.sequences for each in seen)), max(each.held_tokens for each in seen)


def settle(stated: StatedLimits, found: StatedLimits, seen: Sequence[Observation], room: int | None) -> KnownLimits:
    """Fills in what is neither stated nor found. `room` is the KV cache that the hardware's memory has room for."""
    sequences, tokens = most_seen(seen)
    budget = found.token_budget or DEFAULT_TOKEN_BUDGET
    calculated = round(max(room, tokens * NEAR)) if room and not found.kv_tokens else None
    likely = Limits(found.max_batch or _beyond(sequences, USUAL_BATCH, 0.5), budget, found.kv_tokens or calculated)
    tight = Limits(
        found.max_batch or _beyond(sequences, USUAL_BATCH, UNLUCKY),
        budget,
        found.kv_tokens or round(max(0.7 * calculated, tokens) if calculated else 0) or None,
    )
    tight = replace(tight, kv_tokens=tight.kv_tokens or _beyond(tokens, USUAL_KV_TOKENS, UNLUCKY))
    loose = replace(likely, max_batch=found.max_batch or _beyond(sequences, USUAL_BATCH, 1 - UNLUCKY))
    sources = {
        name: "stated" if getattr(stated, name) else "inferred" if getattr(found, name) else "assumed"
        for name in ("max_batch", "token_budget", "kv_tokens")
    }
    return KnownLimits(
        likely, tight, loose, sources | ({"kv_tokens": "calculated"} if calculated else {}), sequences, tokens
    )


def _beyond(seen: float, usual: tuple[float, float], quantile: float) -> int:
    """A quantile of the usual limit, given that it is above what was seen."""
    spread = NormalDist(math.log(usual[0]), usual[1])
    below = min(spread.cdf(math.log(seen)), 0.99)
    return math.ceil(max(seen * (1 + quantile), math.exp(spread.inv_cdf(below + quantile * (1 - below)))))
