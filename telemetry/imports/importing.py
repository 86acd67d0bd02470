"""Importing files. Everything is written under unpublished uploads, and one last transaction publishes it all."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import IO, Any

from django.db import transaction
from django.urls import reverse

from capacity.jobs.attachments import attach, attached
from capacity.jobs.leases import report
from capacity.jobs.models import Job
from capacity.jobs.running import enqueue, run_now
from capacity.models import Installation
from capacity.results import plain
from capacity.stored import inputs_changed
from telemetry.billing import storing  # noqa: F401 - registers its kinds with `store`
from telemetry.calc import demand
from telemetry.calc.windows import DAY_S, REQUESTS, WINDOW_S, Window
from telemetry.fleet.models import Workload
from telemetry.imports.batch import Batch, Destination, FileResult, Imported
from telemetry.imports.kinds import store
from telemetry.models import Upload
from telemetry.quality import storing as quality_storing  # noqa: F401
from telemetry.readers.bundles import Source, read_all
from telemetry.readers.document import Document
from telemetry.readers.flags import read_options
from telemetry.traffic.blocks import demand_rows, request_windows
from telemetry.traffic.store import replace_windows

LOCK = "import"  # one at a time, so that each sees all that came before
Options = Mapping[str, Any]  # the flags of `loadline import`, by their names


def import_now(sources: Iterable[Source], options: Options, *, title: str, by: str = "") -> Imported:
    return run_now(lambda job: _import(job, sources, options, by), title=f"Import {title}", lock=LOCK)


def import_later(files: Sequence[tuple[str, IO[bytes]]], options: Options, *, by: str) -> Job:
    names = [name for name, _ in files]
    with transaction.atomic():
        job = enqueue(
            f"{__name__}.import_attached",
            title=f"Import {', '.join(names)}",
            lock=LOCK,
            next_url=reverse("imports"),
            names=names,
            options=dict(options),
            by=by,
        )
        attach(job, [file for _, file in files])
    return job


def import_attached(job: Job, *, names: list[str], options: Options, by: str) -> Imported:
    def documents() -> Iterator[Document]:
        for number, name in enumerate(names):
            with attached(job, number) as file:
                yield Document(name, file)

    return _import(job, documents(), options, by)


def _import(job: Job, sources: Iterable[Source], options: Options, by: str) -> Imported:
    reading = read_options(options, Installation.current().zone)
    destination = Destination(
        options.get("class") or "", options.get("profile") or "", options.get("replicas"), bool(options.get("create"))
    )
    batch, results = Batch(job, destination), []
    passed_over: list[str] = []
    _discard_unpublished()  # left by an import that was killed
    try:
        for document, parsed in read_all(sources, reading, passed_over):
            report(job, 0.1, f"Reading {document.name}")
            name = PurePath(document.name).name[:500]
            upload = Upload.objects.create(name=name, kind=parsed.kind, format=parsed.format, imported_by=by)
            batch.uploads.append(upload)
            results.append(FileResult(document.name, parsed.kind, parsed.format, upload.pk))
            store(parsed, upload, batch, results[-1])
            results[-1].warnings += parsed.warnings
        _publish(batch, results)
    except Exception:
        _discard_unpublished()
        Workload.objects.filter(pk__in=[workload.pk for workload in batch.created]).delete()
        raise
    return Imported(
        added=sum(result.added for result in results),
        skipped=sum(result.skipped for result in results),
        replaced=sum(result.replaced for result in results),
        files=results,
        warnings=[f"{result.file}: {warning}" for result in results for warning in result.warnings] + passed_over,
    )


def _publish(batch: Batch, results: list[FileResult]) -> None:
    for upload, result in zip(batch.uploads, results, strict=True):
        if not result.added and not result.replaced:  # it holds nothing new
            Upload.objects.filter(pk=upload.pk).delete()
            result.id = None
    report(batch.job, 0.6, "Making windows")
    is_news = any(result.id for result in results)
    writes = [prepare_windows(*key, *span, batch.pending) for key, span in batch.touched.items() if is_news]
    with transaction.atomic():
        report(batch.job, 0.9, "Publishing")  # fails if the job is no longer ours
        for result in results:
            Upload.objects.filter(pk=result.id or 0).update(published=True, report=plain(result))
        for write in [*writes, *batch.on_publish]:
            write()
        inputs_changed()


def prepare_windows(
    workload: Workload, origin: str, first_s: float, last_s: float, pending: list[int]
) -> Callable[[], None]:
    """Computes the windows that rows in a span affect, and returns the short write that stores them."""
    # Neighbours change too: a log extends the time that was observed, and a demand row can cut an older, longer one.
    margin_s = 4 * WINDOW_S if origin == REQUESTS else 2 * DAY_S
    start_s, end_s = (int(edge // WINDOW_S * WINDOW_S) for edge in (first_s - margin_s, last_s + margin_s + WINDOW_S))
    if origin == REQUESTS:
        windows: list[Window] = list(request_windows(workload, start_s, end_s, pending))
    else:
        rows = demand_rows(workload, start_s - 2 * DAY_S, end_s + 2 * DAY_S, pending)
        windows = list(demand.windows_of(rows[(rows["start_s"] >= start_s) & (rows["start_s"] < end_s)]))
    return lambda: replace_windows(workload, origin, start_s, end_s, windows)


def _discard_unpublished() -> None:
    Upload.objects.filter(published=False).delete()
