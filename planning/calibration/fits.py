"""Each profile's model, fitted when its load tests or its limits change."""

import hashlib

from capacity.results import load, plain
from planning.calibration.models import StoredFit
from planning.performance.calc.calibrating import calibrate
from planning.performance.calc.limits import StatedLimits
from planning.performance.calc.model import ReplicaModel
from telemetry.fleet.models import Profile
from telemetry.models import StoredPoint

METHOD = 1  # raise it when the fit changes, so that stored models are fitted again


def model_of(profile: Profile) -> ReplicaModel | None:
    """None if no load test of the profile shows how fast tokens come."""
    points = StoredPoint.objects.filter(profile=profile, upload__published=True).order_by("pk")
    if not (digests := list(points.values_list("digest", flat=True))):
        return None
    stated = StatedLimits(profile.max_batch, profile.token_budget, profile.kv_tokens)
    digest = hashlib.sha256(repr((METHOD, digests, stated)).encode()).hexdigest()
    if row := StoredFit.objects.filter(profile=profile, digest=digest).first():
        return load(ReplicaModel, row.value) if row.value else None
    model = calibrate(StoredPoint.of(profile), stated)
    StoredFit.objects.update_or_create(profile=profile, defaults={"digest": digest, "value": plain(model)})
    return model
