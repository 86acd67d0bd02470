"""A profile's curves, judged by the targets of the classes that it serves."""

from dataclasses import dataclass

from capacity.models import Installation
from planning.performance.calc.curves import Curve, curves_of
from telemetry.calc.targets import Targets, parse_targets
from telemetry.fleet.models import Profile, Workload
from telemetry.models import StoredPoint


@dataclass(frozen=True)
class ProfileCurves:
    profile: str
    targets: Targets
    curves: list[Curve]


def profile_curves(profile: Profile) -> ProfileCurves:
    """A profile in no pool is judged by the classes of its model."""
    today, workloads = Installation.current().today(), Workload.active().prefetch_related("target_sets")
    served = workloads.filter(pool__profile=profile) or workloads.filter(pool__profile__model=profile.model)
    lines = dict.fromkeys(
        line for workload in served for line in workload.target_lines_on(today) if " by " not in line.lower()
    )
    targets = parse_targets(lines)
    return ProfileCurves(profile.name, targets, curves_of(StoredPoint.of(profile), targets))
