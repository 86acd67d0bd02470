from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from capacity.accounts.access import user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Link, Section, table
from capacity.display.units import listed
from capacity.jobs.running import enqueue
from capacity.times import moment_at
from capacity.web.pages import page
from telemetry.fleet.models import Source
from telemetry.fleet.present import link
from telemetry.prometheus import sync
from telemetry.prometheus.models import SyncState


def sources(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        job = enqueue(f"{sync.__name__}.sync_job", title="Sync sources", lock=sync.LOCK, next_url=reverse("sources"))
        return redirect("job", job.pk)
    known = {state.source_id: state for state in SyncState.objects.all()}
    states = {source: known.get(source.pk, SyncState()) for source in Source.active()}
    rows = [
        [
            link(source),
            source.url,
            timezone.localtime(moment_at(state.newest_s)) if state.newest_s else None,
            state.error,
        ]
        for source, state in states.items()
    ]
    failing = [source.name for source, state in states.items() if state.error]
    answer = f"{listed(failing)} could not be read." if failing else "Sources are pulled every five minutes."
    listing = table(
        "Sources",
        ["Source", "Address", ("Pulled up to", "time"), "Problem"],
        rows,
        empty="An admin adds the first source.",
    )
    user = user_of(request)
    actions = [Link("Add source", reverse("setup-add", args=["sources"]))] if user.has_role(Role.ADMIN) else []
    buttons = {"Sync now": reverse("sources")} if rows and user.has_role(Role.EDITOR) else {}
    section = Section(answer=answer, tone="bad" if failing else "", blocks=[listing])
    return page(request, "Sources", [section], actions=actions, buttons=buttons)
