"""List prices: the starter list that Loadline ships, under whatever has been imported."""

from functools import cache
from pathlib import Path

from django.db.models import Q

from capacity.results import load
from telemetry.billing.models import ListedPrice
from telemetry.readers.billing import price_tables
from telemetry.readers.billing.records import ListPrice
from telemetry.readers.document import opened
from telemetry.readers.records import ReadOptions

STARTER = Path(__file__).with_name("starter_prices.csv")


def list_prices(search: str = "") -> dict[str, ListPrice]:
    prices = _starter_prices() | imported_prices(Q(upload__published=True))
    return {key: price for key, price in prices.items() if search.casefold() in f"{key} {price.hardware}".casefold()}


def imported_prices(which: Q) -> dict[str, ListPrice]:
    rows = ListedPrice.objects.filter(which).order_by("pk").values_list("values", flat=True)
    return {price.key: price for price in load(list[ListPrice], list(rows))}


@cache
def _starter_prices() -> dict[str, ListPrice]:
    with opened(STARTER) as document:
        table = price_tables.read(document, ReadOptions())
    assert table is not None
    return {price.key: price for price in table.prices}
