"""The plan. Approved reviews store it, so a new field needs a default."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal


@dataclass(frozen=True)
class PoolMonth:
    month: str
    peak_rate: float | None
    replicas_needed: int | None


@dataclass(frozen=True)
class PoolCase:
    passes_firm_on: date | None
    fails_on: date | None  # the day on which the limit rate is passed
    months: list[PoolMonth]


@dataclass(frozen=True)
class WeeklyPeaks:
    """Peak rates by week, for the chart."""

    past: list[date] = field(default_factory=list)
    actual: list[float | None] = field(default_factory=list)
    coming: list[date] = field(default_factory=list)
    low: list[float] = field(default_factory=list)
    normal: list[float] = field(default_factory=list)
    high: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class PoolPlan:
    name: str
    classes: list[str]
    offer: str | None
    lead_days: int
    replicas: int
    reserve: int
    replica_rate: float | None
    replica_rate_range: tuple[float, float] | None
    at_least: bool
    basis: str | None
    limit_rate: float | None
    firm_rate: float | None
    limited_by: str | None
    burst_ratio: float | None
    provisional: bool
    order_by: date | None
    normal: PoolCase
    high: PoolCase
    weekly: WeeklyPeaks
    assumptions: list[str]
    warnings: list[str]

    @property
    def is_sized(self) -> bool:
        return self.high.months[0].replicas_needed is not None


@dataclass(frozen=True)
class FleetMonth:
    month: str
    nodes_needed: int | None
    monthly_cost: Decimal | None


@dataclass(frozen=True)
class FleetCase:
    months: list[FleetMonth]


@dataclass(frozen=True)
class OfferPlan:
    offer: str
    nodes: int
    normal: FleetCase
    high: FleetCase
    unsized_pools: list[str]  # counted at their present size


@dataclass(frozen=True)
class Plan:
    as_of: date
    currency: str
    pools: list[PoolPlan]
    fleet: list[OfferPlan]
    warnings: list[str]
