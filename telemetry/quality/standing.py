"""Profiles against the quality floors of classes."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from django.db.models import Q

from capacity.results import load
from telemetry.calc.quality import Score, Standing, judge
from telemetry.fleet.models import Profile, Workload
from telemetry.quality.models import StoredScore


def scores_of(profiles: Iterable[Profile], pending: Collection[int] = ()) -> dict[int, list[Score]]:
    """By the profile's id. The newest result for a task, metric and filter stands."""
    seen = StoredScore.objects.filter(Q(upload__published=True) | Q(upload__in=pending), profile__in=list(profiles))
    newest: dict[int, dict[str, Score]] = defaultdict(dict)
    for profile_id, values in seen.order_by("pk").values_list("profile_id", "values"):
        score = load(Score, values)
        newest[profile_id][score.name] = score
    return defaultdict(list, {pk: list(scores.values()) for pk, scores in newest.items()})


def standings(profiles: Iterable[Profile], workloads: Iterable[Workload]) -> dict[tuple[int, int], Standing]:
    """By the ids of the profile and the class, in at most one query."""
    profiles, workloads = list(profiles), list(workloads)
    scores = scores_of(profiles if any(workload.quality_floor for workload in workloads) else [])
    return {(p.pk, w.pk): judge(p.name, scores[p.pk], w.quality_floor) for p in profiles for w in workloads}


def standing(profile: Profile, workload: Workload) -> Standing:
    return standings([profile], [workload])[profile.pk, workload.pk]
