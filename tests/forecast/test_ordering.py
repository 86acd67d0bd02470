from itertools import combinations_with_replacement, pairwise

import numpy as np
import pytest

from planning.plan.calc import replay
from planning.plan.calc.ordering import expected_levels, level_to_hold
from planning.plan.calc.wants import Stakes

DAYS = np.arange(455)
WANDERING = 40 * np.exp(np.random.default_rng(0).normal(0, 0.02, (2000, 455)).cumsum(axis=1))


def level(need, shortfall_cost=20, term_days=1095):
    return level_to_hold(np.atleast_2d(need), 90, 120, shortfall_cost=shortfall_cost, term_days=term_days)


@pytest.mark.parametrize("days", [120, 130, 455])
@pytest.mark.parametrize(("shortfall_cost", "term_days"), [(1.01, 0), (3, 365), (20, 1825)])
def test_a_need_that_is_certain_and_flat_is_held_exactly(days, shortfall_cost, term_days):
    need = np.full((2000, days), 7.3)
    assert level(need, shortfall_cost, term_days) == 7.3
    assert expected_levels(need, [0, 31, 200], 90, shortfall_cost=shortfall_cost, term_days=term_days) == [7.3] * 3


def test_nothing_is_held_when_going_without_costs_no_more():
    assert level(WANDERING, shortfall_cost=1) == 0


@pytest.mark.parametrize("shortfall_cost", [1.5, 3, 20])
def test_a_machine_that_can_be_given_back_is_held_at_the_least_expected_cost(shortfall_cost):
    def cost(held):
        return held + shortfall_cost * np.maximum(WANDERING[:, 90:120] - held, 0).mean()

    assert cost(level(WANDERING, shortfall_cost, 0)) <= 1.001 * min(map(cost, np.arange(20, 80, 0.25)))


def test_more_is_held_as_shortfall_costs_more_and_less_as_the_term_grows():
    by_cost = [level(WANDERING, cost) for cost in (1.5, 3, 10, 20, 100)]
    by_term = [level(WANDERING, term_days=term) for term in (1095, 365, 90, 0)]
    assert all(less < more for levels in (by_cost, by_term) for less, more in pairwise(levels))
    assert level(2 * WANDERING) == pytest.approx(2 * level(WANDERING))


def test_growth_that_a_later_order_can_meet_is_left_to_it():
    assert level(np.where(DAYS < 120, 10.0, 50.0)) == 10
    assert level(np.where(DAYS < 110, 10.0, 50.0)) == 50


def test_a_short_event_is_rented_for_and_not_bought_for():
    need = np.where((DAYS >= 100) & (DAYS < 105), 30.0, 10.0)
    assert (level(need, term_days=0), level(need, term_days=1095)) == (30, 10)


def test_no_long_term_is_signed_for_work_that_is_about_to_end():
    need = np.where(DAYS < 180, 10.0, 2.0)  # 90 days at 3 times the price cost less than a year
    assert (level(need, 3, 365), level(need, 3, 180)) == (2, 10)


def test_later_levels_keep_a_constant_margin_over_the_normal_case():
    growth = 1.002**DAYS
    levels = expected_levels(WANDERING * growth, [*range(0, 240, 30)], 90, shortfall_cost=20, term_days=0)
    assert levels / growth[:240:30] == pytest.approx(levels[0], rel=0.04)


def test_later_levels_do_not_depend_on_how_far_the_paths_run():
    need = 40 * np.exp(np.random.default_rng(0).normal(0, 0.02, (2000, 700)).cumsum(axis=1))
    short, long = (
        expected_levels(need[:, :days], [*range(0, 330, 30)], 14, shortfall_cost=20, term_days=0) for days in (400, 700)
    )
    assert short == pytest.approx(long, rel=1e-3)


def test_orders_arrive_after_the_lead_time_and_stay_for_their_term():
    def held(term_days):
        levels = {0: 4.2, 3: 1, 6: 1}
        return replay.follow(lambda day, _: levels[day], [0, 3, 6], 10, 2, Stakes(2, term_days, 20)).tolist()

    assert held(100) == [2, 2, 5, 5, 5, 5, 5, 5, 5, 5]
    assert held(6) == [2, 2, 5, 5, 5, 5, 5, 5, 1, 1]
    assert held(0) == [2, 2, 5, 5, 5, 1, 1, 1, 1, 1]


def test_a_day_whose_need_is_unknown_is_not_counted():
    found = replay.outcome(np.array([3.0, 3, 3]), np.array([2, np.nan, 3.5]), 20)
    assert (found.days, found.machine_days, found.short_days, found.cost) == (2, 6, 1, pytest.approx(16))


@pytest.mark.parametrize("seed", range(4))
def test_hindsight_is_the_cheapest_of_all_fleets_that_never_shrink(seed):
    need = np.random.default_rng(seed).uniform(0, 6, 6)
    fleets = np.array(list(combinations_with_replacement(range(1, 7), 6)))
    cheapest = (fleets + 3 * np.maximum(need - fleets, 0)).sum(axis=1).min()
    assert replay.outcome(replay.hindsight(need, 1, 3), need, 3).cost == pytest.approx(cheapest)


def test_no_rule_sees_the_day_of_its_review_or_later():
    need = np.where(DAYS < 200, 10.0, 1000.0)
    rules = [
        replay.plan_rule(need, Stakes(90, 1095, 20)),
        replay.headroom_rule(need, 0),
        replay.median_rule(need),
        replay.trend_rule(need, 0, 120),
    ]
    assert [rule(200, 230) for rule in rules] == pytest.approx([10] * 4, rel=0.05)
