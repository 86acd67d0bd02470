"""FOCUS 1.0 to 1.3: the FinOps Foundation's billing export."""

from collections import Counter
from decimal import Decimal

import pandas as pd

from capacity.display.units import plural
from telemetry.billing.calc.charges import ACTUAL, UNKNOWN_CURRENCY, Charges
from telemetry.readers.billing.cells import Amounts, any_table, currencies, months, text, times_s, with_date_order
from telemetry.readers.billing.records import Bill
from telemetry.readers.document import Document
from telemetry.readers.records import ReadOptions
from telemetry.readers.table import Table, is_blank

NAMES = {
    "billed_cost": [],
    "effective_cost": [],
    "currency": ["BillingCurrency"],
    "billing_period_start": [],
    "billing_period_end": [],
    "charge_period_start": [],
    "charge_period_end": [],
    "charge_category": [],
    "service_provider_name": ["ProviderName"],  # renamed in 1.3
    "billing_account_id": [],
    "commitment_discount_id": [],
    "commitment_discount_status": [],
    "capacity_reservation_id": [],
    "capacity_reservation_status": [],
    "consumed_quantity": [],
    "consumed_unit": [],
    "service_category": [],
    "sku_price_details": [],
    "resource_id": [],
    "resource_name": [],
    "tags": [],
    "service_name": [],
    "sku_id": [],
    "charge_description": [],
    "sub_account_id": [],
}
LABELS = {
    "resource": "resource_id",
    "resource_name": "resource_name",
    "tags": "tags",
    "service": "service_name",
    "sku": "sku_id",
    "description": "charge_description",
    "sub_account": "sub_account_id",
}
NUMBERS = ["billed_cost", "effective_cost", "consumed_quantity"]
HOURS = r"(?:1 )?(?:(?:instance|gpu)[- ]?)?(?:hours?|hrs?)"
COMPUTE = ["compute", "ai and machine learning", ""]
EAST_OF_UTC_S = 14 * 3600  # a billing period may start at a local midnight
DOUBTS = {
    "blank": "{} no billed or no effective cost, which adds nothing to that total.",
    "currency": "{} no BillingCurrency. On import the installation's is assumed.",
    "differs": "{} an EffectiveCost that differs from the BilledCost, with no commitment to explain it. "
    "Loadline uses EffectiveCost, so check that the export has not rounded it.",
}


def read(document: Document, options: ReadOptions) -> Bill | None:
    table = any_table(document, NAMES, lambda columns: "billed_cost" in columns or "effective_cost" in columns)
    if table is None:
        return None
    if "billed_cost" not in table or ("billing_period_start" not in table and "charge_period_start" not in table):
        cause = "a FOCUS export needs BilledCost, and BillingPeriodStart or ChargePeriodStart."
        raise document.refuse(cause, table.header_line)
    charges, amounts, doubts = Charges(), None, Counter[str]()
    for chunk in table.chunks():
        amounts = amounts or Amounts(table, chunk, NUMBERS, options)
        options = with_date_order(options, text(chunk, "billing_period_start"), text(chunk, "billing_period_end"))
        rows = _charges(table, chunk, amounts, options)
        doubts.update(_doubts(chunk, rows))
        charges.add(rows)
    warnings = [DOUBTS[name].format(plural(rows, "row has", "rows have")) for name, rows in doubts.items() if rows]
    if "effective_cost" not in table:
        warnings.append("There is no EffectiveCost column, so BilledCost is used and commitments are not spread.")
    return Bill(format="FOCUS billing export", charges=charges, warnings=warnings)


def _charges(table: Table, chunk: pd.DataFrame, amounts: Amounts, options: ReadOptions) -> pd.DataFrame:
    billed = amounts.read(chunk["billed_cost"], blank=Decimal())
    effective = amounts.read(chunk["effective_cost"], blank=Decimal()) if "effective_cost" in table else billed
    statuses = [text(chunk, f"{kind}_status").str.lower() for kind in ("commitment_discount", "capacity_reservation")]
    is_unused = (statuses[0] == "unused") | (statuses[1] == "unused")
    is_usage = text(chunk, "charge_category").str.lower().isin(["usage", ""])
    is_machine_time = (
        text(chunk, "consumed_unit").str.lower().str.fullmatch(HOURS)
        & text(chunk, "service_category").str.lower().isin(COMPUTE)
        & is_usage
        & ~is_unused
    )
    gpus = text(chunk, "sku_price_details").str.extract(r'"GpuCount"\s*:\s*"?([1-9]\d{0,3})\b')[0].fillna("")
    discount, ends = text(chunk, "commitment_discount_id"), text(chunk, "charge_period_end")[is_usage]
    account = (text(chunk, "service_provider_name") + " " + text(chunk, "billing_account_id")).str.strip()
    return pd.DataFrame(
        {
            "month": _months(table, chunk, options),
            "account": account.str.replace("\0", "").str[:300].replace("", "FOCUS"),
            "type": ACTUAL,
            "currency": currencies(table, chunk, ["billed_cost"]).replace("", UNKNOWN_CURRENCY),
            "commitment": discount.where(discount != "", text(chunk, "capacity_reservation_id")),
            "commitment_status": is_unused.map({True: "unused", False: ""}),
            "devices": gpus.where(~text(chunk, "consumed_unit").str.lower().str.contains("gpu"), "1"),
            **{label: text(chunk, column) for label, column in LABELS.items()},
            "billed": billed,
            "effective": effective,
            "hours": amounts.read(text(chunk, "consumed_quantity").where(is_machine_time, ""), blank=Decimal()),
            "until_s": times_s(table, ends[ends != ""], options) if (ends != "").any() else float("nan"),
        }
    )


def _months(table: Table, chunk: pd.DataFrame, options: ReadOptions) -> pd.Series:
    """The invoice's month, or else the charge's."""
    invoiced = text(chunk, "billing_period_start")
    has_own = (invoiced != "") | ("charge_period_start" not in table)
    starts_s = [times_s(table, invoiced[has_own], options) + EAST_OF_UTC_S] if has_own.any() else []
    if not has_own.all():
        starts_s.append(times_s(table, chunk["charge_period_start"][~has_own], options))
    return months(pd.concat(starts_s))


def _doubts(chunk: pd.DataFrame, rows: pd.DataFrame) -> dict[str, int]:
    is_plain_usage = (text(chunk, "charge_category").str.lower() == "usage") & (rows["commitment"] == "")
    billed, effective = rows["billed"].astype(float), rows["effective"].astype(float)
    blanks = [is_blank(chunk[name]) for name in ("billed_cost", "effective_cost") if name in chunk]
    return {
        "blank": int((blanks[0] | blanks[-1]).sum()),
        "currency": int((rows["currency"] == UNKNOWN_CURRENCY).sum()),
        "differs": int((is_plain_usage & (billed > 0) & ((billed - effective).abs() > 0.01)).sum()),
    }
