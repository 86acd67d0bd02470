"""The sentences that lead the money pages."""

from datetime import date
from decimal import Decimal

import pytest

from planning.cost.budget import Budget
from planning.cost.calc.budget import BudgetMonth, Overrun
from planning.cost.present.budget import budget_section
from planning.cost.present.spend import target_prices_section
from planning.cost.target_prices import PoolTargets, TargetPrices, TargetStep


@pytest.mark.parametrize(
    ("march", "outlook", "case_note"),
    [
        (Decimal(70), " In the normal case it ends $20.00 under.", "actual plus forecast"),
        (None, "", "actual plus forecast, without 1 unknown month"),
    ],
)
def test_the_budget_names_the_months_that_it_covers_and_where_an_overrun_is_heading(march, outlook, case_note):
    months = [
        BudgetMonth("2026-01", None, Decimal(500), "modelled"),
        BudgetMonth("2026-02", Decimal(100), Decimal(110), "invoiced"),
        BudgetMonth("2026-03", Decimal(100), normal=march, high=march),
    ]
    spent, over = Decimal(110) + (march or 0), Overrun("actual", "2026-02", Decimal(10))
    section = budget_section(
        Budget(date(2026, 3, 1), 2026, "USD", months, Decimal(200), Decimal(110), spent, spent, over, [])
    )
    assert section.answer == f"Spend is $10.00 over the budget so far, and has been over since Feb 2026.{outlook}"
    assert [each.note for each in section.figures[:3]] == ["Feb 2026 to Mar 2026", "1 month, as invoiced", case_note]


@pytest.mark.parametrize(
    ("halved", "said"),
    [
        ([130, 150], "would add $80.00 a month"),
        ([130, None], "would add $30.00 a month where it can be priced"),
        ([None, None], "cannot be priced"),
    ],
)
def test_a_target_that_cannot_be_priced_is_not_free(halved, said):
    def pool(cost):
        costs = {0.5: cost and Decimal(cost), 1: Decimal(100), 2: Decimal(100)}
        return PoolTargets("main", [TargetStep(factor, [], 1, monthly_cost=each) for factor, each in costs.items()])

    answer = target_prices_section(TargetPrices("USD", list(map(pool, halved)))).answer
    assert answer == f"Halving the latency limits {said}, and doubling them would save nothing."
