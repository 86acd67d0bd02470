from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.accounts.access import needs
from capacity.display.blocks import Link, Section
from capacity.errors import InputError
from capacity.results import plain
from capacity.web.api import returns
from capacity.web.pages import form_page, page, posted, valid
from planning.performance.calculator.calc.config import read_config
from planning.performance.calculator.calc.models import ModelShape
from planning.performance.calculator.calc.sizing import CalculatedSize
from planning.performance.calculator.forms import DEFAULT_CONTEXT, ConfigForm, SizeForm, calculate
from planning.performance.calculator.present import size_section
from planning.performance.views import tabs
from telemetry.readers.document import Document

EXAMPLE = {"model": "llama-3.1-8b", "context": DEFAULT_CONTEXT, "sessions": 20}


def calculator(request: HttpRequest) -> HttpResponse:
    form = SizeForm(request.GET if request.GET.keys() - {"csv"} else EXAMPLE)
    try:
        section, status = size_section(calculate(valid(form))), 200
    except InputError as error:
        section, status = Section(answer=str(error), tone="bad"), 400
    actions = [Link("Read a config.json", reverse("calculator-config"))]
    response = page(request, "Sizing calculator", [section], filters=form, tabs=tabs(), actions=actions)
    response.status_code = status
    return response


@needs("viewer")  # it stores nothing
def from_config(request: HttpRequest) -> HttpResponse:
    form = ConfigForm(posted(request), request.FILES or None)
    if form.is_valid():
        file = form.cleaned_data["config"]
        try:
            query = _query(read_config(Document(file.name, file)), form.cleaned_data["context"] or DEFAULT_CONTEXT)
            return redirect(f"{reverse('calculator')}?{query}")
        except InputError as error:
            form.add_error("config", str(error))
    return form_page(request, "Size a model from its config.json", form, submit="Calculate")


def _query(model: ModelShape, context: int) -> str:
    sizes = {
        "parameters_b": model.parameters_b,
        "active_parameters_b": model.active_b,
        "kv_kb_per_token": model.kv_bytes(context) / context / 1000,
    }
    rounded = {name: f"{value:.5g}" for name, value in sizes.items()}
    return urlencode({"model": model.name, "precision": model.precision, "context": context, **rounded})


class Size(APIView):
    @returns(CalculatedSize, SizeForm)
    def get(self, request: Request) -> Response:
        """Whether a model fits in memory, on how many devices, and roughly how fast, without a load test."""
        return Response(plain(calculate(valid(SizeForm(request.query_params)))))
