"""One step of a load test, whichever tool ran it."""

from dataclasses import dataclass, field, fields, replace
from typing import Any

STATISTICS = ("mean", "p50", "p90", "p95", "p99", "p99.9")
ALWAYS_SHOWN = ("ttft_p50_s", "ttft_p99_s")


@dataclass(frozen=True)
class LoadPoint:
    """None means that the file does not say. Points are stored as JSON, so a new field needs a default."""

    offered_rate: float | None = None
    offered_concurrency: float | None = None
    request_rate_achieved: float | None = None  # successes a second, as the tool reports it
    completed: float | None = None
    failed: float | None = None
    mean_input_tokens: float | None = None
    mean_output_tokens: float | None = None
    output_tokens_per_s: float | None = None
    duration_s: float | None = None  # with the final drain
    arrivals: str | None = None  # "poisson" or "even"
    profile: str | None = None  # named by the file
    latency_s: dict[str, float] = field(default_factory=dict)  # by names such as "ttft_p95"
    details: dict[str, Any] = field(default_factory=dict)  # what only some formats say

    def latency(self, metric: str, statistic: str) -> float | None:
        return self.latency_s.get(f"{metric}_{statistic}")

    @property
    def error_share(self) -> float | None:
        if self.failed is None or self.completed is None or not self.failed + self.completed:
            return None
        return self.failed / (self.failed + self.completed)

    def per_replica(self, replicas: int) -> "LoadPoint":
        names = ("offered_rate", "offered_concurrency", "request_rate_achieved", "output_tokens_per_s")
        shared: dict[str, Any] = {
            name: value / replicas for name in names if (value := getattr(self, name)) is not None
        }
        return replace(self, **shared) if replicas > 1 else self

    def flat(self) -> dict[str, Any]:
        """As `inspect` and the API show it."""
        own = {f.name: getattr(self, f.name) for f in fields(self) if f.name not in ("latency_s", "details")}
        return own | dict.fromkeys(ALWAYS_SHOWN) | {f"{k}_s": v for k, v in self.latency_s.items()} | self.details
