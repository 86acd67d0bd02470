from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.text import capfirst

from capacity.accounts.access import needs, require, user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Link, Section
from capacity.errors import InputError
from capacity.models import Installation
from capacity.web.navigation import panels
from capacity.web.pages import download, form_page, page, posted
from telemetry.fleet import present, setup_file, setup_text
from telemetry.fleet.forms import FORMS, InstallationForm, model_of


class SetupFileForm(forms.Form):
    text = forms.CharField(label="Set-up", widget=forms.Textarea(attrs={"rows": 26, "spellcheck": "false"}))


def overview(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    sections = [present.listing(key, can_add=user.has_role(FORMS[key].role)) for key in reversed(FORMS)]
    actions = [Link("Export", reverse("setup-export"))]
    if user.has_role(Role.EDITOR):
        actions += [
            Link("Edit as a file", reverse("setup-file")),
            Link("Currency and time zone", reverse("installation")),
        ]
    return page(request, "Fleet and prices", [present.headline(), *sections], actions=actions)


def detail(request: HttpRequest, key: str, pk: int) -> HttpResponse:
    item = get_object_or_404(_model(key), pk=pk)
    actions = (
        [Link("Edit", reverse("setup-edit", args=[key, pk]))] if user_of(request).has_role(FORMS[key].role) else []
    )
    kind = capfirst(item._meta.verbose_name)
    return page(request, item.name, [present.details(item)], kicker=kind, actions=actions, panels=panels(key, pk))


def edit(request: HttpRequest, key: str, pk: int | None = None) -> HttpResponse:
    model = _model(key)
    require(request, FORMS[key].role)
    item = get_object_or_404(model, pk=pk) if pk else None
    title = f"Edit {item}" if item else f"Add {model._meta.verbose_name}"
    form = FORMS[key](posted(request), instance=item)
    if not form.is_valid():
        return page(request, title, template="fleet/edit.html", form=form)
    item = setup_file.save(form)
    messages.success(request, f"{item} is saved.")
    following = request.GET.get("next", "")
    return redirect(following if url_has_allowed_host_and_scheme(following, None) and following[:1] == "/" else item)


@needs(Role.EDITOR)
def installation(request: HttpRequest) -> HttpResponse:
    form = InstallationForm(posted(request), instance=Installation.current())
    if form.is_valid():
        setup_file.save(form)
        return redirect("setup")
    return form_page(request, "Currency and time zone", form, intro="Changing the currency converts no price.")


@needs(Role.EDITOR)
def edit_file(request: HttpRequest) -> HttpResponse:
    form = SetupFileForm(posted(request), initial={"text": setup_text.dump(setup_file.export())})
    if form.is_valid():
        try:
            is_admin = user_of(request).has_role(Role.ADMIN)
            applied = setup_file.apply("The set-up", form.cleaned_data["text"], may_edit_sources=is_admin)
        except InputError as error:
            form.add_error("text", str(error))
        else:
            section: Section = present.applied(applied)
            messages.success(request, " ".join([section.answer, *section.warnings]))
            return redirect("setup")
    intro = "Applying creates or updates what the text names. It never deletes."
    return form_page(request, "Edit the set-up as a file", form, intro=intro, submit="Apply", wide=True)


def export(request: HttpRequest) -> HttpResponse:
    return download(setup_text.dump(setup_file.export()).encode(), "loadline.yaml", "application/yaml")


def _model(key: str) -> Any:
    if key not in FORMS:
        raise Http404
    return model_of(key)
