"""The days on which a pool fills up and fails, and how near it runs to that."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from capacity.calendar import Span
from planning.forecast.calc.paths import cases
from planning.ledger.calc.rounding import SLACK
from planning.plan.calc.wants import Risk
from planning.sizing.calc.replicas import Packing
from telemetry.calc.histogram import Floats


@dataclass(frozen=True)
class Headroom:
    span: Span
    risk: Risk
    replicas: Floats  # on each day, with what arrives and retires
    packing: Packing

    @cached_property
    def running_peaks(self) -> dict[str, Floats]:
        """Each case of the peak so far. It starts again at a retirement, since earlier peaks had those replicas."""
        firm, busy = self.packing.firm(self.replicas), self.risk.busy(end=self.span.days)
        stretches = np.split(busy, np.flatnonzero(np.diff(firm) < 0) + 1, axis=1)
        return cases(np.hstack([np.maximum.accumulate(stretch, axis=1) for stretch in stretches]))

    def passes_firm_on(self, case: str) -> date | None:
        return self.span.first_where(self.running_peaks[case] > self.packing.firm(self.replicas) + SLACK)

    def fails_on(self, case: str) -> date | None:
        return self.span.first_where(self.running_peaks[case] > self.replicas + SLACK)

    def margin(self, days: int) -> float | None:
        """The firm rate over the high case's peak, less 1, on the tightest of the first `days`."""
        firm = np.maximum(self.packing.firm(self.replicas[:days]), 1e-30)
        use = float(cases((self.risk.busy(end=len(firm)) / firm).max(axis=1))["high"])
        return 1 / use - 1 if use > 0 else None

    def chance_short(self, days: int) -> float:
        """The share of paths that pass the firm rate in the first `days`."""
        firm = self.packing.firm(self.replicas[:days])
        return float((self.risk.drawn(0, len(firm)) > firm * (1 + SLACK)).any(axis=1).mean())
