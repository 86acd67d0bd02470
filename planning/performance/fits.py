"""Each profile's model: from its load tests, and from those together with its production."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from django.db.models import Q

from capacity.jobs.models import Job
from capacity.models import Installation
from capacity.stored import stored_and_shared, stored_by_content
from planning.demand.traffic import Mix
from planning.performance.calc.calibrating import calibrate
from planning.performance.calc.class_streams import mixer_of
from planning.performance.calc.estimate import Evidence
from planning.performance.calc.learning import Learned, PoolLevels, learn
from planning.performance.calc.limits import StatedLimits
from planning.performance.calc.load_levels import levels_of
from planning.performance.calc.model import ReplicaModel
from planning.performance.calc.point_checks import CheckedPoint, check_points
from planning.performance.calc.predictions import of_one_model
from planning.performance.calc.steps import Shape
from planning.performance.calculator.described import has_experts, memory_fit
from planning.performance.profiles import points_of
from planning.performance.served_hours import ServedHour, served_hours, shares_of, whole_mix
from planning.performance.served_windows import served_windows
from planning.performance.traffic_samples import asked_classes
from telemetry.calc.load_points import LoadPoint
from telemetry.fleet.models import Pool, Profile

MOST_POOLS = 4  # the largest are fitted
USUAL_SPREAD = 0.3  # of lengths that neither production nor a load test shows


@dataclass(frozen=True)
class PoolHours:
    pool: str
    shares: dict[int, float]  # of each class, by its id
    hours: list[ServedHour]  # those in which its replicas were as they are now
    release: str | None = None
    earlier_release: str | None = None
    released_on: date | None = None

    @property
    def is_split(self) -> bool:
        return any(hour.is_split for hour in self.hours)


@dataclass(frozen=True)
class Production:
    learned: Learned = field(default_factory=Learned)
    pools: list[PoolHours] = field(default_factory=list)

    @property
    def releases(self) -> list[str]:
        return list(dict.fromkeys(each for pool in self.pools for each in (pool.release or "").split(", ") if each))

    @property
    def is_split(self) -> bool:
        """Whether the profile is seen only as separate prefill and decode servers, which its tests are then of."""
        return bool(self.pools) and all(pool.is_split for pool in self.pools)


def model_of(profile: Profile, as_of: date | None = None) -> ReplicaModel | None:
    """From its load tests and its production before that day, by default today. None if neither shows its pace."""
    return evidence_of(profile, production_of(profile, as_of or Installation.current().today())).model


def evidence_of(profile: Profile, production: Production) -> Evidence:
    points = points_of(profile, production.releases)
    return replace(evidence_in(profile, points, is_split=production.is_split), learned=production.learned)


def evidence_in(profile: Profile, points: Sequence[LoadPoint], *, is_split: bool = False) -> Evidence:
    """Of these points alone, with the profile's limits."""
    points = of_one_model(points, profile.model)
    if is_split or profile.is_split:
        points = [replace(point, details=point.details | {"split": True}) for point in points]

    def fit() -> list[ReplicaModel]:
        return list(filter(None, [calibrate(_of_one_server(points), *_limits(profile))]))

    fitted = stored_by_content(f"fit:{_digest(profile, points)}", list[ReplicaModel], fit) if points else []
    model = next((_named(each, profile) for each in fitted), None)
    return Evidence(profile.name, points, model, served_name=model.served_name if model else profile.model)


def production_of(profile: Profile, as_of: date) -> Production:
    key = f"learned:{profile.pk}:{as_of}:{hash(profile.left_out)}"
    return stored_and_shared(key, Production, lambda: _learn(profile, as_of), before=as_of)


def checks_of(profile: Profile) -> list[CheckedPoint]:
    points = _of_one_server(of_one_model(points_of(profile), profile.model))
    key = f"fit-checks:{_digest(profile, points)}"
    return stored_by_content(key, list[CheckedPoint], lambda: check_points(points, *_limits(profile))) if points else []


def fit_all(job: Job) -> None:
    """Scheduled, so that a page seldom waits for a fit."""
    for profile in Profile.active().select_related("hardware"):
        model_of(profile)
        checks_of(profile)


def _learn(profile: Profile, as_of: date) -> Production:
    ever = (pool for pool in Pool.active().filter(Q(profile=profile) | ~Q(versions=[])) if _has_run(pool, profile))
    mixes = {pool: whole_mix(pool, as_of) for pool in ever}
    pools = {pool: _of_last_release(profile, pool, mix) for pool, mix in mixes.items()}
    if not (pools := {pool: own for pool, own in pools.items() if own.hours}):
        return Production()
    tests = evidence_of(profile, Production(pools=list(pools.values())))
    usual = tests.tested.usual_shape(None, None) if tests.tested else Shape(1, 1, USUAL_SPREAD, USUAL_SPREAD)
    by_size = sorted(pools, key=lambda pool: -sum(hour.per_replica_per_s * hour.replicas for hour in pools[pool].hours))
    whole = [pool for pool in by_size if not pools[pool].is_split and _shows_one_server(pool, mixes[pool], tests)]
    fitted = []
    for pool in whole[:MOST_POOLS]:
        levels, odd_days = levels_of(served_windows(pool, mixes[pool], pools[pool].hours))
        pools[pool] = replace(pools[pool], hours=[hour for hour in pools[pool].hours if hour.day not in odd_days])
        fitted += [PoolLevels(levels, mixer_of(asked_classes(mixes[pool]), usual))] if levels else []
    learned = learn(fitted, _of_one_server(tests.points), tests.tested, _limits(profile), has_experts(profile))
    return Production(replace(learned, model=learned.model and _named(learned.model, profile)), list(pools.values()))


def _has_run(pool: Pool, profile: Profile) -> bool:
    return profile.pk in (pool.profile_id, *(version["values"].get("profile_id") for version in pool.versions))


def _of_last_release(profile: Profile, pool: Pool, mix: Mix) -> PoolHours:
    """While two releases run side by side, the last that ran alone stands."""
    hours = _as_last_arranged(served_hours(profile, pool, mix))
    alone = [hour.release for hour in hours if hour.release and ", " not in hour.release]
    release = alone[-1] if alone else next((hour.release for hour in reversed(hours) if hour.release), None)
    others = [hour for hour in hours if hour.release and hour.release != release]
    since_s = others[-1].start_s if others else 0
    own = [hour for hour in hours if (hour.release == release if hour.release else hour.start_s > since_s)]
    earlier = [hour for hour in others if hour.release in alone]
    released_on = next((hour.day for hour in own if earlier and hour.start_s > earlier[-1].start_s), None)
    return PoolHours(pool.name, shares_of(mix), own, release, earlier[-1].release if earlier else None, released_on)


def _as_last_arranged(hours: list[ServedHour]) -> list[ServedHour]:
    """Split servers and whole ones say nothing of each other. A quiet hour may not show the roles, so a day decides."""
    split_days = {hour.day for hour in hours if hour.is_split}
    return [hour for hour in hours if (hour.day in split_days) == (hours[-1].day in split_days)]


def _shows_one_server(pool: Pool, mix: Mix, tests: Evidence) -> bool:
    """Not if another profile served part of a class, whose latencies are of all its pools, or if servers are split."""
    others = (other for traffic, _ in mix.parts for other in traffic.pools.values() if not other.archived)
    is_own = all(other.profile_id == pool.profile_id for other in others)
    is_tokens = all(traffic.workload.unit == "request" for traffic, _ in mix.parts)
    return is_own and is_tokens and not pool.profile.is_split and not any(point.is_split for point in tests.points)


def _of_one_server(points: Sequence[LoadPoint]) -> list[LoadPoint]:
    return [point for point in points if not point.is_split]


def _named(model: ReplicaModel, profile: Profile) -> ReplicaModel:
    return replace(model, served_name=model.served_name or profile.model)


def _digest(profile: Profile, points: Sequence[LoadPoint]) -> str:
    """Of all that a fit reads."""
    return hashlib.sha256(repr((points, _limits(profile))).encode()).hexdigest()


def _limits(profile: Profile) -> tuple[StatedLimits, int | None]:
    """Those that are stated, and the KV cache for which the hardware has room."""
    memory = memory_fit(profile)
    stated = StatedLimits(profile.max_batch, profile.token_budget, profile.kv_tokens)
    return stated, memory.kv_tokens if memory else None
