"""The forms of costing, and the list prices."""

from datetime import timedelta
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from capacity.accounts.access import needs, user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Cell, Link, Section, table
from capacity.display.units import show
from capacity.errors import InputError
from capacity.web.pages import download, form_page, page, posted, valid
from planning.cost import entries
from planning.cost.budget import fiscal_year
from planning.cost.forms import AdoptForm, BudgetForm, SearchForm, SettingsForm
from planning.cost.models import CostSettings
from planning.cost.present.prices import price_list_section
from planning.cost.tabs import budget_tabs
from telemetry.billing.price_list import STARTER, list_prices

PAGES = {"sites": "placement", "invoice-rules": "invoices", "exchange-rates": "invoices"}


def entries_section(request: HttpRequest, key: str) -> Section:
    kind, can_edit = entries.KINDS[key], user_of(request).has_role(Role.EDITOR)
    rows = []
    for entry in kind.model.objects.order_by("pk"):
        first, *rest = map(_text, kind.values(entry).values())
        rows.append([Cell(first, url=reverse("cost-entry", args=[key, entry.pk]) if can_edit else ""), *rest])
    columns = [str(field.label) for field in kind.form()]
    block = table(f"{kind.label.capitalize()}s", columns, rows, empty=f"None yet. {kind.meaning}")
    return Section(blocks=[block], links=[Link(f"Add {kind.label}", reverse("cost-entry", args=[key]))] * can_edit)


def _text(value: object) -> str | None:
    if isinstance(value, list):
        return ", ".join(value)
    if isinstance(value, bool):
        return show(value, "yes_no")
    return None if value is None else f"{value.normalize():f}" if hasattr(value, "normalize") else str(value)


@needs(Role.EDITOR)
def edit_entry(request: HttpRequest, key: str, pk: int | None = None) -> HttpResponse:
    kind = _kind(key)
    form = kind.form(posted(request), instance=get_object_or_404(kind.model, pk=pk) if pk else None)
    if form.is_valid():
        entries.save(form)
        return redirect(PAGES[key])
    buttons = {"Remove": reverse("cost-entry-remove", args=[key, pk])} if pk else {}
    return form_page(request, f"{'Edit' if pk else 'Add'} {kind.label}", form, intro=kind.meaning, buttons=buttons)


@require_POST
def remove_entry(request: HttpRequest, key: str, pk: int) -> HttpResponse:
    entries.remove(get_object_or_404(_kind(key).model, pk=pk))
    return redirect(PAGES[key])


def _kind(key: str) -> entries.EntryKind:
    if key not in entries.KINDS:
        raise Http404
    return entries.KINDS[key]


@needs(Role.EDITOR)
def settings_page(request: HttpRequest) -> HttpResponse:
    form = SettingsForm(posted(request), instance=CostSettings.current())
    if form.is_valid():
        entries.save(form)
        messages.success(request, "The settings are saved.")
        return redirect("budget" if "fiscal_year_starts" in form.changed_data else "spend")
    return form_page(request, "Cost settings", form)


@needs(Role.EDITOR)
def set_budget(request: HttpRequest) -> HttpResponse:
    form = BudgetForm(posted(request))
    if form.is_valid():
        entries.set_budget(**form.cleaned_data, by=user_of(request).get_username())
        year = fiscal_year(form.cleaned_data["first"] + timedelta(days=1))
        return redirect(f"{reverse('budget')}?year={year}")
    intro = "It replaces the budget of those months. For amounts by pool, import a Costs table with the type budget."
    return form_page(request, "Set a budget", form, intro=intro)


def price_list(request: HttpRequest) -> HttpResponse:
    form, can_edit = SearchForm(request.GET), user_of(request).has_role(Role.EDITOR)
    prices = list_prices(valid(form)["search"])
    section = price_list_section(prices, lambda key: f"{reverse('price-adopt')}?{urlencode({'key': key})}" * can_edit)
    actions = [Link("Starter list as CSV", reverse("price-starter")), *[Link("Import", reverse("imports"))] * can_edit]
    return page(request, "List prices", [section], tabs=budget_tabs(), filters=form, actions=actions)


def starter_list(request: HttpRequest) -> HttpResponse:
    return download(STARTER.read_bytes(), "prices.csv", "text/csv; charset=utf-8")


@needs(Role.EDITOR)
def adopt_price(request: HttpRequest) -> HttpResponse:
    price = list_prices().get(request.GET.get("key", ""))
    if price is None or price.kind == "power":
        raise Http404
    form = AdoptForm(posted(request), price)
    if form.is_valid():
        try:
            return redirect(entries.adopt(price, form.cleaned_data))
        except InputError as error:
            form.add_error(None, str(error))
    return form_page(request, f"Make {price.name} an offer", form, submit="Add the offer")
