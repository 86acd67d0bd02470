"""Which profile each pool ran, and when. A change of profile must not rewrite the quality of past work."""

from datetime import date

from capacity.stored import inputs_changed
from telemetry.fleet.models import Pool, Profile, in_effect
from telemetry.quality.models import Release


def profile_on(pool: Pool, day: date) -> Profile:
    """Prefetch `profile` and `releases__profile`."""
    release = in_effect(list(pool.releases.all()), day)
    return release.profile if release else pool.profile


def record_release(pool: Pool, profile: Profile, since: date, *, before: Profile) -> None:
    """`before` is what the pool ran until then, if nothing is recorded yet."""
    if not pool.releases.exists():
        Release.objects.create(pool=pool, profile=before)
    Release.objects.update_or_create(pool=pool, effective=since, defaults={"profile": profile})
    inputs_changed()
