"""The machines that a group's pools will use, on each path, month by month and hour by hour."""

from collections.abc import Callable, Mapping

import numpy as np

from planning.plan.positions import Position
from planning.sizing.needs import autoscaled_replicas
from telemetry.calc.histogram import Floats
from telemetry.fleet.models import Pool

MONTH_DAYS = 30
PATHS = 200  # enough to price a term
PROVISIONAL_MONTHS = 3


def pool_usage(position: Position) -> Floats:
    """(paths, months, hours). A fixed pool is resized monthly at most, so it uses its month's peak in every hour."""
    assert position.risk is not None
    busy, packing, pool = position.risk.busy(about_paths=PATHS), position.packing, position.pool
    count = busy.shape[1] // MONTH_DAYS
    months = busy[:, : count * MONTH_DAYS].reshape(len(busy), count, MONTH_DAYS)
    if position.is_guess:
        months = months[:, np.minimum(np.arange(count), PROVISIONAL_MONTHS - 1)]
    if not pool.max_replicas:
        return packing.needed_each(months.max(axis=2, keepdims=True), pool.most_replicas) / packing.per_machine
    week = (months[:, :, 7:14, None] * position.load.by_hour).reshape(len(busy), count, -1)
    return autoscaled_replicas(pool, week) / packing.per_machine


def joint_usage(usage: Mapping[Pool, Floats]) -> Floats:
    """Fixed pools round up to whole machines together. Autoscaled ones are added hour by hour."""
    fixed = sum(machines for pool, machines in usage.items() if not pool.max_replicas)
    scaled = sum(machines for pool, machines in usage.items() if pool.max_replicas)
    joint: Floats = np.ceil(np.asarray(fixed) - 1e-9) + scaled
    return joint


def over_term(usage: Floats, first_day: int, months: int, held: Callable[[int], float]) -> Floats:
    """What is needed beyond the machines `held` on a day, in each month of a term. Past the paths it stays level."""
    starts = first_day + np.round(np.arange(months) * 365 / 12).astype(int)
    at = np.minimum((starts + MONTH_DAYS // 2) // MONTH_DAYS, usage.shape[1] - 1)
    days = [first_day, *(starts[1:] + MONTH_DAYS // 2).tolist()]
    excess: Floats = usage[:, at] - np.array([held(day) for day in days])[None, :, None]
    return excess
