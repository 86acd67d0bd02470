"""One estimate of the replica rate from a profile's load tests and production."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from capacity.display.units import count, listed, number, rate, share
from planning.performance.calc import reach
from planning.performance.calc.bounds import Anchor, Hardness, credited_per_s, production_cap_per_s
from planning.performance.calc.class_streams import AskedClass, mixer_of
from planning.performance.calc.curves import SAME_LENGTH, curves_of
from planning.performance.calc.highest import Z90
from planning.performance.calc.learning import Learned, slowed
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.modelled import modelled_rate
from planning.performance.calc.replica_rate import FAILURE_MODES, ReplicaRate, shape
from planning.performance.calc.steps import Shape
from planning.performance.calc.verdicts import KEEPS_UP, RATE_NOISE
from telemetry.calc.load_points import LoadPoint
from telemetry.calc.targets import LatencyTarget, Targets

SAME_CACHE_HITS = 0.1
AS_MEASURED = (0.9, 1.25)  # a rate this near the last stable one, for traffic like the test's, is a measured one
REPRODUCED = 0.15  # of the logarithm
FURTHEST = 2  # times a test's lengths: without a model, nothing is said of longer requests
SPLIT = "Separate servers do its prefill and decode, which the model of one server cannot follow."


@dataclass(frozen=True)
class Evidence:
    profile: str
    points: Sequence[LoadPoint]
    tested: ReplicaModel | None  # of the points alone
    learned: Learned = field(default_factory=Learned)
    served_name: str | None = None

    @property
    def model(self) -> ReplicaModel | None:
        return self.learned.model or self.tested


@dataclass(frozen=True)
class Asked:
    """The traffic that one group of replicas is to serve."""

    classes: Sequence[AskedClass]
    targets: Targets  # every class's
    hardness: Hardness
    generates_tokens: bool = True  # images, audio and embeddings do not, so the model of token steps is not theirs


def estimate(evidence: Evidence, asked: Asked) -> ReplicaRate | None:
    """None if there is neither a curve nor a model."""
    anchors = _anchors(evidence, asked.targets)
    model = evidence.model if asked.generates_tokens else None
    if not anchors and not model:
        return None
    asked, notes = _with_lengths(asked, anchors, model)
    nearest = min(anchors, key=lambda each: _remoteness(each, asked.hardness), default=None)
    if model:
        mixer = mixer_of(asked.classes, model.usual_shape(asked.hardness.input_tokens, asked.hardness.output_tokens))
        latency = [each.targets.latency for each in asked.classes]
        found = modelled_rate(evidence.profile, model, evidence.learned, mixer, latency)
        found = replace(found, modelled_per_s=found.per_s)
    else:
        assert nearest
        found = _scaled_rate(evidence, anchors, nearest, asked)
    if found.per_s is not None:
        found = _bounded(found, anchors, evidence.learned, asked, has_model=bool(model))
    if nearest:
        found = _beside_test(found, evidence, nearest, asked)
    return replace(found, assumptions=[*found.assumptions, *notes])


def _anchors(evidence: Evidence, targets: Targets) -> list[Anchor]:
    points = [slowed(point, evidence.learned.slowdown) for point in evidence.points]
    anchors = []
    for curve in curves_of(points, targets):
        like = evidence.tested and evidence.tested.like_tests(curve.input_tokens or 1, curve.output_tokens or 1)
        if any(judged.rate is not None for judged in curve.points):
            anchors.append(Anchor.of(curve, like.arrivals if like and _shows_arrivals(evidence.tested) else None))
    return anchors


def _shows_arrivals(model: ReplicaModel | None) -> bool:
    """Arrivals that a file leaves out are inferred from its first tokens, which the model must then reproduce."""
    left = [each.value**2 for each in model.residuals if each.channel.startswith("open ttft")] if model else []
    return bool(left) and math.sqrt(fmean(left)) < REPRODUCED


def _remoteness(anchor: Anchor, asked: Hardness) -> tuple[bool, bool, float, int]:
    distance = max(abs(math.log(ratio)) for ratio in asked.over(anchor.hardness))
    return distance > SAME_LENGTH, not anchor.is_random, round(distance, 2), -len(anchor.curve.points)


def _with_lengths(asked: Asked, anchors: Sequence[Anchor], model: ReplicaModel | None) -> tuple[Asked, list[str]]:
    """Lengths that are not known are those of the nearest test."""
    own = asked.hardness
    if None not in (own.input_tokens, own.output_tokens) or not asked.generates_tokens:
        return asked, []
    tested = min(anchors, key=lambda each: _remoteness(each, own)).hardness if anchors else own
    usual = model.usual_shape(tested.input_tokens, tested.output_tokens) if model else tested
    inputs = usual.input_tokens if own.input_tokens is None else own.input_tokens
    outputs = usual.output_tokens if own.output_tokens is None else own.output_tokens
    note = f"Request lengths are not all known, and are taken to be the load test's: {shape(inputs, outputs)}."
    return replace(asked, hardness=replace(own, input_tokens=inputs, output_tokens=outputs)), [note]


def _scaled_rate(evidence: Evidence, anchors: Sequence[Anchor], nearest: Anchor, asked: Asked) -> ReplicaRate:
    """For tests that give no model: those without the time per token, and those of split servers."""
    own, profile = asked.hardness, evidence.profile
    command = reach.command(evidence.served_name, Shape(own.input_tokens or 1, own.output_tokens or 1), None)
    why = SPLIT if nearest.is_split else "It shows no time per token, so no model can bridge the gap."
    tested = shape(nearest.hardness.input_tokens, nearest.hardness.output_tokens)
    lengths = shape(own.input_tokens, own.output_tokens)
    gap = f"Requests average {lengths}, but the nearest load test of {profile} has {tested}."
    latency = asked.targets.latency
    judged = [each for each in anchors if not latency or len(each.unchecked(asked.targets)) < len(latency)]
    if not judged:
        reason = f"No load test of {profile} can check {listed([str(target) for target in latency])}."
        return ReplicaRate(None, reason=f"{reason} Run one that measures it: {command}", command=command)
    if asked.generates_tokens and min(max(own.over(each.hardness)) for each in judged) > FURTHEST:
        return ReplicaRate(None, reason=f"{gap} {why} Run a test at these lengths: {command}", command=command)
    per_s = fmean(each.scaled_per_s(own, asked.targets) for each in judged)
    ratios, mode = own.over(nearest.hardness)[1:], nearest.curve.failure_mode
    as_tested = per_s * nearest.work_ratio(own)
    high = max(as_tested, nearest.failing_per_s or 0) / max(min(ratios), nearest.work_ratio(own) / FURTHEST)
    found = ReplicaRate(per_s, "modelled", mode, None, mode is None, (min(per_s, as_tested / max(ratios)), high))
    if _is_like(nearest, own):
        return found
    by = "the work of the role that gains most" if nearest.is_split else "the tokens of a request"
    warning = f"{gap} {why} The tested rate is scaled by {by}."
    return replace(found, warnings=[f"{warning} To settle it, run: {command}" if asked.generates_tokens else warning])


def _bounded(
    found: ReplicaRate, anchors: Sequence[Anchor], learned: Learned, asked: Asked, *, has_model: bool
) -> ReplicaRate:
    """The rate, kept between what the tests prove and what they leave open. Production overrules both."""
    own, modelled = asked.hardness, found.per_s or 0

    def floor_of(anchor: Anchor) -> float:
        is_like = not has_model or (anchor.is_random and not anchor.unchecked(asked.targets))
        return anchor.floor_per_s(own, is_like)

    def cap_of(anchor: Anchor) -> float:
        proved = max(other.floor_per_s(anchor.hardness, True) for other in anchors)
        return anchor.cap_per_s(own, asked.targets, modelled, proved)

    floor, cap = max(map(floor_of, anchors), default=0), min(map(cap_of, anchors), default=math.inf)
    seen_missing = production_cap_per_s(learned.levels, own, _shared_targets(asked))
    otherwise = max(floor, min(modelled, cap))
    per_s = min(otherwise, seen_missing)
    low, high = found.range or (per_s, per_s)
    failing = [each.failing_per_s * own.easier_than(each.hardness) for each in anchors if each.failing_per_s]
    ceiling = min([*failing, seen_missing * AS_MEASURED[1]])
    high = min(high if high > per_s else per_s * AS_MEASURED[1], ceiling)
    low = max(low, floor) if otherwise <= seen_missing else per_s / AS_MEASURED[1]
    found = replace(
        found, per_s=per_s, range=(min(low, per_s), max(high, per_s)), reason=None if per_s else found.reason
    )
    if per_s == seen_missing:
        note = f"Production has been seen to miss a target beyond about {rate(per_s)} on each replica."
        if per_s > AS_MEASURED[0] * otherwise:
            return replace(found, at_least=False, assumptions=[*found.assumptions, note])
        note += (
            f" The rate is lowered to near that, from the {rate(otherwise)} that its speed would allow. "
            "The diagnosis may show what holds the replicas back."
        )
        return replace(found, at_least=False, warnings=[*found.warnings, note])
    if has_model and per_s != modelled:
        anchor = max(anchors, key=floor_of) if per_s == floor else min(anchors, key=cap_of)
        is_floor = anchor.curve.failure_mode is None and per_s <= AS_MEASURED[1] * anchor.floor_per_s(own, True)
        limited_by = anchor.curve.failure_mode or (None if is_floor else found.limited_by)
        return replace(found, limited_by=limited_by, at_least=is_floor)
    return found


def _shared_targets(asked: Asked) -> list[LatencyTarget]:
    """Production's latencies are of all classes together, so each kind of target counts at its loosest."""
    each = [
        {(t.metric, t.statistic): t for t in sorted(own.targets.latency, key=lambda t: -t.limit_s)}
        for own in asked.classes
    ]
    shared = [kind for kind in (each[0] if each else {}) if all(kind in own for own in each)]
    return [max((own[kind] for own in each), key=lambda target: target.limit_s) for kind in shared]


def _is_like(anchor: Anchor, asked: Hardness) -> bool:
    is_near = anchor.curve.distance(asked.input_tokens, asked.output_tokens) <= SAME_LENGTH
    return is_near and abs(anchor.hardness.cached_share - asked.cached_share) <= SAME_CACHE_HITS


def _beside_test(found: ReplicaRate, evidence: Evidence, anchor: Anchor, asked: Asked) -> ReplicaRate:
    """Names the basis, and says how the nearest test bears on the rate."""
    curve, profile, own = anchor.curve, evidence.profile, asked.hardness
    stable, unchecked = curve.last_stable, anchor.unchecked(asked.targets)
    if found.per_s is None:
        return found
    if not found.per_s and not found.reason:
        found = replace(found, reason=_no_stable_load(profile, anchor))
    if curve.distance(own.input_tokens, own.output_tokens) > SAME_LENGTH:
        return found
    warnings = [f"The load test of {profile}: {flag.text}" for flag in curve.flags]
    warnings += [f"The load test could not check {listed(stable.unchecked)}."] if stable and stable.unchecked else []
    if not stable or not stable.rate:
        if found.per_s:
            warnings.append(f"{_no_stable_load(profile, anchor)} Its rate is from below the lightest: test there.")
            return replace(found, warnings=[*found.warnings, *warnings])
        return ReplicaRate(0, "measured", curve.failure_mode, _no_stable_load(profile, anchor), warnings=warnings)

    is_near = AS_MEASURED[0] / anchor.work_ratio(own) <= (found.per_s or 0) / credited_per_s(stable) <= AS_MEASURED[1]
    is_checked = not unchecked or len(unchecked) < len(asked.targets.latency)
    if _is_like(anchor, own) and is_near and is_checked and evidence.learned.slowdown == 1:
        point = stable.point
        users = count(point.offered_concurrency or 0)
        load = f"offered {rate(point.arrival_rate)}" if point.arrival_rate else f"with {users} at once"
        note = f"The replica rate rests on the last stable point of {profile}: {rate(stable.rate)} achieved, {load}."
        span = None if found.at_least and not evidence.model else _with_chance(found, anchor)
        notes = [note, *found.assumptions[1:], *_differences(anchor, own, evidence.learned)]
        return replace(found, basis="measured", range=span, assumptions=notes, warnings=warnings, command=None)
    note = f"The load test at these lengths held {rate(stable.rate * evidence.learned.slowdown)}."
    notes = [*found.assumptions, note, *_differences(anchor, own, evidence.learned)]
    return replace(found, assumptions=notes, warnings=[*found.warnings, *warnings])


def _with_chance(found: ReplicaRate, anchor: Anchor) -> tuple[float, float] | None:
    """However closely two runs bracket the limit, other random arrivals would have put it elsewhere."""
    requests = anchor.curve.last_stable and anchor.curve.last_stable.point.completed
    if not (found.range and found.per_s and requests and anchor.is_random):
        return found.range
    low, high = found.range
    wider = max(1, math.exp(Z90 * RATE_NOISE / math.sqrt(requests)) * math.sqrt(low / high))
    return low / wider, high * wider


def _no_stable_load(profile: str, anchor: Anchor) -> str:
    curve, lightest = anchor.curve, anchor.curve.points[0]
    if curve.last_stable:
        return f"Requests of these lengths would miss the targets at every load at which {profile} was tested."
    reason = f"{profile} misses the targets at every tested load: {FAILURE_MODES[curve.failure_mode or 'errors']}."
    if (offered := lightest.point.offered_rate) and lightest.rate and lightest.rate < KEEPS_UP * offered:
        reason += f" It completed only {rate(lightest.rate)} of the lightest, {rate(offered)}, so test below that."
    return reason


def _differences(anchor: Anchor, asked: Hardness, learned: Learned) -> list[str]:
    """How the test's traffic differed from production's. The rate allows for each, where there is a model."""
    notes = []
    if anchor.curve.is_closed_loop:
        notes.append("The load test held its users fixed. Real arrivals queue more, so its rate is an upper bound.")
    elif not anchor.is_random and not learned.is_even:
        notes.append(
            "The load test's arrivals were evenly spaced. Real ones queue more, so its rate is an upper bound."
        )
    if abs(anchor.hardness.cached_share - asked.cached_share) > SAME_CACHE_HITS:
        notes.append(
            f"The prefix cache served {share(anchor.hardness.cached_share)} of the load test's prompt tokens, and is "
            f"known to serve {share(asked.cached_share)} of the traffic's."
        )
    if asked.gap_spread > 1 + 2 * SAME_LENGTH:
        notes.append(
            f"The gaps between real arrivals spread {number(asked.gap_spread, 2)} times as widely as random ones."
        )
    return notes
