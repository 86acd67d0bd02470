"""How far each source has been read, and how old its newest data is."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.utils import timezone

from capacity.display.units import duration
from capacity.operations.doctor import Checkup
from capacity.times import moment_at
from telemetry.calc import spans
from telemetry.fleet.models import Source
from telemetry.prometheus.models import SyncState

STALE_S = 1800


@dataclass(frozen=True)
class SourceStatus:
    name: str
    pulled_from: datetime | None
    pulled_to: datetime | None
    newest_data: datetime | None
    behind_s: float | None  # the age of the newest data, now or at the end of the range
    is_stale: bool
    pulled_share: float | None  # of the range, or without one of all that is wanted
    error: str | None  # of the last sync
    problem: str | None  # in a sentence


@dataclass(frozen=True)
class SourceStatuses:
    sources: list[SourceStatus]


def source_statuses(
    start_s: int | None = None, end_s: int | None = None, sources: Iterable[Source] | None = None
) -> SourceStatuses:
    now_s = int(timezone.now().timestamp())
    states = {state.source_id: state for state in SyncState.objects.all()}
    return SourceStatuses(
        [
            _status(source, states.get(source.pk, SyncState()), start_s, min(now_s, end_s or now_s))
            for source in (Source.active() if sources is None else sources)
        ]
    )


def checkups() -> Iterator[Checkup]:
    for each in source_statuses().sources:
        status: Literal["fine", "warning", "problem"] = (
            "problem" if each.error else "warning" if each.problem else "fine"
        )
        yield Checkup(f"source {each.name}", status, each.problem or "Up to date.")


def _status(source: Source, state: SyncState, start_s: int | None, end_s: int) -> SourceStatus:
    first_s, last_s = (state.pulled[0][0], state.pulled[-1][1]) if state.pulled else (None, None)
    from_s, to_s = (start_s, end_s) if start_s else (state.since_s, last_s)
    share = None
    if from_s and to_s and from_s < to_s:
        share = spans.total_s(spans.all_within(state.pulled, (from_s, to_s))) / (to_s - from_s)
    behind_s = max(0, end_s - state.newest_s) if state.newest_s else None
    is_stale = behind_s is None or behind_s > STALE_S
    if state.error or not is_stale:
        problem = state.error
    elif behind_s is not None:
        problem = f"The newest data from {source} is {duration(behind_s)} old."
    else:
        problem = f"No runtime's metrics were found in {source}." if last_s else f"{source} has not been read yet."
    return SourceStatus(
        name=source.name,
        pulled_from=moment_at(first_s) if first_s else None,
        pulled_to=moment_at(last_s) if last_s else None,
        newest_data=moment_at(state.newest_s) if state.newest_s else None,
        behind_s=behind_s,
        is_stale=is_stale,
        pulled_share=share,
        error=state.error or None,
        problem=problem or None,
    )
