"""A class over time, in at most a few hundred steps: windows, hours, days or weeks, as the range allows."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from zoneinfo import ZoneInfo

from capacity.times import day_at, midnight_s, moment_at
from telemetry.calc import spans
from telemetry.calc.spans import Span
from telemetry.calc.states import Average, of_state
from telemetry.calc.windows import DAY_S, HOUR_S, Window
from telemetry.fleet.models import Workload
from telemetry.quality.models import Release
from telemetry.traffic import read
from telemetry.traffic.readings import Subject, average_of_each, averages

FINEST_UP_TO_S, HOURLY_UP_TO_S = DAY_S, 8 * DAY_S + HOUR_S
MOST_MARKS = 12


@dataclass(frozen=True)
class ReleaseChange:
    at: datetime
    release: str


def windows_over(workload: Workload, span: Span, zone: ZoneInfo) -> list[Window]:
    if span[1] - span[0] <= FINEST_UP_TO_S:
        return read.windows(workload, *span)
    _, day, hour = spans.calendar(zone)
    days = read.days(workload, *spans.widened(span, day))
    if span[1] - span[0] > HOURLY_UP_TO_S and len({each.start_s for each in days}) > 8:
        return days
    hours = read.hours(workload, *spans.widened(span, hour))
    # Daily totals are in no hour.
    return hours if sum(h.tally.observed_s for h in hours) >= _observed_s(days, span) / 2 else days


def _observed_s(days: list[Window], span: Span) -> float:
    return sum(day.clipped(*span).tally.observed_s for day in days)


def steps(windows: list[Window], most: int) -> dict[Span, list[Window]]:
    """The windows, gathered into steps of one length so that there are about `most` or fewer."""
    if not windows:
        return {}
    first_s, usual_s = windows[0].start_s, sorted(window.length_s for window in windows)[len(windows) // 2]
    step_s = usual_s * ceil(len({window.start_s for window in windows}) / most)
    slack_s = HOUR_S if usual_s > 12 * HOUR_S else 0  # a day can be an hour short
    groups: dict[int, list[Window]] = defaultdict(list)
    for window in windows:
        groups[(window.start_s - first_s + slack_s) // step_s].append(window)
    return {(group[0].start_s, max(window.end_s for window in group)): group for group in groups.values()}


def reporters(workload: Workload, span: Span) -> dict[Subject, Average]:
    """Whose readings speak for the class, with their averages: its own, or else its pools'."""
    if (own := average_of_each([workload], span)[workload.pk]).values:
        return {workload: own}
    pools = list(workload.pool.all())
    of_pools = average_of_each(pools, span)
    return {pool: of_pools[pool.pk] for pool in pools if of_pools[pool.pk].values}


def states_over(subject: Subject, span: Span) -> list[Average]:
    if span[1] - span[0] <= FINEST_UP_TO_S:
        return list(map(of_state, read.states(subject, *span)))
    length_s = HOUR_S if span[1] - span[0] <= HOURLY_UP_TO_S else DAY_S
    return averages(subject, spans.widened(span, spans.fixed(length_s)), length_s)


def release_changes(workload: Workload, span: Span, states: list[list[Average]], zone: ZoneInfo) -> list[ReleaseChange]:
    """The latest changes of a pool's profile, and of the version that its replicas report."""
    days = (day_at(span[0], zone), day_at(span[1], zone))
    planned = Release.objects.filter(pool__workloads=workload, effective__range=days).select_related("profile")
    changes = {(midnight_s(release.effective, zone), release.profile.name) for release in planned if release.effective}
    for own in states:
        running: set[str] = set()
        for state in (state for state in own if state.labels.get("release")):
            now = set(state.labels["release"].split(", "))  # two, during a rollout
            changes |= {(state.start_s, release) for release in now - running if running}
            running = now
    inside = sorted(change for change in changes if span[0] < change[0] < span[1])
    return [ReleaseChange(moment_at(at_s), release) for at_s, release in inside[-MOST_MARKS:]]
