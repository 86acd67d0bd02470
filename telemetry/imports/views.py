from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from capacity.display.blocks import Section, table
from capacity.errors import InputError
from capacity.jobs.models import Job
from capacity.web.pages import page, posted
from telemetry.fleet.models import Profile, Workload
from telemetry.imports import present
from telemetry.imports.forms import ImportForm
from telemetry.imports.receiving import receive
from telemetry.models import Upload


def imports(request: HttpRequest) -> HttpResponse:
    form = ImportForm(posted(request), request.FILES or None, initial=request.GET.dict())
    if form.is_valid():
        try:
            outcome = receive(form, by=str(request.user))
        except InputError as error:
            form.add_error(None, f"{error} Nothing was stored.")
        else:
            if isinstance(outcome, Job):
                return redirect("job", outcome.pk)
            messages.success(request, present.imported(outcome).answer)
            for warning in outcome.warnings[:10]:
                messages.warning(request, warning)
            return redirect("imports")
    names = {"class": Workload.active(), "profile": Profile.active()}
    return page(request, "Imports", [_history()], template="imports/imports.html", form=form, names=names)


def _history() -> Section:
    rows = [
        [
            *(upload.name, upload.format, ", ".join(upload.report["into"])),
            *(upload.report[name] for name in ("added", "skipped", "replaced")),
            timezone.localtime(upload.created_at),
        ]
        for upload in Upload.objects.filter(published=True).order_by("-pk")[:100]
    ]
    columns = ["File", "Format", "Into", *present.COUNTS, ("When", "time")]
    return Section(blocks=[table("The last 100 imports", columns, rows, empty="Nothing has been imported yet.")])
