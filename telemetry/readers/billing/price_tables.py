"""Price tables: machines by the hour, APIs by the million tokens, and devices by their power."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from telemetry.readers import columns
from telemetry.readers.billing.cells import CODES, Amounts, any_table, currencies, text, times_s
from telemetry.readers.billing.records import ListPrice, PriceTable
from telemetry.readers.document import Document
from telemetry.readers.records import ReadOptions
from telemetry.readers.table import Table, without_total

MAX_ROWS = 20_000


def _priced(unit: str, *names: str) -> list[str]:
    """Such as spot_per_hour, spot_usd_per_hour and spot_price_per_hour_usd."""
    plain = [f"{name}_{middle}_{unit}" for name in names for middle in ("", "price")]
    return [*columns.with_units(plain, *CODES), *(f"{name}_{code}_{unit}" for name in names for code in CODES)]


HOURLY = {
    "per_hour": [*_priced("per_hour", "on_demand", ""), "on_demand", "hourly_price"],
    "spot_per_hour": [*_priced("per_hour", "spot"), "spot", "spot_price"],
    "one_year_per_hour": _priced("per_hour", "commit_1y", "one_year", "1_year"),
    "three_years_per_hour": _priced("per_hour", "commit_3y", "three_years", "3_years"),
}
TOKENS = {
    "per_million_input": _priced("per_million", "input"),
    "per_million_cached": _priced("per_million", "cached", "cached_input"),
    "per_million_output": _priced("per_million", "output"),
}
PRICES = [*HOURLY, *TOKENS]
SIZES = {"gpus": ["gpu_count"], "memory_gb": ["memory_gib"], "device_memory_gb": [], "memory_mib": []}
NAMES = {
    "instance": ["instance_type", "machine", "machine_type"],
    "name": [],
    "model": ["model_name"],
    "device": [],
    "provider": ["cloud", "vendor"],
    "region": [],
    "hardware": ["gpu", "gpu_type", "accelerator"],
    "watts": ["tdp", "tdp_w", "power_w"],
    "currency": ["currency_code"],
    "priced_on": ["price_date", "read_on", "as_of", "date"],
    "retires_on": ["deprecation_date"],
    "source": [],
    **HOURLY,
    **TOKENS,
    **SIZES,
    "timestamp": columns.TIME,
    "input_tokens": columns.INPUT_TOKENS,
}
NAMED_BY = {"machine": ("instance", "name", "hardware"), "api": ("model", "name"), "power": ("device", "name")}


def read(document: Document, options: ReadOptions) -> PriceTable | None:
    table = any_table(document, NAMES, _is_prices)
    if table is None:
        return None
    named_by = next(name for names in NAMED_BY.values() for name in names if name in table)
    rows = without_total(table.whole(MAX_ROWS), named_by)
    values = _values(table, rows, options)
    found = {
        line: _price(table, line, {name: value for name, value in zip(values, row, strict=True) if value is not None})
        for line, *row in zip(rows.index, *values.values(), strict=True)
    }
    prices: dict[str, ListPrice] = {}
    for line, price in found.items():
        if price and prices.setdefault(price.key, price) != price:
            raise document.refuse(f"{price.name} is listed twice, with different values.", line)
    if not prices:
        raise document.refuse("no row has a price.", table.header_line)
    warnings = [f"Line {line} has no price, and is left out." for line, price in found.items() if not price][:20]
    if any(price.kind != "power" and not price.priced_on for price in prices.values()):
        warnings.append("Some prices have no date. Check them before you rely on them.")
    return PriceTable(format="price table", prices=list(prices.values()), warnings=warnings)


def _is_prices(found: Collection[str]) -> bool:
    is_priced = any(name in found for name in PRICES) and any(n in found for names in NAMED_BY.values() for n in names)
    is_log = "timestamp" in found or "input_tokens" in found
    return (is_priced or ("device" in found and "watts" in found)) and not is_log


def _values(table: Table, rows: pd.DataFrame, options: ReadOptions) -> dict[str, list[Any]]:
    numeric = [name for name in (*PRICES, "watts", *SIZES) if name in table]
    amounts = Amounts(table, rows, numeric, options)
    values = {name: amounts.read(rows[name], signed=False).tolist() for name in numeric}
    for name in ("instance", "name", "model", "device", "provider", "region", "hardware", "source"):
        values[name] = [cell[:200] or None for cell in text(rows, name).str.replace("\0", "")]
    for name in ("priced_on", "retires_on"):
        dated = text(rows, name)[text(rows, name) != ""]
        days = pd.to_datetime(times_s(table, dated, options), unit="s").dt.date.to_dict() if len(dated) else {}
        values[name] = [days.get(line) for line in rows.index]
    return values | {"currency": currencies(table, rows, PRICES).tolist()}


def _price(table: Table, line: int, row: dict[str, Any]) -> ListPrice | None:
    kinds = {"machine": HOURLY.keys(), "api": TOKENS.keys(), "power": {"watts"}}
    kind = next((kind for kind, names in kinds.items() if row.keys() & names), None)
    if kind is None:
        return None
    name = next((row[column] for column in NAMED_BY[kind] if column in row), None)
    if name is None:
        raise table.document.refuse(f"the row has no {NAMED_BY[kind][0]}.", line)
    if row.get("gpus", 0) % 1:
        raise table.document.refuse(f"column {table.label('gpus')}: {row['gpus']} is not a whole number.", line)
    if "memory_mib" in row:
        row["device_memory_gb"] = round(row["memory_mib"] / 1024, 1)
    sizes = {size: (int if size == "gpus" else float)(row[size]) for size in SIZES if size in row}
    kept: dict[str, Any] = {key: value for key, value in (row | sizes).items() if key in ListPrice.__annotations__}
    kept.update(kind=kind, name=name)
    return ListPrice(**kept)
