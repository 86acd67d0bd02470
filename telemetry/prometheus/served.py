"""How classes and pools were seen to share their traffic."""

from collections import defaultdict

from django.db.models import Sum

from telemetry.prometheus.models import Served


def observed_shares(start_s: int, end_s: int) -> dict[int, dict[int, float]]:
    """For each class whose pools could be told apart, each pool's share of its requests. All by id."""
    requests: dict[int, dict[int, float]] = defaultdict(dict)
    for workload_id, pool_id, total, _ in _totals(start_s, end_s):
        requests[workload_id][pool_id] = total
    return {
        workload_id: {pool_id: total / sum(by_pool.values()) for pool_id, total in by_pool.items()}
        for workload_id, by_pool in requests.items()
        if len(by_pool) > 1 and any(by_pool.values())
    }


def repeated_shares(start_s: int, end_s: int) -> dict[int, dict[int, float]]:
    """For each pool and class, the share of the class's requests that another class of the pool has counted."""
    found: dict[int, dict[int, float]] = defaultdict(dict)
    for workload_id, pool_id, total, repeated in _totals(start_s, end_s):
        if repeated:
            found[pool_id][workload_id] = min(1, repeated / total)
    return dict(found)


def _totals(start_s: int, end_s: int) -> list[tuple[int, int, float, float]]:
    rows = Served.objects.filter(start_s__gte=start_s, start_s__lt=end_s).values("workload", "pool")
    return list(
        rows.annotate(all=Sum("requests"), twice=Sum("repeated")).values_list("workload", "pool", "all", "twice")
    )
