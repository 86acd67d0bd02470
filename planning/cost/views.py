from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from capacity.display.blocks import Link, Section
from capacity.web.pages import page, valid
from planning.cost import present
from planning.cost.compare import compare
from planning.cost.forms import CompareForm
from telemetry.fleet.models import Workload


def cost_page(request: HttpRequest) -> HttpResponse:
    if first := Workload.active().first():
        return redirect("compare", first.pk)
    return page(
        request,
        "Cost",
        [Section(answer="There is no class to price yet.", links=[Link("Get to a first plan", reverse("overview"))])],
    )


def compare_page(request: HttpRequest, pk: int) -> HttpResponse:
    form = CompareForm(request.GET)
    comparison = compare(get_object_or_404(Workload, pk=pk), valid(form)["rate"])
    tabs = [Link(workload.name, reverse("compare", args=[workload.pk])) for workload in Workload.active()]
    return page(request, "Cost", [present.comparison_section(comparison)], filters=form, tabs=tabs)
