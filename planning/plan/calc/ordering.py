"""How many machines to hold, given what the forecast's paths need. docs/methods/plan.md explains the rule.

`need` is (paths, days) from the plan's first day: the machines that each day's peak needs, unrounded.
"""

import math

import numpy as np

from telemetry.calc.histogram import Floats

REVIEW_DAYS, LOOKS_AHEAD_DAYS = 30, 366
MOST_PATHS = 400
UNSEEN_DAYS = 364  # of a term that outlasts the paths, only this much counts, since so little is known of it


def level_to_hold(need: Floats, first_day: int, end_day: int, *, shortfall_cost: float, term_days: int) -> float:
    """The machines to hold from `first_day`, when the next order can arrive by `end_day`.

    A machine that is ordered now, and not later, is paid for until a later order would have brought it anyway, or
    until its term ends. It is worth holding if it is needed on more than one in `shortfall_cost` of those days. That
    must be so against each way of waiting: until demand has shown itself, until any later month, and for good.
    """
    if shortfall_cost <= 1:
        return 0.0
    first_day = min(first_day, need.shape[1] - 1)
    end_day = min(max(end_day, first_day + 1), need.shape[1])
    need = _thinned(need, first_day, end_day)
    paid = _term(need[:, first_day:], max(end_day - first_day, term_days))
    days = np.arange(1, paid.shape[1] + 1)
    level = _worth_holding(paid[days <= _ordered_anyway(need, first_day, end_day)[:, None] - first_day], shortfall_cost)
    while True:
        needed_share = np.count_nonzero(paid >= level, axis=0).cumsum() / days / len(paid)
        worst_wait = end_day - first_day + int(needed_share[end_day - first_day - 1 :].argmin())
        if needed_share[worst_wait - 1] * shortfall_cost >= 1:
            return level
        if (lower := _worth_holding(paid[:, :worst_wait].ravel(), shortfall_cost)) >= level:
            return level
        level = lower


def expected_levels(
    need: Floats, reviews: list[int], lead_days: int, *, shortfall_cost: float, term_days: int
) -> list[float]:
    """For each review day, the level that we expect to order up to then. The first review is on day 0.

    By a later review the forecast will have been renewed. It is expected to lie around today's normal case, and to be
    as unsure of each day ahead as today's is of the day that is as far ahead now.
    """
    ends = [*reviews[1:], reviews[-1] + REVIEW_DAYS]

    def level(paths: Floats, first_day: int, end_day: int) -> float:
        return level_to_hold(paths, first_day, end_day, shortfall_cost=shortfall_cost, term_days=term_days)

    levels = [level(need, lead_days, lead_days + ends[0])]
    days = need.shape[1]
    few = _thinned(need, 0, lead_days + LOOKS_AHEAD_DAYS)  # the same paths, however many months are asked for
    normal = np.median(few, axis=0)
    doubt = np.divide(few, normal, out=np.ones_like(few), where=normal > 0)
    for review, end in zip(reviews[1:], ends[1:], strict=True):
        ahead = np.arange(days) + review
        # Past the paths' end, their last week repeats.
        renewed = doubt * normal[np.where(ahead < days, ahead, days - 1 - (days - 1 - ahead) % min(7, days))]
        # A stated launch or event has its own doubt, which does not move with the review.
        unrenewed = level(few, min(review + lead_days, max(0, days - REVIEW_DAYS)), end + lead_days)
        levels.append(min(level(renewed, lead_days, lead_days + end - review), unrenewed))
    return levels


def _worth_holding(needs: Floats, shortfall_cost: float) -> float:
    """The highest level that more than one in `shortfall_cost` of the needs reach."""
    rank = len(needs) - 1 - int(len(needs) / shortfall_cost)
    return float(np.partition(needs, rank)[rank])


def _term(need: Floats, days: int) -> Floats:
    """The first `days`. Past the paths' end, their last four weeks repeat."""
    last_weeks = need[:, -28:]
    repeats = math.ceil(min(days - need.shape[1], UNSEEN_DAYS) / last_weeks.shape[1])
    return np.hstack([need[:, :days], *[last_weeks] * repeats])[:, :days]


def _thinned(need: Floats, first_day: int, end_day: int) -> Floats:
    """Fewer paths, spread evenly from the lowest to the highest on those days."""
    if len(need) <= MOST_PATHS:
        return need
    order = need[:, first_day:end_day].sum(axis=1).argsort()
    return need[np.sort(order[((np.arange(MOST_PATHS) + 0.5) * len(need) / MOST_PATHS).astype(int)])]


def _ordered_anyway(need: Floats, first_day: int, end_day: int) -> Floats:
    """For each path, the day by which a later review would have brought today's level, or infinity.

    A review knows only how the path has run so far. It scales the mean outlook by that, and orders today's level once
    the month that it orders for looks as busy as ours does now.
    """
    arrivals = np.arange(end_day, need.shape[1], REVIEW_DAYS)
    if not len(arrivals):
        return np.full(len(need), np.inf)
    mean = need.mean(axis=0)
    reviews = arrivals - first_day
    so_far = np.add.reduceat(need[:, : reviews[-1]], [0, *reviews[:-1]], axis=1)
    usual = so_far.mean(axis=0)
    outlook = np.divide(so_far, usual, out=np.ones_like(so_far), where=usual > 0) * np.maximum.reduceat(mean, arrivals)
    is_wanted = outlook >= mean[first_day:end_day].max() * (1 - 1e-9)
    return np.where(is_wanted.any(axis=1), arrivals[is_wanted.argmax(axis=1)], np.inf)
