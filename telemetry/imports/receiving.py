"""Taking an upload: a large one is queued, and a small one imported at once, so that its faults come back."""

from capacity.jobs.models import Job
from telemetry.imports.batch import Imported
from telemetry.imports.forms import ImportForm
from telemetry.imports.importing import import_later, import_now
from telemetry.readers.document import Document

AT_ONCE_BYTES = 16 * 2**20


def receive(form: ImportForm, *, by: str) -> Imported | Job:
    files = [(upload.name, upload.file) for upload in form.cleaned_data["file"]]
    if sum(upload.size for upload in form.cleaned_data["file"]) > AT_ONCE_BYTES:
        return import_later(files, form.options, by=by)
    title = ", ".join(name for name, _ in files)
    return import_now((Document(name, file) for name, file in files), form.options, title=title, by=by)
