"""Classes whose data has stopped coming."""

from collections.abc import Sequence
from datetime import datetime

from capacity.display.units import duration, listed
from telemetry.calc.windows import DAY_S, HOUR_S
from telemetry.fleet.models import Workload
from telemetry.traffic.read import last_seen_of_each

PULLED_S, IMPORTED_S = HOUR_S, 3 * DAY_S  # how old the newest data may be, with a source and without
MOST_NAMED = 5


def stale_warnings(workloads: Sequence[Workload], now: datetime) -> list[str]:
    last_seen = last_seen_of_each(workloads)
    pulled = set(Workload.objects.filter(pk__in=last_seen, source__archived=False).values_list("pk", flat=True))
    ages_s = {workload: now.timestamp() - end_s for workload in workloads if (end_s := last_seen[workload.pk])}
    stale = [
        f"{workload} ({duration(age_s)} old)"
        for workload, age_s in ages_s.items()
        if age_s > (PULLED_S if workload.pk in pulled else IMPORTED_S)
    ]
    more = [f"{len(stale) - MOST_NAMED} more"] if len(stale) > MOST_NAMED else []
    return [f"The newest data is stale for {listed(stale[:MOST_NAMED] + more)}."] if stale else []
