"""The forms of costing, and the list prices."""

from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from capacity.accounts.access import needs, user_of
from capacity.accounts.models import Role
from capacity.display.blocks import Cell, Link, Section, table
from capacity.display.units import show
from capacity.records.audit import kept, stamp_of
from capacity.records.forms import saved
from capacity.records.pages import chosen, edit_page, history_link, remove_page
from capacity.web.pages import download, form_page, page, posted, valid
from planning.cost import entries
from planning.cost.budget import fiscal_year
from planning.cost.forms import ENTRY_FORMS, AdoptForm, BudgetForm, SearchForm, SettingsForm
from planning.cost.models import CostSettings
from planning.cost.present.prices import price_list_section
from planning.cost.tabs import budget_tabs
from telemetry.billing.price_list import STARTER, list_prices


def entries_section(request: HttpRequest, key: str) -> Section:
    kind, can_edit = ENTRY_FORMS[key], user_of(request).has_role(Role.EDITOR)
    model = type(kind().instance)
    rows, label = [], model._meta.verbose_name
    for entry in model.objects.order_by("pk"):
        first, *rest = (_text(kept(field.initial)) for field in kind(instance=entry))
        url = reverse("cost-entry", args=[key, entry.pk]) if can_edit else history_link(entry).url
        rows.append([Cell(first, url=url), *rest])
    columns = [str(field.label) for field in kind()]
    block = table(f"{label.capitalize()}s", columns, rows, empty=f"None yet. {kind.intro}")
    return Section(blocks=[block], links=[Link(f"Add {label}", reverse("cost-entry", args=[key]))] * can_edit)


def _text(value: object) -> str | None:
    if isinstance(value, list):
        return ", ".join(value)
    return show(value, "yes_no") if isinstance(value, bool) else None if value is None else str(value)


def edit_entry(request: HttpRequest, key: str, pk: int | None = None) -> HttpResponse:
    return edit_page(request, *chosen(ENTRY_FORMS, key, pk))


@require_POST
def remove_entry(request: HttpRequest, key: str, pk: int) -> HttpResponse:
    return remove_page(request, *chosen(ENTRY_FORMS, key, pk))


def settings_page(request: HttpRequest) -> HttpResponse:
    return edit_page(request, SettingsForm, CostSettings.current(), "Cost settings")


@needs(Role.EDITOR)
def set_budget(request: HttpRequest) -> HttpResponse:
    form = BudgetForm(posted(request))
    if form.is_valid():
        entries.set_budget(**form.cleaned_data, stamp=stamp_of(request))
        year = fiscal_year(form.cleaned_data["first"])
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
    if offer := saved(form, lambda: entries.adopt(price, form.cleaned_data, stamp_of(request))):
        return redirect(offer)
    return form_page(request, f"Make {price.name} an offer", form, submit="Add the offer")
