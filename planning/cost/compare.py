"""GPU against CPU against API, at the same targets, in whole machines, reserve included."""

import math
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import permutations

from capacity.errors import InputError
from capacity.models import Installation
from planning.cost import prices
from planning.cost.calc.breakeven import Machines, Metered, breakeven
from planning.performance.calc.curves import curves_of
from planning.performance.rates import replica_rate
from planning.traffic import Mix, Traffic, traffic_of
from telemetry.fleet.models import Offer, Profile, Workload
from telemetry.models import StoredPoint

MAX_RATE = 1e9


@dataclass(frozen=True)
class Option:
    offer: str
    profile: str | None
    kind: str
    feasible: bool | None  # None when it is not known
    reason: str | None
    replica_rate: float | None = None
    replicas: int | None = None
    nodes: int | None = None
    monthly_cost: Decimal | None = None
    basis: str | None = None
    verified: bool = True
    curve: Machines | Metered | None = None  # its cost at any mean rate


@dataclass(frozen=True)
class Breakeven:
    below: str
    above: str
    rate: float


@dataclass(frozen=True)
class Comparison:
    class_: str
    currency: str
    rate: float | None  # the mean
    peak_rate: float | None
    options: list[Option]
    breakevens: list[Breakeven]
    assumptions: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def compare(workload: Workload, rate: float | None = None, as_of: date | None = None) -> Comparison:
    """`rate` replaces the class's demand by a constant one with the same lengths."""
    if rate is not None and not 0 < rate <= MAX_RATE:
        raise InputError(f"rate: {rate} is not above 0 and at most {MAX_RATE:,.0f} requests a second.")
    installation = Installation.current()
    day = as_of or installation.today()
    traffic = traffic_of(workload, as_of or day + timedelta(days=1))
    mean, peak = (rate, rate) if rate else (traffic.mean_per_s, traffic.peak_per_s)
    peak_to_mean = peak / mean if peak and mean else 1

    models = {pool.profile.model for pool in workload.pool.all()} or {profile.model for profile in Profile.active()}
    profiles = list(Profile.active().filter(model__in=models).select_related("hardware"))
    offers = list(Offer.active().select_related("hardware").prefetch_related("prices"))
    assumptions = [
        "Each option keeps one machine in reserve, and a month is 730 hours.",
        *([] if rate else traffic.assumptions),
    ]
    options = []
    for profile in profiles:
        found, notes = _machine_options(
            profile, [o for o in offers if o.hardware == profile.hardware], traffic, day, mean, peak_to_mean
        )
        options += found
        assumptions += [note for note in notes if note not in assumptions]
    lengths = _lengths(traffic, profiles)
    options += [
        _api_option(offer, day, mean, lengths) for offer in offers if offer.kind == "api" and offer.model in models
    ]

    priced = [(option.offer, option.curve) for option in options if option.curve]
    crossings = [
        Breakeven(a, b, at) for (a, below), (b, above) in permutations(priced, 2) if (at := breakeven(below, above))
    ]
    warnings = [] if mean is not None else [f"{workload} has no demand yet. Import some, or state a rate."]
    if not options:
        warnings.append(
            "There is nothing to compare. Add offers for the hardware of this model's profiles, or for its API."
        )
    if not workload.pool.exists() and len(models) > 1:
        warnings.append(f"{workload} has no pool, so its model is unknown and every model is compared.")
    crossings.sort(key=lambda crossing: crossing.rate)
    return Comparison(workload.name, installation.currency, mean, peak, options, crossings, assumptions, warnings)


def _machine_options(
    profile: Profile, offers: list[Offer], traffic: Traffic, day: date, mean: float | None, peak_to_mean: float
) -> tuple[list[Option], list[str]]:
    held = replica_rate(profile, Mix([(traffic, 1)]))
    if not held.per_s:
        feasible = None if held.per_s is None else False
        return [
            Option(o.name, profile.name, o.kind, feasible, held.reason, held.per_s, basis=held.basis) for o in offers
        ], []
    options, per_machine = [], profile.replicas_per_machine
    for offer in offers:
        curve = Machines(prices.per_machine_month(offer, day), held.per_s * per_machine / peak_to_mean)
        replicas = None if mean is None else math.ceil(mean * peak_to_mean / held.per_s - 1e-9) + math.ceil(per_machine)
        nodes, cost = (None, None) if mean is None else (curve.count(mean), curve.cost(mean))
        options.append(
            Option(
                offer.name,
                profile.name,
                offer.kind,
                True,
                None,
                held.per_s,
                replicas,
                nodes,
                cost,
                held.basis,
                curve=curve,
            )
        )
    return options, held.assumptions


def _lengths(traffic: Traffic, profiles: list[Profile]) -> tuple[float, float] | None:
    """The class's, or else those of its load test."""
    if traffic.input_tokens is not None and traffic.output_tokens is not None:
        return traffic.input_tokens, traffic.output_tokens
    in_use = {pool.profile for pool in traffic.workload.pool.all()}
    for profile in sorted(profiles, key=lambda profile: profile not in in_use):
        for curve in sorted(
            curves_of(StoredPoint.of(profile), traffic.targets), key=lambda c: (c.is_closed_loop, -len(c.points))
        ):
            if curve.input_tokens is not None and curve.output_tokens is not None:
                return curve.input_tokens, curve.output_tokens
    return None


def _api_option(offer: Offer, day: date, mean: float | None, lengths: tuple[float, float] | None) -> Option:
    if lengths is None:
        return Option(offer.name, None, "api", None, "Request lengths are unknown. State the class's typical tokens.")
    curve = Metered(prices.terms_of(offer, day).per_request(*lengths))
    reason = "Unverified: there is no evidence of this API's latency."
    return Option(
        offer.name,
        None,
        "api",
        True,
        reason,
        monthly_cost=None if mean is None else curve.cost(mean),
        verified=False,
        curve=curve,
    )
