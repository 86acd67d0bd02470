"""Finding what a source holds, and turning the accepted proposals into a set-up."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from capacity.jobs.leases import report
from capacity.jobs.models import Job
from capacity.results import load, plain
from capacity.times import moment_at
from telemetry.calc.windows import HOUR_S, WINDOW_S
from telemetry.fleet import setup_file, setup_text
from telemetry.fleet.models import Hardware, Pool, Profile, Source, Workload
from telemetry.prometheus.calc.names import selector
from telemetry.prometheus.calc.outcome import Fleet
from telemetry.prometheus.calc.proposals import Found, ProposedClass, propose
from telemetry.prometheus.calc.samples import Chunk
from telemetry.prometheus.client import Client
from telemetry.prometheus.models import Survey
from telemetry.prometheus.progress import HISTORY_S
from telemetry.prometheus.pull import pull, runtimes_of

LOOK_S = HOUR_S // 2


@dataclass(frozen=True)
class Discovery:
    source: str
    seen_at: datetime | None  # the end of the half hour that was looked at; None if no runtime was found
    found: Found


def discover_job(job: Job, source_id: int) -> Discovery:
    source = Source.objects.get(pk=source_id)
    report(job, 0.1, f"Looking for runtimes in {source}.")
    discovery = discover(source)
    Survey.objects.update_or_create(source=source, defaults={"discovery": plain(discovery)})
    return discovery


def last_discovery(source: Source) -> Discovery | None:
    survey = Survey.objects.filter(source=source).first()
    return load(Discovery, survey.discovery) if survey else None


def discover(source: Source) -> Discovery:
    client, now_s = Client(source), int(timezone.now().timestamp())
    if (end_s := _newest_s(client, now_s)) is None:
        return Discovery(source.name, None, Found())
    chunk = Chunk(end_s - LOOK_S, end_s)
    pulled = pull([client], chunk, {source.pk: chunk.start_s}, now_s)
    taken = {name for model in (Workload, Pool, Profile) for name in model.objects.values_list("name", flat=True)}
    found = propose(Fleet(chunk, pulled.processes, pulled.measured), source.pk, taken)
    return Discovery(source.name, moment_at(min(end_s, now_s)), found)


def _newest_s(client: Client, now_s: int) -> int | None:
    """The end of the last window in which a runtime was scraped. The index alone answers this."""
    end_s = -(-now_s // WINDOW_S) * WINDOW_S
    selectors = _witness_selectors(client, end_s - HOUR_S, end_s)
    if any(client.series(each, end_s - 2 * WINDOW_S, end_s) for each in selectors):
        return end_s
    low_s, high_s = end_s - HISTORY_S, end_s
    selectors = _witness_selectors(client, low_s, high_s)
    if not any(client.series(each, low_s, high_s) for each in selectors):
        return None
    while high_s - low_s > WINDOW_S:
        middle_s = (low_s + high_s) // 2 // WINDOW_S * WINDOW_S
        if any(client.series(each, middle_s + 1, high_s) for each in selectors):
            low_s = middle_s
        else:
            high_s = middle_s
    return high_s


def _witness_selectors(client: Client, start_s: int, end_s: int) -> list[str]:
    names, selectors = client.names(start_s, end_s), []
    for runtime in runtimes_of(client.source):
        if present := [s for s, name in runtime.spellings.items() if s in names and name in runtime.witness_names]:
            selectors.append(selector(present, {}, *runtime.conditions))
    return selectors


def accept(source: Source, chosen: Sequence[tuple[ProposedClass, dict[str, Any]]]) -> setup_file.Applied:
    """Each proposal comes with its form's cleaned data. Pools and machines that exist are used as they are."""
    setup: dict[str, dict[str, Any]] = {key: {} for key in ("hardware", "profiles", "pools", "classes")}
    for proposal, data in chosen:
        pool, entry = data.get("pool"), {"source": source.name, "match": data["match"], "targets": data["targets"]}
        setup["classes"][data["name"]] = entry | ({"pool": pool} if pool else {})
        if not pool or not proposal.pool or Pool.objects.filter(name=pool).exists():
            continue
        if not Hardware.objects.filter(name=data["hardware"]).exists():
            machine = {"devices": data["devices_per_machine"], "memory_gb": proposal.pool.memory_gb}
            setup["hardware"].setdefault(data["hardware"], machine | {"device": proposal.pool.device[:100]})
        replica = {"model": proposal.model[:200], "runtime": proposal.pool.runtime[:100], "hardware": data["hardware"]}
        if not Profile.objects.filter(name=pool).exists():
            setup["profiles"].setdefault(pool, replica | {"devices": data["devices_per_replica"]})
        setup["pools"].setdefault(pool, {"profile": pool, "replicas": data["replicas"]})
    lists = {key: [{"name": name, **entry} for name, entry in entries.items()] for key, entries in setup.items()}
    return setup_file.apply("The proposal", setup_text.as_text(lists), may_edit_sources=False)
