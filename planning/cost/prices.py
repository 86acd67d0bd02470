"""What an offer costs on a given day."""

from datetime import date
from decimal import Decimal

from planning.cost.calc.breakeven import MONTH_HOURS, cents
from telemetry.fleet.models import Offer


def per_machine_month(offer: Offer, day: date) -> Decimal:
    """Not rounded."""
    price = offer.price_on(day)
    power = price.line("watts") / 1000 * (price.line("pue") or 1) * price.line("per_kwh")
    purchase = price.line("purchase") / price.life_months if price.life_months else 0
    return (price.line("per_hour") + power) * MONTH_HOURS + purchase + price.line("per_month")


def machine_month(offer: Offer, day: date, machines: int = 1) -> Decimal:
    """What that many machines cost for a planned month, to the cent."""
    return cents(per_machine_month(offer, day) * machines)


def per_request(offer: Offer, day: date, input_tokens: float, output_tokens: float) -> Decimal:
    price = offer.price_on(day)
    tokens = {"per_million_input": input_tokens, "per_million_output": output_tokens}
    return sum((price.line(name) * Decimal(repr(amount)) for name, amount in tokens.items()), Decimal()) / 1_000_000
