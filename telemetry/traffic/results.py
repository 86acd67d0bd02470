"""What `summary` answers."""

from dataclasses import dataclass, field
from datetime import datetime

from telemetry.calc.percentiles import Distribution
from telemetry.calc.quality import Standing
from telemetry.calc.service_units import ErrorBudget, InTarget, TargetResult
from telemetry.traffic.deadlines import BatchDay


@dataclass(frozen=True)
class ClassSummary:
    name: str
    arrived: float | None
    rejected: float | None
    failed: float | None
    completed: float | None
    in_target: InTarget
    input_tokens: float | None
    output_tokens: float | None
    coverage: float
    latency: dict[str, Distribution]
    warnings: list[str]
    targets: list[TargetResult] = field(default_factory=list)  # those in effect at the end of the range
    origins: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # those of the warnings that only say why a percentile is null
    cached_tokens: float | None = None
    error_budget: ErrorBudget | None = None
    quality: list[Standing] = field(default_factory=list)  # of each release that served it in the range
    batch_days: list[BatchDay] = field(default_factory=list)
    last_seen: datetime | None = None  # the end of its newest data, in this range or not

    @property
    def in_target_share(self) -> float | None:
        """Of the requests whose outcome is known."""
        total = (self.completed or 0) + (self.failed or 0) + (self.rejected or 0)
        return min(1, self.in_target.estimate / total) if total and self.in_target.estimate is not None else None

    @property
    def meets_targets(self) -> bool | None:
        verdicts = [target.met for target in self.targets]
        return False if False in verdicts else True if verdicts and None not in verdicts else None


@dataclass(frozen=True)
class PoolSummary:
    name: str
    replicas_mean: float | None
    running_mean: float | None
    waiting_mean: float | None
    kv_use_mean: float | None
    gpu_watts_mean: float | None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    from_: datetime
    to: datetime
    classes: list[ClassSummary]
    pools: list[PoolSummary]
    warnings: list[str] = field(default_factory=list)
