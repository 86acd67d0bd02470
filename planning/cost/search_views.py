"""The page and the API of the search."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.accounts.access import user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Section
from capacity.errors import InputError
from capacity.latest import latest
from capacity.results import plain
from capacity.web.api import named_or_404, returns
from capacity.web.pages import page, valid
from planning.cost.present.search import adoption_url, is_worth_adopting, search_section
from planning.cost.search import Search, search
from planning.cost.tabs import cost_tabs
from telemetry.fleet.fields import NameChoiceField
from telemetry.fleet.models import Offer, Workload

TITLE = "Search the options"


class OptionsForm(forms.Form):
    offer = NameChoiceField(
        Offer.active().exclude(hardware=None),
        required=False,
        to_field_name="name",
        empty_label="Every machine",
        help_text="The offer to try. Every offer of a machine if empty.",
    )
    model = forms.CharField(required=False, max_length=200, help_text="A model to move to. The class's own if empty.")
    precision = forms.CharField(required=False, max_length=32, help_text="Only this one, such as fp8.")


class ClassOptionsForm(OptionsForm):
    workload = NameChoiceField(Workload.active(), label="Class", required=False, to_field_name="name", empty_label=None)
    field_order = ["workload"]


def search_page(request: HttpRequest) -> HttpResponse:
    form = ClassOptionsForm(request.GET)
    context: dict[str, Any] = {"tabs": cost_tabs(), "filters": form}
    try:
        asked = valid(form)
        if not (workload := asked["workload"] or Workload.active().first()):
            return page(request, TITLE, [Section(answer="There is no class to search for yet.")], **context)
        asked["workload"] = workload
        found = latest(search, f"{TITLE} for {workload}", waits=Workload.are_few(), **asked)
    except InputError as error:
        response = page(request, TITLE, [Section(answer=str(error), tone="bad")], **context)
        response.status_code = 400 if request.GET else 200
        return response
    may_adopt, best = user_of(request).has_role(Role.EDITOR), found.result and found.result.best
    sections = [search_section(found.result, may_adopt=may_adopt)] if found.result else []
    is_offered = may_adopt and found.result and is_worth_adopting(found.result)
    buttons = {"Make the answer a profile and a pool": adoption_url(best)} if best and is_offered else {}
    return page(request, TITLE, sections, latest=found, buttons=buttons, **context)


class OptionsView(APIView):
    @returns(Search, OptionsForm)
    def get(self, request: Request, name: str) -> Response:
        """The device counts and precisions with which each offer could serve a class, and what each would save."""
        return Response(plain(search(named_or_404(Workload, name), **valid(OptionsForm(request.query_params)))))
