from collections.abc import Iterable

from django.urls import reverse
from django.utils import timezone

from capacity.display.blocks import Cell, Figure, Section, Table, table
from capacity.display.units import count, listed, moment, plural
from telemetry.imports.batch import Imported
from telemetry.imports.undoing import Undone
from telemetry.models import Upload

COUNTS = ("added", "skipped", "replaced")
COLUMNS = ["File", "Format", "Into", *((name.title(), "count") for name in COUNTS)]


def imported(result: Imported) -> Section:
    answer = (
        f"Added {plural(result.added, 'row')}, skipped {count(result.skipped)} and replaced {count(result.replaced)}."
    )
    rows = [
        [f.file, f.format, ", ".join(f.into), f.added, f.skipped, f.replaced, f.id and str(f.id)] for f in result.files
    ]
    files = table("Files", [*COLUMNS, "Import"], rows)
    return Section(answer=answer, tone="good", blocks=[files], warnings=result.warnings)


def undone(result: Undone) -> Section:
    return Section(answer=f"The import of {result.file} is undone.", tone="good")


def history(uploads: Iterable[Upload]) -> Table:
    rows = [
        [
            Cell(upload.name, url=reverse("import", args=[upload.pk])),
            *(upload.format, ", ".join(upload.report["into"]), *(upload.report[name] for name in COUNTS)),
            timezone.localtime(upload.created_at),
        ]
        for upload in uploads
    ]
    note = "Open an import to see its warnings, or to undo it." if rows else ""
    return table("Imports", [*COLUMNS, ("When", "time")], rows, empty="Nothing has been imported yet.", note=note)


def upload_section(upload: Upload) -> Section:
    into = f" into {listed(upload.report['into'])}" if upload.report["into"] else ""
    by = f" by {upload.imported_by}" if upload.imported_by else ""
    answer = f"This {upload.format} was imported{into} on {moment(timezone.localtime(upload.created_at))}{by}."
    expired = ["Some of its time has expired, so it can no longer be undone."] if upload.is_expired else []
    figures = [Figure(name.title(), count(upload.report[name]), "rows") for name in COUNTS]
    method = ["Undoing it takes its rows out. Whatever they replaced stands again, and approved reviews do not change."]
    return Section(answer=answer, figures=figures, warnings=upload.report["warnings"] + expired, method=method)
