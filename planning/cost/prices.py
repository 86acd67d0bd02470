"""What an offer costs on a given day, in the installation's currency."""

from dataclasses import fields, replace
from datetime import date
from decimal import Decimal

from capacity.errors import InputError
from capacity.models import Installation
from planning.cost.calc.full_cost import Terms
from planning.cost.calc.money import MONTH_HOURS, ZERO, cents, exact, total
from telemetry.fleet.models import Offer, Price, Profile

NOT_MONEY = ("life_months", "cost_of_capital", "spares", "watts", "host_watts", "pue")
SUNK = ("purchase", "chassis", "resale", "electrical_work")


def terms_of(offer: Offer, day: date, gpu_watts: float | None = None) -> Terms:
    """`gpu_watts` is the measured draw of one machine's GPUs, which stands in for the stated power."""
    terms = _terms_when_new(offer, day)
    if gpu_watts is not None:
        terms = replace(terms, watts=exact(gpu_watts) + terms.host_watts)
    return replace(terms, **dict.fromkeys(SUNK, ZERO)) if offer.already_owned else terms


def per_machine_month(offer: Offer, day: date) -> Decimal:
    """Not rounded."""
    return terms_of(offer, day).machine_month


def machine_month(offer: Offer, day: date, machines: int = 1) -> Decimal:
    """What that many machines cost for a planned month, to the cent."""
    return cents(total(terms.machine_month * exact(count) for terms, count in tranches(offer, day, machines)))


def upfront(offer: Offer | None, day: date, machines: int) -> Decimal | None:
    """The cash that buying that many machines takes, on top of those on hand. None if they have no purchase price."""
    return (cents(_terms_when_new(offer, day).outlay * machines) or None) if offer and _must_buy(offer) else None


def _must_buy(offer: Offer) -> bool:
    """As in `tranches`: with no count of the machines already owned, all are taken to be paid for."""
    return not offer.already_owned or offer.machines is not None


def tranches(offer: Offer, day: date, machines: float) -> list[tuple[Terms, float]]:
    """The machines by what they cost: any beyond those on hand must be bought."""
    if offer.already_owned and offer.machines is not None and machines > offer.machines:
        return [(terms_of(offer, day), offer.machines), (_terms_when_new(offer, day), machines - offer.machines)]
    return [(terms_of(offer, day), machines)]


def replica_hour(offer: Offer, profile: Profile, day: date) -> Decimal:
    """One replica's share of its machine for an hour. Not rounded."""
    return per_machine_month(offer, day) / MONTH_HOURS / exact(profile.replicas_per_machine)


def _terms_when_new(offer: Offer, day: date) -> Terms:
    price = offer.price_on(day)
    rate = _exchange_rate(offer, price)
    stated = {field.name: value for field in fields(Terms) if (value := getattr(price, field.name)) is not None}
    terms = Terms(**{name: Decimal(value) * (1 if name in NOT_MONEY else rate) for name, value in stated.items()})
    return replace(terms, chassis=ZERO, space_per_month=ZERO) if offer.card_only else terms


def _exchange_rate(offer: Offer, price: Price) -> Decimal:
    if not price.currency or price.currency == (own := Installation.current().currency):
        return Decimal(1)
    if not price.exchange_rate:  # the installation's currency has changed since
        raise InputError(f"offer {offer.name!r}: exchange_rate: state what 1 {price.currency} is in {own}.")
    return Decimal(price.exchange_rate)
