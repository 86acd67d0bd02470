"""The model's replica rate: the highest that holds each class's targets, with their own lengths and arrivals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from capacity.display.units import count, listed, rate
from planning.performance.calc import reach
from planning.performance.calc.bending import bent_rates
from planning.performance.calc.class_streams import Mixer
from planning.performance.calc.evicting import with_eviction
from planning.performance.calc.highest import HighestRate, highest_rate
from planning.performance.calc.learning import Learned, unlimited_per_s
from planning.performance.calc.limits import KnownLimits
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.replica_rate import FAILURE_MODES, ReplicaRate, shape
from telemetry.calc.targets import LatencyTarget

LIMIT_NAMES = {"max_batch": "Batch limit", "token_budget": "Token budget", "kv_tokens": "KV cache, in tokens"}
# A range from production adds three doubts in quadrature, as logarithms: that of the likely servers, that of the model,
# and one for what neither has, which grows with the step beyond the busiest load seen.
SERVERS_DOUBT, MODEL_DOUBT, NEAR_DOUBT = 0.5, (0.3, 0.65), 0.06  # pairs are downward and upward
STEP_DOUBT, MOST_UPWARD = (0.3, 1), 0.2
SERVER_QUANTILES = (0.1, 0.5, 0.95)
FAR_STEP = 2.5  # times the busiest load seen


def modelled_rate(
    profile: str, model: ReplicaModel, learned: Learned, mixer: Mixer, targets: Sequence[Sequence[LatencyTarget]]
) -> ReplicaRate:
    mixer = mixer.evenly_spaced() if learned.is_even and not mixer.is_logged else mixer
    drawn = mixer(math.inf).shape
    lengths = shape(*mixer.mean_lengths)
    source = "production" if learned.model else "the load tests"
    source += " and the load tests" if learned.model and len(model.tested) > len(learned.levels) else ""
    assumptions = [f"The replica rate is modelled from {source} of {profile}, for {lengths}.", *mixer.assumptions]
    if reason := reach.refusal(model, drawn):
        command = reach.command(model.served_name, drawn, None)
        if reach.outgrows_memory(model, drawn):
            return ReplicaRate(0, "modelled", "saturation", reason, assumptions=assumptions)
        return ReplicaRate(None, reason=f"Requests average {lengths}. {reason} {command}", command=command)

    found, evictions = with_eviction(model, learned, mixer, partial(_highest, model, learned, targets))
    per_s, doubts = found.per_s, [*model.warnings, *reach.doubts(model, found.at)]
    assumptions += evictions
    if learned.model:
        seen_per_s = learned.reached * unlimited_per_s(model, drawn)
        assumptions += [f"The busiest load seen is worth {rate(seen_per_s)} of these requests on each replica."]
        assumptions += _unseen_limits(model.known_limits) if per_s > seen_per_s else []
        doubts = [*model.warnings, *reach.far_lengths(model, drawn)]
        doubts += [f"It is over {FAR_STEP} times the busiest load seen."] if per_s > FAR_STEP * seen_per_s else []
    command = reach.command(model.served_name, drawn, per_s)
    warning = f"The modelled rate of {profile} is uncertain. {' '.join(doubts)} To settle it, run: {command}"
    idle = f"By its model, {profile} misses the targets even when idle: {FAILURE_MODES[found.limited_by]}."
    return ReplicaRate(
        per_s,
        "modelled",
        found.limited_by,
        None if per_s else f"{idle} More replicas will not help.",
        range=found.range,
        assumptions=[*assumptions, limits_sentence(model.known_limits)],
        warnings=[warning] if doubts else [],
        command=command if doubts else None,
    )


def limits_sentence(known: KnownLimits) -> str:
    def said(name: str, label: str) -> str:
        value = getattr(known.likely, name)
        return f"{label}: {count(value) if value else 'no limit'} ({known.sources[name]})."

    return " ".join(said(name, label) for name, label in LIMIT_NAMES.items())


def _highest(
    model: ReplicaModel, learned: Learned, targets: Sequence[Sequence[LatencyTarget]], mixer: Mixer
) -> HighestRate:
    """Beyond the loads that production has seen, it is the median of the likely servers'."""
    found, stream = highest_rate(model, mixer, targets, smooth=True), mixer(math.inf)
    if not (learned.model and found.per_s and found.range):
        return found
    seen_per_s = learned.reached * unlimited_per_s(model, stream.shape)
    rates = bent_rates(learned.servers, model, stream, seen_per_s, found.per_s)
    least, per_s, most = np.quantile(rates, SERVER_QUANTILES).tolist()
    if learned.is_dense:  # only experts make a server slow less than its light loads show
        per_s = min(per_s, found.per_s)
    step = max(0, math.log(per_s / seen_per_s))
    own = [math.log(max(end / found.per_s, 1e-9)) * part for end, part in zip(found.range, MODEL_DOUBT, strict=True)]
    down = math.hypot(own[0], STEP_DOUBT[0] * step, NEAR_DOUBT)
    up = math.hypot(SERVERS_DOUBT * math.log(most / per_s), own[1], min(STEP_DOUBT[1] * step, MOST_UPWARD), NEAR_DOUBT)
    return replace(found, per_s=per_s, range=(min(least, per_s * math.exp(-down)), per_s * math.exp(up)))


def _unseen_limits(known: KnownLimits) -> list[str]:
    names = {"max_batch": "its batch limit", "kv_tokens": "the end of its memory"}
    if not (unseen := [text for name, text in names.items() if known.sources[name] in ("assumed", "calculated")]):
        return []
    return [
        f"No replica has been seen to reach {listed(unseen, 'or')}: the most at once were "
        f"{count(known.seen_sequences)} requests and {count(known.seen_tokens)} tokens. The range allows for that."
    ]
