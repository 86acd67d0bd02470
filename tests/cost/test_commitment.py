import random
from datetime import date
from decimal import Decimal
from math import ceil

import numpy as np
import pytest

from planning.cost import hourly_need
from planning.cost.calc.commitment import Overflow, TermCost
from planning.cost.commitment import commitments
from planning.cost.outlook import MeanOutlook
from planning.cost.present.commitment import commitments_section
from tests.cost.fleet import demand, office_hours, set_up
from tests.support.product import apply, loadline

YEAR = "offers: [{name: year, hardware: h100, per_hour: 3, term_months: 12}]"


def test_against_a_search_of_every_size_hour_by_hour():
    rng = random.Random(6)
    for _ in range(40):
        need = [rng.randint(-3, 40) for _ in range(73)]
        size, rented_size, price = rng.choice([1, 4, 8]), rng.choice([1, 8]), rng.randint(1, 5)
        rented, api = rng.randint(2, 9) * rented_size, rng.choice([None, rng.randint(2, 12)])
        costs = []
        for machines in range(42):
            excess = [max(0, devices - machines * size) for devices in need]
            overflow = sum(min(ceil(e / rented_size) * rented, e * api if api else 1e9) for e in excess)
            costs.append(machines * size * price * len(need) + overflow)
        overflow = Overflow(Decimal(rented), rented_size, api and Decimal(api))
        term = TermCost(np.array(need), Decimal(size * price * 730), size, overflow)
        assert (term.best(), term.at(term.best())) == (costs.index(min(costs)), min(costs))


@pytest.fixture
def fleet(december, write, monkeypatch):
    """It needs 4 devices for six hours a day and 2 for the rest, reserve included. In the low case, 2 and 2."""
    set_up(write, YEAR)
    demand(write, office_hours, days=14)

    def outlook(workload, as_of):
        return MeanOutlook(as_of, [as_of], {"normal": [15], "low": [5]})

    monkeypatch.setattr(hourly_need, "mean_outlook", outlook)


def best():
    option = loadline("commitment")["groups"][0]["options"][0]
    return option["devices"], Decimal(option["normal_saving"]), Decimal(option["low_saving"])


def test_only_the_base_load_is_worth_committing(fleet):
    assert best() == (2, 2 * 2 * 8760, 2 * 2 * 8760)


def test_a_deep_discount_takes_the_peak_too_and_gains_less_in_the_low_case(fleet):
    apply("offers: [{name: year, per_hour: 1}]")
    assert best() == (4, (2.5 * 5 - 4) * 8760, (2 * 5 - 4) * 8760)


def test_what_is_held_counts_until_it_ends_and_the_low_case_can_lose(fleet):
    apply("offers: [{name: old, hardware: h100, per_hour: 9, machines: 2, ends_on: 2027-02-11}]")  # 73 days
    assert best()[:2] == (2, 21900)  # 2 x (5 x (0.8 + 0.2 / 4) - 3) x 8,760
    apply("offers: [{name: old, ends_on: 2028-01-01}, {name: year, per_hour: 1}]")
    assert best() == (2, 2 * (5 / 4 - 1) * 8760, -2 * 8760)


def test_a_cheap_api_takes_the_overflow(fleet):
    apply("offers: [{name: hosted, model: llama-8b, per_million_input: 0.05}]")  # 1.80 for a device's hour
    assert best() == (0, 0, 0)


def test_pools_are_grouped_by_gpu_type_and_region(fleet):
    apply(
        """
hardware: [{name: dgx, device: H100, devices: 8, memory_gb: 80}]
profiles: [{name: big, model: llama-8b, hardware: dgx}]
pools: [{name: second, profile: big, replicas: 8}, {name: far, profile: gpu, replicas: 1, region: eu}]
"""
    )
    groups = {(group["device"], group["region"]): group["pools"] for group in loadline("commitment")["groups"]}
    assert groups == {("H100", ""): ["main", "second"], ("H100", "eu"): ["far"]}


def test_without_a_term_to_weigh_it_says_what_to_add(december, write):
    set_up(write)
    demand(write, office_hours, days=2)
    assert "commitment term or a purchase price" in loadline("commitment")["groups"][0]["reason"]


def test_a_purchase_says_what_it_takes_up_front(fleet):
    apply("offers: [{name: bought, hardware: h100, purchase: 17520, life_months: 12}]")  # 2.00 an hour
    options = loadline("commitment")["groups"][0]["options"]
    assert [(each["offer"], each["upfront"]) for each in options] == [("bought", "35040.00"), ("year", None)]
    assert commitments_section(commitments(date(2026, 12, 1))).answer == (
        "Buy 2 H100 (2 machines of bought) for 12 months, at $35,040 in all: it saves $52,560 in the normal case, "
        "and still saves $52,560 in the low case. It takes $35,040 up front."
    )
