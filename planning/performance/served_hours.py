"""What a pool has served, hour by hour and for each replica."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import Q

from capacity.models import Installation
from capacity.times import day_at, moment_at
from planning.demand.routing import pool_mix
from planning.demand.traffic import RECENT_DAYS, Mix, traffic_of_each
from planning.performance.traffic_samples import recent_span_s
from telemetry.calc.windows import DEMAND, HOUR_S, Tally, add
from telemetry.fleet.models import Pool, Profile, Workload
from telemetry.models import Hour, MeanReading
from telemetry.traffic.read import columns, window_of

WELL_OBSERVED = 0.8
COUNTS = ("observed_s", "estimated_s", "completed", "sized", "input_tokens", "output_tokens", "cached_tokens")


@dataclass(frozen=True)
class ServedHour:
    start_s: int
    day: date
    replicas: float
    replicas_are_observed: bool
    release: str | None
    is_split: bool  # separate servers did prefill and decode
    is_whole: bool  # nearly all of it was observed
    per_replica_per_s: float
    input_tokens: float | None
    output_tokens: float | None
    cached_share: float | None


def whole_mix(pool: Pool, as_of: date) -> Mix:
    candidates = Workload.objects.filter(Q(pool=pool) | ~Q(versions=[])).distinct()
    then = (each.on(as_of) for each in candidates.prefetch_related("target_sets", "pool", "source"))
    members = [each for each in then if pool.pk in each.pool_ids and not each.archived]
    return pool_mix(pool, traffic_of_each(members, as_of))[0]


def shares_of(mix: Mix) -> dict[int, float]:
    """By the id of each class that has data: the part of its traffic that comes to this pool."""
    return {traffic.workload.pk: share for traffic, share in mix.parts if share and traffic.days}


def state_subject(pool: Pool, mix: Mix, span_s: tuple[int, int]) -> Pool | Workload:
    """A pool with no readings of its own has those of a class that uses it alone."""
    has_own = MeanReading.objects.filter(pool=pool, length_s=HOUR_S, start_s__range=(span_s[0], span_s[1] - 1)).exists()
    return pool if has_own else next((traffic.workload for traffic, share in mix.parts if share == 1), pool)


def served_hours(profile: Profile, pool: Pool, mix: Mix) -> list[ServedHour]:
    """Of the last 28 days with data, oldest first, on which the pool ran this profile for these classes."""
    if not (shares := shares_of(mix)):
        return []
    largest, _ = max(mix.parts, key=lambda part: (bool(part[0].days), (part[0].mean_per_s or 0) * part[1]))
    span_s, zone = recent_span_s(largest, RECENT_DAYS), Installation.current().zone
    rows = Hour.objects.filter(
        workload__in=list(shares), completed__gt=0, start_s__gte=span_s[0], start_s__lt=span_s[1]
    )
    counts: dict[int, dict[int, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for start_s, pk, *values in rows.exclude(origin=DEMAND).values_list("start_s", "workload", *COUNTS):
        counts[start_s][pk].append(Tally(**dict(zip(COUNTS, values, strict=True))))
    states = _states(state_subject(pool, mix, span_s), span_s) if counts else {}
    sizes, found = _sizes(profile, pool, mix, [each.day for each in largest.days[-RECENT_DAYS:]]), []
    for start_s, by_class in sorted(counts.items()):
        counted, labels = states.get(start_s, (None, {}))
        # An autoscaled pool is taken to have been at its largest, which can only understate what a replica did.
        day = day_at(start_s, zone)
        is_as_now = day in sizes and profile.was_as_now(moment_at(start_s), is_production=True)
        if is_as_now and (replicas := counted or sizes[day]):
            tallies = [(add(own), shares[pk]) for pk, own in by_class.items()]
            release, is_split, load = labels.get("release"), labels.get("serving") == "split", _load(tallies, replicas)
            found.append(ServedHour(start_s, day, replicas, bool(counted), release, is_split, *load))
    return found


def hour_tallies(shares: Mapping[int, float], hours: Sequence[ServedHour]) -> dict[int, dict[int, Tally]]:
    """By each hour's start and the class's id: this pool's part of the class, with its histograms."""
    rows = Hour.objects.filter(workload__in=list(shares), completed__gt=0, start_s__in=[hour.start_s for hour in hours])
    parts: dict[int, dict[int, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for pk, *row in rows.exclude(origin=DEMAND).values_list("workload", *columns(True)):
        window = window_of(row)
        parts[window.start_s][pk].append(window.tally.scaled(shares[pk]))
    return {hour.start_s: {pk: add(own) for pk, own in parts[hour.start_s].items()} for hour in hours}


def _sizes(profile: Profile, pool: Pool, mix: Mix, days: list[date]) -> dict[date, int]:
    """The pool's stated replicas, on those of the days on which it was otherwise as it is now."""
    members = {traffic.workload.pk for traffic, _ in mix.parts}
    changing = list(Workload.objects.exclude(versions=[]).prefetch_related("pool"))

    def had_these_classes(day: date) -> bool:
        then = (each.on(day) for each in changing)
        return all((pool.pk in each.pool_ids and not each.archived) == (each.pk in members) for each in then)

    alike = ((day, pool.on(day)) for day in days if had_these_classes(day))
    return {day: then.most_replicas for day, then in alike if then.profile_id == profile.pk}


def _load(
    tallies: list[tuple[Tally, float]], replicas: float
) -> tuple[bool, float, float | None, float | None, float | None]:
    def mean(total: str, over: str) -> float | None:
        known = [(getattr(t, total), getattr(t, over), share) for t, share in tallies if getattr(t, total) is not None]
        count = sum((each or 0) * share for _, each, share in known)
        return sum(each * share for each, _, share in known) / count if count else None

    largest, _ = max(tallies, key=lambda each: (each[0].completed or 0) * each[1])
    is_whole = largest.observed_s >= WELL_OBSERVED * HOUR_S
    # A class that was seen for a few minutes of a whole hour may have sent nothing in the rest.
    least_s = WELL_OBSERVED * HOUR_S if is_whole else 1
    per_s = sum((t.completed or 0) * share / max(least_s, t.observed_s + t.estimated_s) for t, share in tallies)
    lengths = mean("input_tokens", "sized"), mean("output_tokens", "sized")
    return is_whole, per_s / replicas, *lengths, mean("cached_tokens", "input_tokens")


def _states(subject: Pool | Workload, span_s: tuple[int, int]) -> dict[int, tuple[float | None, dict[str, str]]]:
    """Replicas and what they ran, by hour."""
    rows = MeanReading.objects.filter(length_s=HOUR_S, start_s__gte=span_s[0], start_s__lt=span_s[1])
    rows = rows.filter(pool=subject) if isinstance(subject, Pool) else rows.filter(workload=subject)
    read = rows.values_list("start_s", "values", "labels")
    return {start_s: (values.get("replicas"), labels) for start_s, values, labels in read}
