"""The releases that served each class, against its floor."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from django.db.models import prefetch_related_objects

from telemetry.calc.quality import Standing
from telemetry.fleet.models import Pool, Workload
from telemetry.quality.releases import profile_on
from telemetry.quality.standing import standings


@dataclass(frozen=True)
class Served:
    standings: list[Standing]
    share_below: float | None  # of the class's work; None when its pools differ and it states no shares


class Serving:
    """Loads what many classes need at once. One without a floor costs no query."""

    def __init__(self, workloads: Sequence[Workload]) -> None:
        floored = [workload for workload in workloads if workload.quality_floor]
        prefetch_related_objects(floored, "pool__profile", "pool__releases__profile")
        pools = {pool for workload in floored for pool in workload.pool.all()}
        profiles = {pool.profile for pool in pools} | {r.profile for pool in pools for r in pool.releases.all()}
        self.standings = standings(profiles, floored)

    def changes(self, workload: Workload) -> list[date]:
        return [r.effective for pool in _pools(workload) for r in pool.releases.all() if r.effective]

    def on(self, workload: Workload, day: date) -> Served:
        by_pool = {pool.pk: self.standings[profile_on(pool, day).pk, workload.pk] for pool in _pools(workload)}
        below = [pk for pk, standing in by_pool.items() if standing.verdict == "below"]
        if not below or len(below) == len(by_pool):
            return Served(list(by_pool.values()), 1 if below else 0)
        share = sum(workload.shares.get(str(pk), 0) for pk in below) if workload.shares else None
        return Served(list(by_pool.values()), share)


def _pools(workload: Workload) -> list[Pool]:
    return list(workload.pool.all()) if workload.quality_floor else []
