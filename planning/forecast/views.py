from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django_htmx.http import HttpResponseClientRefresh

from capacity.display.blocks import Link, Section
from capacity.jobs.models import Job
from capacity.web.pages import page
from planning.forecast import present
from planning.forecast.calc.results import Plan
from planning.forecast.forms import PlanForm, asked_plan
from telemetry.fleet.models import Pool


def pool_urls(query: str = "") -> dict[str, str]:
    return {pool.name: reverse("pool-plan", args=[pool.pk]) + (query and f"?{query}") for pool in Pool.active()}


def plan_page(request: HttpRequest) -> HttpResponse:
    plan = asked_plan(request.GET)
    if not plan.pools:
        return page(
            request,
            "Plan",
            [Section(answer="There is no pool to plan yet.", links=[Link("Get to a first plan", reverse("overview"))])],
        )
    return page(
        request, "Plan", [present.plan_section(plan, pool_urls(request.GET.urlencode()))], filters=_filters(plan)
    )


def pool_page(request: HttpRequest, pk: int) -> HttpResponse:
    pool, plan = get_object_or_404(Pool, pk=pk), asked_plan(request.GET)
    own = next((each for each in plan.pools if each.name == pool.name), None)
    if own is None:
        raise Http404
    return page(request, pool.name, [present.pool_section(own, plan.as_of)], kicker="Plan", filters=_filters(plan))


def _filters(plan: Plan) -> PlanForm:
    return PlanForm(initial={"as_of": plan.as_of, "months": len(plan.pools[0].high.months)})


def refreshed(request: HttpRequest, pk: int) -> HttpResponse:
    """Reloads the page that asks, once its job has ended."""
    if Job.objects.filter(pk=pk, finished_at=None).exists():
        return HttpResponse(status=204)
    return HttpResponseClientRefresh()
