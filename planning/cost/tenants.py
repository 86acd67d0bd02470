"""Each tenant's work, from request logs."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pandas as pd

from capacity.times import days_between, midnight_s
from planning.cost.calc.allocation import Work
from telemetry.calc import requests
from telemetry.calc.windows import REQUESTS
from telemetry.fleet.models import Workload
from telemetry.traffic.blocks import deadlines_s, request_rows_of_each, visible


def tenant_work(classes: Sequence[Workload], first: date, end: date, zone: ZoneInfo) -> dict[int, dict[str, Work]]:
    """By the id of each class whose logs name a tenant. Rows are read a day at a time."""
    blocks = visible().filter(origin=REQUESTS, first_s__lt=midnight_s(end, zone), last_s__gte=midnight_s(first, zone))
    logged = set(blocks.order_by().values_list("workload", flat=True).distinct())
    by_id = {workload.pk: workload for workload in classes if workload.pk in logged}
    sums = defaultdict(list)
    for day in days_between(first, end) if by_id else []:
        span = midnight_s(day, zone), midnight_s(day + timedelta(days=1), zone)
        for pk, rows in request_rows_of_each({pk: [span] for pk in by_id}):
            targets, done = by_id[pk].targets_on(day), requests.is_completed(rows)
            counts = rows[["tenant", "input_tokens", "output_tokens"]].assign(requests=1, units=0.0, unjudged=0.0)
            in_target, unjudged = requests.judge(rows, targets.limits_s(), deadlines_s(targets, span, zone))
            counts.loc[done, "units"], counts.loc[done, "unjudged"] = in_target * 1.0, unjudged * 1.0
            counts.loc[rows["status"] == requests.REJECTED, ["input_tokens", "output_tokens"]] = 0
            sums[pk].append(counts.groupby("tenant").sum(min_count=1))
    found = {pk: _works(pd.concat(days).groupby(level=0).sum(min_count=1)) for pk, days in sums.items()}
    return {pk: works for pk, works in found.items() if any(works)}


def _works(sums: pd.DataFrame) -> dict[str, Work]:
    def known(value: float) -> float | None:
        return None if pd.isna(value) else float(value)

    return {
        str(row.Index).replace("\0", ""): Work(
            row.requests,
            None if row.unjudged > row.units else row.units,
            known(row.input_tokens),
            known(row.output_tokens),
        )
        for row in sums.itertuples()
    }
