"""Own against rent against API, for one class: the cheapest option of each kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from planning.cost.calc.breakeven import breakeven
from planning.cost.calc.owning import CashLine, cumulative_cash, utilisation_to_own, wins_from_month
from planning.cost.calc.ways import Load, Way
from planning.cost.market import Choice
from planning.cost.outlook import MeanOutlook

MONTHS_WITHOUT_A_PURCHASE = 36


@dataclass(frozen=True)
class Ownership:
    """Cash is in the normal case, over the life of the owned machines."""

    own: CashLine | None
    rent: CashLine | None
    api: CashLine | None
    utilisation_to_own: float | None  # above it, owning beats renting by the hour
    rented_by_the_hour: str | None
    api_spend_to_self_host: Decimal | None  # a month; above it, self-hosting stays no dearer
    self_hosted: str | None


def ownership(choices: Sequence[Choice], load: Load, outlook: MeanOutlook, day: date) -> Ownership | None:
    def ways(*pricing: str) -> list[Way]:
        found = [choice.way for choice in choices if choice.way and choice.offer.pricing_on(day) in pricing]
        possible = [way for way in found if load.mean_per_s <= way.curve(load).most_per_s]
        return sorted(possible, key=lambda way: way.curve(load).cost(load.mean_per_s))

    own, rent, hourly, api = (
        next(iter(ways(*pricing)), None) for pricing in (["owned"], ["on demand", "committed"], ["on demand"], ["api"])
    )
    if [own, rent, api].count(None) > 1:
        return None
    means = outlook.ahead("normal", int(own.terms.life_months) if own else MONTHS_WITHOUT_A_PURCHASE, load.mean_per_s)
    own_cash = cumulative_cash(own, load, means) if own else None

    def line(way: Way | None) -> CashLine | None:
        if way is None:
            return None
        cash = cumulative_cash(way, load, means)
        return CashLine(way.name, cash, wins_from_month(own_cash, cash) if own_cash and way is not own else None)

    spend, self_hosted = _api_threshold(api, ways("owned", "on hand", "on demand", "committed"), load)
    return Ownership(
        own=line(own),
        rent=line(rent),
        api=line(api),
        utilisation_to_own=utilisation_to_own(own, hourly, load) if own and hourly else None,
        rented_by_the_hour=hourly.name if own and hourly else None,
        api_spend_to_self_host=spend,
        self_hosted=self_hosted,
    )


def _api_threshold(api: Way | None, machines: Sequence[Way], load: Load) -> tuple[Decimal | None, str | None]:
    if api is None:
        return None, None
    metered = api.curve(load)
    crossings = [(metered.cost(rate), way.name) for way in machines if (rate := breakeven(metered, way.curve(load)))]
    return min(crossings, default=(None, None))
