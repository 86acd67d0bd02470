import io
import json

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from capacity.accounts.access import needs, user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Link, Section, table
from capacity.web.pages import form_page, page, posted, valid
from telemetry.fleet.models import Profile
from telemetry.imports.importing import import_now
from telemetry.quality import present
from telemetry.quality.forms import ComparisonForm, ReleaseForm, ScoreForm
from telemetry.quality.models import Release
from telemetry.quality.releases import record_past_release
from telemetry.quality.results import compare_releases, quality_of
from telemetry.readers.document import Document
from telemetry.traffic.views import class_tabs


def quality(request: HttpRequest) -> HttpResponse:
    overview = quality_of(list(Profile.active()))
    form = ComparisonForm(request.GET if any(map(request.GET.get, ComparisonForm.base_fields)) else None)
    sections = [present.comparison_section(compare_releases(**valid(form)))] if form.is_bound else []
    sections.append(present.overview_section(overview))
    actions = [
        Link("Import results", reverse("imports")),
        Link("Enter a score", reverse("quality-score")),
        Link("Past releases", reverse("quality-releases")),
    ]
    return page(
        request,
        "Quality",
        sections,
        tabs=class_tabs(),
        filters=form if sum(bool(profile.scores) for profile in overview.profiles) > 1 else None,
        actions=actions if user_of(request).has_role(Role.EDITOR) else [],
    )


def profile_panel(request: HttpRequest, pk: int) -> HttpResponse:
    profile = quality_of([get_object_or_404(Profile, pk=pk)]).profiles[0]
    return page(request, f"Quality of {profile.name}", [present.profile_section(profile)])


@needs(Role.EDITOR)
def enter_score(request: HttpRequest) -> HttpResponse:
    """It goes in as an import, so that it has a record and can be undone."""
    form = ScoreForm(posted(request))
    if not form.is_valid():
        return form_page(request, "Enter a score", form, intro="From any evaluation. A newer score replaces an older.")
    row = form.cleaned_data | {"profile": form.cleaned_data["profile"].name}
    document = Document("A score entered by hand", io.BytesIO(json.dumps(row).encode()))
    import_now([document], {"profile": row["profile"]}, title="a score", by=str(request.user))
    messages.success(request, "The score is saved.")
    return redirect("quality")


@needs(Role.EDITOR)
def releases(request: HttpRequest) -> HttpResponse:
    form = ReleaseForm(posted(request))
    if form.is_valid():
        record_past_release(**form.cleaned_data)
        return redirect("quality-releases")
    rows = [[r.pool.name, r.profile.name, r.effective] for r in Release.objects.select_related("pool", "profile")]
    history = table("Releases", ["Pool", "Profile", ("From", "date")], rows, empty="No pool has changed its profile.")
    section = Section(answer="Past work is judged by the profile that its pool ran at the time.", blocks=[history])
    intro = "A change of a pool's profile in the set-up is recorded from that day. Add or correct an earlier one here."
    return form_page(request, "Past releases", form, sections=[section], intro=intro)
