"""Every release's scores and standings, and two releases side by side."""

from dataclasses import dataclass

from django.db.models import prefetch_related_objects

from telemetry.calc.quality import Score, ScoreChange, Standing, compare, judge
from telemetry.fleet.models import Profile, Workload
from telemetry.quality.standing import scores_of


@dataclass(frozen=True)
class ClassStanding:
    class_: str
    is_serving: bool  # the profile is that of one of the class's pools
    standing: Standing


@dataclass(frozen=True)
class ProfileQuality:
    name: str
    model: str
    scores: list[Score]
    classes: list[ClassStanding]  # those with a floor that run its model


@dataclass(frozen=True)
class QualityOverview:
    profiles: list[ProfileQuality]


@dataclass(frozen=True)
class ReleaseComparison:
    baseline: str
    candidate: str
    changes: list[ScoreChange]


def quality_of(profiles: list[Profile]) -> QualityOverview:
    scores, floored = scores_of(profiles), list(Workload.active().exclude(quality_floor=""))
    prefetch_related_objects(floored, "pool__profile")
    serving = {workload: [pool.profile for pool in workload.pool.all()] for workload in floored}

    def classes(profile: Profile) -> list[ClassStanding]:
        return [
            ClassStanding(
                workload.name, profile in own, judge(profile.name, scores[profile.pk], workload.quality_floor)
            )
            for workload, own in serving.items()
            if any(each.model == profile.model for each in own)
        ]

    return QualityOverview([ProfileQuality(p.name, p.model, scores[p.pk], classes(p)) for p in profiles])


def compare_releases(baseline: Profile, candidate: Profile) -> ReleaseComparison:
    scores = scores_of([baseline, candidate])
    return ReleaseComparison(baseline.name, candidate.name, compare(scores[baseline.pk], scores[candidate.pk]))
