"""The replica rate: the highest arrival rate at which one replica holds the targets, for the traffic it really gets."""

from dataclasses import dataclass, field

from capacity.display.units import count, listed, rate
from planning.performance.calc.curves import SAME_LENGTH, Curve, curves_of
from planning.traffic import Mix
from telemetry.fleet.models import Profile
from telemetry.models import StoredPoint

FAILURE_MODES = {
    "ttft": "the first token comes too late",
    "tpot": "tokens come too slowly",
    "itl": "tokens come too slowly",
    "e2e": "whole requests take too long",
    "queue": "requests queue for too long",
    "errors": "requests fail",
    "saturation": "throughput stops rising",
}


@dataclass(frozen=True)
class ReplicaRate:
    per_s: float | None  # None if unknown; 0 if no load holds the targets
    basis: str | None = None  # "measured", "modelled", "observed" or "estimated"
    limited_by: str | None = None  # a key of FAILURE_MODES
    reason: str | None = None  # why it is unknown or 0, and the next step
    at_least: bool = False
    range: tuple[float, float] | None = None  # where the true rate lies
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def replica_rate(profile: Profile, mix: Mix) -> ReplicaRate:
    lengths = mix.mean_length("input_tokens"), mix.mean_length("output_tokens")
    curves = curves_of(StoredPoint.of(profile), mix.targets)
    if not curves:
        return ReplicaRate(None, reason=f"The profile {profile} has no load test. Import one.")
    if matching := [curve for curve in curves if curve.distance(*lengths) <= SAME_LENGTH]:
        curve = min(matching, key=lambda c: (c.is_closed_loop, round(c.distance(*lengths), 2), -len(c.points)))
        return measured_rate(profile, curve, lengths_known=None not in lengths)
    nearest = min(curves, key=lambda curve: curve.distance(*lengths))
    return ReplicaRate(
        None,
        reason=f"Requests average {shape(*lengths)}, but the nearest load test of {profile} has "
        f"{shape(nearest.input_tokens, nearest.output_tokens)}. "
        "Import a test whose lengths are within 15% of the traffic's.",
    )


def measured_rate(profile: Profile, curve: Curve, *, lengths_known: bool) -> ReplicaRate:
    stable = curve.last_stable
    if stable is None:
        reason = f"{profile} misses the targets at every tested load: {FAILURE_MODES[curve.failure_mode or '']}."
        return ReplicaRate(0, "measured", curve.failure_mode, reason)
    if stable.rate is None:
        return ReplicaRate(None, reason=f"The load test of {profile} does not say what rate it achieved.")
    load = (
        f"offered {rate(stable.point.offered_rate)}"
        if stable.point.offered_rate
        else f"with {count(stable.point.offered_concurrency or 0)} at once"
    )
    assumptions = [f"The replica rate is what {profile} achieved at its last stable point, {load}."]
    if not lengths_known:
        assumptions.append(
            f"Request lengths are unknown, and taken to be the load test's: "
            f"{shape(curve.input_tokens, curve.output_tokens)}."
        )
    if curve.is_closed_loop:
        assumptions.append("The load test held concurrency fixed, so it built no queue. Real arrivals do.")
    if stable.point.arrivals == "even":
        assumptions.append("The load test's arrivals were evenly spaced. Real arrivals queue more.")
    warnings = [f"The load test could not check {listed(stable.unchecked)}."] if stable.unchecked else []
    failing = next((point for point in curve.points if point.fails), None)
    upper = failing and (failing.point.offered_rate or failing.rate)
    span = (stable.rate, max(stable.rate, upper)) if upper else None
    return ReplicaRate(stable.rate, "measured", curve.failure_mode, None, failing is None, span, assumptions, warnings)


def shape(input_tokens: float | None, output_tokens: float | None) -> str:
    sides = ("unknown" if tokens is None else count(tokens) for tokens in (input_tokens, output_tokens))
    return "{} tokens in and {} out".format(*sides)
