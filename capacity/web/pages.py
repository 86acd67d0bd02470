"""Turning sections and forms into pages."""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from capacity.display.blocks import Block, Section
from capacity.display.spreadsheet import as_csv
from capacity.errors import InputError


def page(
    request: HttpRequest, title: str, sections: Sequence[Section] = (), *, template: str = "page.html", **context: Any
) -> HttpResponse:
    """A page of sections, or only the sections for a panel. `?csv=NAME` downloads one of their tables or charts.

    page.html also takes `filters` (a GET form), `actions` and `tabs` (Links), `buttons` (label to POST URL),
    `panels` (see navigation.panels) and `latest` (see capacity.latest).
    """
    blocks = _named([block for section in sections for block in section.blocks])
    if name := request.GET.get("csv"):
        if name not in blocks:
            raise Http404
        return download(as_csv(blocks[name]).encode("utf-8-sig"), f"{name}.csv", "text/csv; charset=utf-8")
    if template == "page.html" and "HX-Request" in request.headers:
        template = "blocks/panel.html"
    names = {id(block): name for name, block in blocks.items()}
    return render(request, template, {"title": title, "sections": sections, "csv_names": names, **context})


def form_page(
    request: HttpRequest, title: str, form: forms.BaseForm, *, sections: Sequence[Section] = (), **context: Any
) -> HttpResponse:
    """A page that ends in a form. It also takes `heading`, `intro` and `submit`."""
    return page(request, title, sections, template="form.html", form=form, **context)


def posted(request: HttpRequest) -> QueryDict | None:
    """What binds a form: nothing, unless it was sent."""
    return request.POST if request.method == "POST" else None


def valid(form: forms.BaseForm, where: str = "") -> dict[str, Any]:
    """A form's cleaned data, or its errors as an InputError."""
    if form.is_valid():
        return form.cleaned_data
    problems = [
        f"{'' if name == '__all__' else f'{name}: '}{' '.join(map(str, errors))}"
        for name, errors in form.errors.items()
    ]
    raise InputError(f"{where}{': ' if where else ''}{' '.join(problems)}")


def download(content: bytes, filename: str, content_type: str) -> HttpResponse:
    disposition = content_disposition_header(as_attachment=True, filename=filename)
    return HttpResponse(content, content_type=content_type, headers={"Content-Disposition": disposition})


def _named(blocks: list[Block]) -> Mapping[str, Block]:
    named: dict[str, Block] = {}
    for block in blocks:
        name = slugify(block.title) or "table"
        named[f"{name}-{len(named)}" if name in named else name] = block
    return named
