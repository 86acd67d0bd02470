"""The demo's other offers, its invoices and its budget."""

import io
from datetime import date
from decimal import Decimal

from capacity.records.audit import Stamp
from capacity.times import add_months, months_between
from planning.cost.entries import set_budget
from planning.demo.ledger import COMMITTED
from telemetry.fleet.setup_file import apply
from telemetry.imports.importing import import_now
from telemetry.readers.document import Document

OFFERS = """
offers:
  - {name: l40s-1-year, hardware: l40sx4, per_hour: 4.90, term_months: 12, lead_days: 7, source: A made-up quote}
  - {name: office-servers, hardware: xeon-64, already_owned: true, machines: 6, idle_hours: "20:00-07:00",
     watts: 450, pue: 1.5, per_kwh: 0.12}
"""
# A pool, its machines, and what one is billed for an hour.
BILLED = [("code", COMMITTED, 21.50), ("code", 2.1, 31.92), ("rag", 3, 7.81), ("batch", 4, 1.10)]
HEADER = "BillingPeriodStart,BillingCurrency,ServiceName,ConsumedQuantity,ConsumedUnit,BilledCost,EffectiveCost,Tags"
MONTHLY_BUDGET, GROWN_MONTHLY_BUDGET = 155_000, 215_000  # up to last month, and for the growth to come


def add(today: date) -> None:
    apply("The demo", OFFERS)
    rows = [HEADER]
    for month in (add_months(today, -back) for back in (4, 3, 2, 1)):
        hours = (add_months(month, 1) - month).days * 24
        for pool, machines, price in BILLED:
            cost, tags = f"{machines * hours * price:.2f}", f'"{{""pool"": ""{pool}""}}"'
            rows.append(f"{month},USD,Instance hours,{machines * hours:.0f},Hours,{cost},{cost},{tags}")
        rows.append(f"{month},USD,Data transfer,9100,GB,819.00,819.00,")
    import_now([Document("cloud-bill.csv", io.BytesIO("\n".join(rows).encode()))], {}, title="a bill", by="the demo")
    first = date(add_months(today, -3).year, 1, 1)
    past_months, stamp = months_between(first, today), Stamp(otherwise="the demo")
    set_budget(first=first, months=past_months, amount=Decimal(MONTHLY_BUDGET), stamp=stamp)
    set_budget(first=today, months=24 - past_months, amount=Decimal(GROWN_MONTHLY_BUDGET), stamp=stamp)
