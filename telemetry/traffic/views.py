from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from capacity.accounts.access import user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Link
from capacity.stored import stored
from capacity.web.navigation import panels
from capacity.web.pages import page
from telemetry.fleet.models import Workload
from telemetry.traffic import present
from telemetry.traffic.charts import class_charts
from telemetry.traffic.ranges import page_range
from telemetry.traffic.summary import Summary, summarise, summarise_class


def class_list(request: HttpRequest) -> HttpResponse:
    workloads = list(Workload.active())
    shown = page_range(request, workloads)
    summary = stored(f"summary:{shown.seconds}", Summary, lambda: summarise(shown.start, shown.end))
    query = f"?{request.GET.urlencode()}" if request.GET else ""
    section = present.summary_section(summary, {w.name: w.get_absolute_url() + query for w in workloads})
    if not any(c.origins for c in summary.classes):
        section = replace(section, warnings=[], links=data_links())
    actions = (
        [Link("Add class", reverse("setup-add", args=["classes"]))] if user_of(request).has_role(Role.EDITOR) else []
    )
    return page(request, "Classes", [section], filters=shown.form, presets=shown.presets, actions=actions)


def class_detail(request: HttpRequest, pk: int) -> HttpResponse:
    workload = get_object_or_404(Workload.objects.prefetch_related("target_sets"), pk=pk)
    shown = page_range(request, [workload])
    summary = summarise_class(workload, shown.start, shown.end, shown.zone)
    section = present.class_section(summary)
    charts = class_charts(workload, *shown.seconds, shown.zone)
    section = replace(section, blocks=[*charts, *section.blocks], links=[] if summary.origins else data_links())
    can_edit = user_of(request).has_role(Role.EDITOR)
    return page(
        request,
        workload.name,
        [section],
        kicker=f"{workload.kind.title()} class{f', owned by {workload.owner}' if workload.owner else ''}",
        filters=shown.form,
        presets=shown.presets,
        actions=[Link("Edit", reverse("setup-edit", args=["classes", pk]))] if can_edit else [],
        panels=panels("classes", pk),
    )


def data_links() -> list[Link]:
    return [Link("Import a file", reverse("imports")), Link("Connect Prometheus", reverse("sources"))]
