"""What each page shows, and keeping it so that no page waits for slow work."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from django.urls import reverse

from capacity.display.blocks import Link, Section, Table
from capacity.jobs.models import Job
from capacity.latest import Latest, refresh_job
from capacity.models import Installation, StoredResult
from capacity.results import load
from capacity.stored import stored
from capacity.times import moment_at
from planning.diagnosis import charts, forms, present, present_capacity
from planning.diagnosis.backtest import backtest
from planning.diagnosis.diagnose import diagnose, period_of
from planning.diagnosis.findings import findings
from planning.diagnosis.growth import growth_split
from planning.diagnosis.stages import before_and_after, time_split
from telemetry.calc.windows import DAY_S
from telemetry.fleet.models import Workload

QUICK_DAYS, QUICK_NEIGHBOURS = 8, 2  # up to these, the causes are worked out while the page waits


@dataclass(frozen=True)
class Asked:
    page: str  # a key of PAGES, or "fleet"
    workload_id: int | None
    start_s: int
    end_s: int
    query: dict[str, str]

    @property
    def key(self) -> str:
        """Without the range itself, so that "the last week" has something to show while new data is worked in."""
        query = repr(sorted(self.query.items()))  # PostgreSQL does not keep the order of a job's arguments
        return f"diagnosis:{self.page}:{self.workload_id}:{hashlib.sha256(query.encode()).hexdigest()}"

    @property
    def times(self) -> tuple[datetime, datetime]:
        return moment_at(self.start_s), moment_at(self.end_s)


def _causes(workload: Workload, asked: Asked) -> list[Section]:
    period = period_of(workload, *asked.times)
    diagnosis = diagnose(period, with_curve=False)
    return [present.causes_section(diagnosis, period.zone, charts.misses_chart(period, diagnosis))]


def _signals(workload: Workload, asked: Asked) -> list[Section]:
    period = period_of(workload, *asked.times)
    diagnosis = diagnose(period)
    return [present.signals_section(diagnosis, charts.signal_charts(period, diagnosis))]


def _growth(workload: Workload, asked: Asked) -> list[Section]:
    split = growth_split(workload, asked.start_s, asked.end_s, forms.time_s(asked.query, "against"))
    return [present_capacity.growth_section(split, Installation.current().zone)]


def _time(workload: Workload, asked: Asked) -> list[Section]:
    zone, at_s = Installation.current().zone, forms.time_s(asked.query, "at")
    compared = [present_capacity.change_section(before_and_after(workload, at_s), zone)] if at_s else []
    return [present_capacity.time_section(time_split(workload, asked.start_s, asked.end_s), zone), *compared]


def _scaler(workload: Workload, asked: Asked) -> list[Section]:
    options = forms.backtest_options({**asked.query, **dict(zip(("from", "to"), map(str, asked.times), strict=True))})
    result = backtest(workload, asked.start_s, asked.end_s, options)
    return [present_capacity.backtest_section(result, Installation.current().zone)]


PAGES: Mapping[str, Callable[[Workload, Asked], list[Section]]] = {
    "causes": _causes,
    "signals": _signals,
    "growth": _growth,
    "time": _time,
    "scaler": _scaler,
}


def work_out(asked: Asked) -> list[Section]:
    def sections() -> list[Section]:
        if asked.workload_id is None:
            return [present.findings_section(findings(*asked.times))]
        return PAGES[asked.page](Workload.objects.get(pk=asked.workload_id), asked)

    return stored(asked.key, list[Section], sections)


def refresh(job: Job, **asked: Any) -> None:
    work_out(Asked(**asked))


def latest(asked: Asked) -> Latest[list[Section]]:
    if asked.page == "causes" and asked.end_s - asked.start_s <= QUICK_DAYS * DAY_S:
        sharing = Workload.active().filter(pool__workloads=asked.workload_id).exclude(pk=asked.workload_id or 0)
        if sharing.distinct().count() <= QUICK_NEIGHBOURS:
            return Latest(work_out(asked), None)
    revision, row = Installation.current().revision, StoredResult.objects.filter(key=asked.key).first()
    shown = load(list[Section], row.value) if row else None
    if row and row.revision == revision:
        return Latest(shown, None)
    handler, title = f"{__name__}.refresh", f"Diagnosis: {asked.page}"
    return Latest(shown, refresh_job(asked.key, handler, title, lock="diagnosis", **vars(asked)))


def as_panel(section: Section, url: str) -> Section:
    """The answer and the proposed actions, for the class's page."""
    blocks = [block for block in section.blocks[:2] if isinstance(block, Table) and block.rows]
    links = [Link("Causes, signals and scaling", url), *section.links]
    return Section("Diagnosis", section.answer, section.tone, blocks=[*blocks], links=links)


def without_actions(section: Section) -> Section:
    return replace(section, links=[link for link in section.links if not link.url.startswith(reverse("action-add"))])
