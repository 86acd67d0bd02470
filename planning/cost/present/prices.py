"""List prices, and an offer's full cost, as sections."""

from collections.abc import Callable, Mapping

from capacity.display.blocks import Block, Cell, Figure, Section, table
from capacity.display.units import day, money, plural
from planning.cost.offer_cost import OfferCost
from planning.cost.present.tables import ledger_table
from telemetry.readers.billing.records import ListPrice

MOST_ROWS = 200


def offer_cost_section(cost: OfferCost) -> Section:
    currency = cost.currency
    seen = f", seen on {day(cost.priced_on)}" if cost.priced_on else ""
    method = [f"The price is from {cost.source or 'no stated source'}{seen}. A month is 730 hours.", *cost.assumptions]
    if cost.per_million:
        figures = [
            Figure(f"A million {side} tokens", money(price, currency)) for side, price in cost.per_million.items()
        ]
        return Section("The full cost", figures=figures, method=method)
    answer = f"One machine costs {money(cost.per_month, currency)} a month"
    rows = [*map(list, cost.lines.items()), ["Total", cost.per_month]]
    cash = f" Buying it takes {money(cost.upfront, currency)} up front." if cost.upfront else ""
    return Section(
        "The full cost",
        f"{answer}, or {money(cost.per_device_hour or 0, currency)} an hour for each device.{cash}",
        warnings=cost.warnings,
        blocks=[ledger_table("One machine, line by line", ["Line", ("A month", "money")], rows, currency)],
        method=method,
    )


def price_list_section(prices: Mapping[str, ListPrice], url_of: Callable[[str], str] = lambda key: "") -> Section:
    def rows(kind: str, *fields: str) -> list[list[object]]:
        found = [(key, price) for key, price in prices.items() if price.kind == kind][:MOST_ROWS]
        return [
            [
                Cell(
                    price.name,
                    url="" if kind == "power" else url_of(key),
                    note=f"{price.provider} {price.region}".strip(),
                ),
                *(getattr(price, name) for name in fields),
                Cell(price.priced_on, note=price.source),
            ]
            for key, price in found
        ]

    machine_columns = ["Machine", "Hardware", ("GPUs", "count"), "Currency"]
    machine_columns += [(label, "money") for label in ("On demand", "Spot", "1 year", "3 years")]
    hourly = ("per_hour", "spot_per_hour", "one_year_per_hour", "three_years_per_hour")
    api_columns = [
        "Model",
        "Currency",
        ("Input", "money"),
        ("Cached", "money"),
        ("Output", "money"),
        ("Retires", "date"),
    ]
    tokens = ("per_million_input", "per_million_cached", "per_million_output", "retires_on")
    listings = [
        ("Machines, an hour", machine_columns, rows("machine", "hardware", "gpus", "currency", *hourly)),
        ("APIs, a million tokens", api_columns, rows("api", "currency", *tokens)),
        (
            "Power",
            ["Device", ("Watts", "count"), ("Memory (GB)", "number")],
            rows("power", "watts", "device_memory_gb"),
        ),
    ]
    blocks: list[Block] = [table(title, [*heads, ("Seen on", "date")], body) for title, heads, body in listings if body]
    is_cut = any(len(body) == MOST_ROWS for _, _, body in listings)
    return Section(
        answer=f"{plural(len(prices), 'list price')}. None counts until you make it an offer, which you can then edit.",
        blocks=blocks,
        warnings=[f"Only the first {MOST_ROWS} of each kind are shown. Search to narrow the list."] if is_cut else [],
        method=[
            "Machine prices are for the whole machine. The starter prices come from public catalogues, were not "
            "checked against the providers' own pages, and go stale.",
            "An imported row takes the place of one with the same provider, region and name.",
        ],
    )
