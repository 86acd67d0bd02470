"""How the time per token bends beyond the loads that were seen.

The model's step time is a straight line in its work, or nearly, and real servers' are not. Reading the weights hides a
step's arithmetic until it has a couple of hundred tokens, so a dense model slows faster than light loads show. A
mixture of experts reads more weights for each of its first sequences, and then few more, so it slows less. Light loads
cannot settle which, so many servers are drawn from what is usual, and those that would have shown the same are kept.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from planning.performance.calc.evidence import Observation
from planning.performance.calc.limits import USUAL_BATCH, USUAL_KV_TOKENS, KnownLimits, beyond
from planning.performance.calc.means import Operating
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.steps import Amount, Limits, Shape, decode_s, most_prompts_per_step, prefill_s
from planning.performance.calc.streams import Stream
from telemetry.calc.histogram import Floats


class Server(NamedTuple):
    """Times are in units of one reading of the weights. A count is how many take that long."""

    ridge_tokens: Amount  # of arithmetic
    overlap: Amount  # the power of the norm that joins reading and arithmetic: 1 adds them, and more takes the longer
    context_tokens: Amount
    sequences: Amount  # for sampling and streaming
    experts: Amount  # what the first sequence's experts add
    experts_power: Amount


# Medians, and the sigmas of their logarithms. Unless the model is known to have experts, half are of each kind.
DENSE = Server(190, 2.5, 400_000, 1200, 0.012, 0.42)
SPARSE = DENSE._replace(ridge_tokens=340, experts=1)
SIGMAS = Server(0.5, 0.35, 0.8, 1.0, 0.8, 0.25)
WEAK_SHARE = 0.2  # of servers have little arithmetic for their memory, as most CPUs do: any ridge down to one token
ATTENTION_TOKENS = 22_000  # the prompt whose attention costs as much as the rest of it
PACE_NOISE = 0.015
# A first token is its prompt's time and about three steps. Hidden queues and slow front ends can make it much longer.
WAITED_STEPS, LONGER_FIRST, SHORTER_FIRST = 3, 1.1, 0.25
DRAWN, KEPT, FEWEST_ALIKE = 4096, 100, 30
STAFFING = 2  # roots of a limit, which must stay free for requests not to queue


def servers_like(seen: Sequence[Observation], has_experts: bool) -> list[list[float]]:
    """Servers that explain these paces and the quickest first token, each as likely as the next."""
    seen = [each for each in seen if each.pace_s]
    at, drawn = Operating.of(seen), _drawn(has_experts)
    server = Server(*drawn.T[..., None])
    bases = np.log(at.pace_s / _pace(server, at.shape, at.per_s * at.pace_s, at.is_poisson))
    base = bases.mean(axis=1, keepdims=True)
    misfit = _surprise((bases - base) / PACE_NOISE).sum(axis=1)
    if timed := [each for each in seen if each.first_s and each.loop != "lockstep"]:
        lightest = min(timed, key=lambda each: each.sequences)
        prompt_s = np.exp(base) * _arithmetic(server, _prompt_tokens(lightest.shape))
        over = np.log(lightest.first_s / (prompt_s + WAITED_STEPS * np.exp(base) * (1 + server.experts)))[:, 0]
        misfit += _surprise(over / np.where(over > 0, LONGER_FIRST, SHORTER_FIRST))
    kept: list[list[float]] = drawn[np.searchsorted(_weights(misfit).cumsum(), (np.arange(KEPT) + 0.5) / KEPT)].tolist()
    return kept


def bent_rates(
    servers: Sequence[Sequence[float]], model: ReplicaModel, stream: Stream, seen_per_s: float, per_s: float
) -> Floats:
    """For each server: the rate at which it is as slow as the model is at `per_s`, or else meets its limits.

    Each is held to the model at the busiest load seen, and has its own draw of the limits that are not known.
    """
    shape = stream.shape
    (least, seen_s), (own, own_s) = (_modelled(model, stream, each) for each in (seen_per_s, max(per_s, seen_per_s)))
    if own <= least or own_s <= seen_s:
        return np.full(len(servers), per_s)
    prompts, rise = math.log(least) + np.linspace(0, 4, 49) * math.log(own / least), math.log(own_s / seen_s)
    paces = np.log(_pace(Server(*np.array(servers).T[..., None]), shape, np.exp(prompts), stream.is_poisson))
    used, rates = own / most_prompts_per_step(model.limits, shape), []
    for pace, limits in zip(paces - paces[:, :1], _drawn_limits(model.known_limits, len(servers)), strict=True):
        full = most_prompts_per_step(limits, shape)
        most = full * max(used, 1 - STAFFING / math.sqrt(full * shape.output_tokens))
        rates.append(np.interp(min(np.interp(rise, pace, prompts), math.log(most)), prompts, prompts - pace))
    return np.exp(np.array(rates) + rise) * per_s / own


def _modelled(model: ReplicaModel, stream: Stream, per_s: float) -> tuple[float, float]:
    """The prompts that a step begins, and its time."""
    shape = stream.shape
    at, speed, _ = model.open_loop(shape, per_s, stream.is_poisson)
    steps, prompts = model.steps.scaled(speed), at.per_s * at.pace_s
    company = _company(shape, prompts, stream.is_poisson)
    return prompts, float(decode_s(steps, company, company * shape.context_tokens) + prompts * prefill_s(steps, shape))


def _drawn_limits(known: KnownLimits, count: int) -> list[Limits]:
    def drawn(name: str, seen: float, usual: tuple[float, float], seed: int) -> list[int]:
        quantiles = (np.random.default_rng(seed).permutation(count) + 0.5) / count
        if known.sources[name] == "assumed":
            return [beyond(seen, usual, quantile) for quantile in quantiles]
        ends = [getattr(each, name) for each in (known.tight, known.likely, known.loose)]
        return np.interp(quantiles, [0.05, 0.5, 0.95], ends).round().astype(int).tolist()

    batches = drawn("max_batch", known.seen_sequences, USUAL_BATCH, 1)
    memories = drawn("kv_tokens", known.seen_tokens, USUAL_KV_TOKENS, 2)
    return [Limits(batch, known.likely.token_budget, memory) for batch, memory in zip(batches, memories, strict=True)]


def _pace(server: Server, shape: Shape, prompts: Amount, is_poisson: Amount) -> Floats:
    """The mean step, when each begins so many prompts on average."""
    company = _company(shape, prompts, is_poisson)
    with_prompts = -np.expm1(-prompts)  # the share of steps
    tokens = company + _prompt_tokens(shape) * prompts / with_prompts
    return (
        1
        + server.experts * company**server.experts_power
        + company * (1 / server.sequences + shape.context_tokens / server.context_tokens)
        + (1 - with_prompts) * _arithmetic(server, company)
        + with_prompts * _arithmetic(server, tokens)
    )


def _company(shape: Shape, prompts: Amount, is_poisson: Amount) -> Amount:
    """The sequences in a step, as one of them sees it."""
    decoding = prompts * (shape.output_tokens - 1)
    return decoding + np.where(is_poisson, 1, np.exp(-decoding))


def _arithmetic(server: Server, tokens: Amount) -> Floats:
    """What so many tokens add to a step."""
    return (1 + (tokens / server.ridge_tokens) ** server.overlap) ** (1 / server.overlap) - 1


def _prompt_tokens(shape: Shape) -> Amount:
    """Those that are not cached, and their attention in the same unit."""
    attended = shape.input_tokens * (1 + shape.cached_share) * (1 + shape.input_spread**2)
    return shape.input_tokens * (1 - shape.cached_share) * (1 + attended / ATTENTION_TOKENS)


def _surprise(errors: Floats) -> Floats:
    """Minus the logarithm of Student's density with four degrees of freedom, which forgives an odd point."""
    return 2.5 * np.log1p(errors**2 / 4)


def _weights(misfit: Floats) -> Floats:
    """Evidence that almost no server explains is taken less seriously, until enough of them do."""
    for trust in np.geomspace(1, 1e-3, 40):
        weights = np.exp(trust * (misfit.min() - misfit))
        if weights.sum() ** 2 >= FEWEST_ALIKE * np.square(weights).sum():
            break
    return weights / weights.sum()


@cache
def _drawn(has_experts: bool) -> Floats:
    rng = np.random.default_rng(0)
    usual = np.repeat([SPARSE if has_experts else DENSE, SPARSE], DRAWN // 2, axis=0)
    drawn = Server(*(usual * np.exp(np.array(SIGMAS) * rng.standard_normal(usual.shape))).T)
    weak = DENSE.ridge_tokens ** rng.uniform(size=DRAWN)
    bounded = drawn._replace(
        ridge_tokens=np.where(rng.uniform(size=DRAWN) < WEAK_SHARE, weak, drawn.ridge_tokens),
        overlap=np.maximum(drawn.overlap, 1),
        experts_power=np.minimum(drawn.experts_power, 1),
    )
    return np.array(bounded).T
