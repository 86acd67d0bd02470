import json
import random
from decimal import Decimal
from itertools import combinations, count, product

import pytest

from planning.cost.calc.placement import Bid, Stock, place
from tests.cost.fleet import demand, named, office_hours, set_up
from tests.support.product import apply, loadline

LENGTHS = "input_tokens: 1000, output_tokens: 200"
IDLE = (
    "offers: [{name: idle, hardware: xeon, already_owned: true, machines: 3, idle_hours: '22:00-06:00', per_hour: 0.1}]"
)
BOXES = """
offers:
  - {name: cpu-box, hardware: xeon, purchase: 2400, life_months: 24, watts: 300}
  - {name: gpu-box, hardware: h100, purchase: 2160, life_months: 24, watts: 900}
"""


def fits(bids, capacity):
    """Every group of jobs must fit in the hours that its windows cover."""
    free = [capacity[hour] - sum(bid.hourly[hour] for bid in bids) for hour in range(24)]
    jobs = [bid for bid in bids if bid.work]
    groups = [group for size in range(len(jobs)) for group in combinations(jobs, size + 1)]
    return min(free) >= 0 and all(
        sum(job.work for job in group) <= sum(free[hour] for hour in {h for job in group for h in job.window})
        for group in groups
    )


def cost_of(chosen, pool, idle):
    on_pool, on_idle = ([bid for bid in chosen if bid.stock is stock] for stock in (pool, idle))
    added = next(more for more in count() if fits(on_pool, [each + more for each in pool.on_hand]))
    return sum(bid.cost for bid in chosen) + added * pool.price if fits(on_idle, idle.on_hand) else Decimal("inf")


def test_against_a_search_of_every_assignment():
    rng = random.Random(6)

    def bid(stock):
        first, cost = rng.randrange(24), Decimal(rng.randint(0, 30))
        hours = [(first + hour) % 24 for hour in range(rng.randint(2, 10))]
        if rng.random() < 0.5:
            return Bid(cost, stock, work=rng.randint(2, 20), window=hours)
        return Bid(cost, stock, [rng.randint(1, 3) * (hour in hours) for hour in range(24)])

    for _ in range(15):
        pool, idle = Stock("pool", [2] * 24, Decimal(50)), Stock("idle", [3] * 12 + [1] * 12)
        bids = [[bid(pool), bid(idle), Bid(Decimal(rng.randint(20, 120)))] for _ in range(4)]
        placed = place(bids, [0] * 4)
        assert cost_of(placed.chosen, pool, idle) == min(cost_of(each, pool, idle) for each in product(*bids))
        assert (placed.used(idle) <= [each + 1e-6 for each in idle.on_hand]).all()


def test_where_only_one_fits_the_higher_priority_gets_it():
    stock = Stock("one", [1] * 24)
    bids = [[Bid(Decimal(cost), stock, [1] * 24)] for cost in (1, 50)]
    assert place(bids, [0, 5]).chosen == [None, bids[1][0]]


def test_a_search_that_runs_out_of_time_still_places_every_class_that_fits(monkeypatch):
    monkeypatch.setattr("planning.cost.calc.placement.TIME_LIMIT_S", 0)
    pool, idle = Stock("pool", [2] * 24, Decimal(50)), Stock("idle", [3] * 6 + [0] * 18)
    rented = Bid(Decimal(70), reluctance=1)
    guest = [Bid(Decimal(0), pool, [2] * 24, reluctance=1), rented]
    resident = [Bid(Decimal(0), pool, [1.5] * 24), rented]
    night, second_night = ([Bid(Decimal(0), idle, work=12, window=range(8), reluctance=1), rented] for _ in range(2))
    placed = place([guest, resident, night, second_night], [0, 0, 0, 1])
    assert not placed.is_proven
    assert placed.chosen == [rented, resident[0], rented, second_night[0]]  # the guest would add two machines, for 100
    assert placed.used(idle).tolist() == [2] * 6 + [0] * 18


def placed():
    return {each["name"]: each["chosen"] and each["chosen"]["name"] for each in loadline("placement")["classes"]}


def batch(name, volume):
    return f"{{name: {name}, kind: batch, targets: [{volume} by 06:00], {LENGTHS}}}"


def test_batch_work_takes_a_pools_quiet_hours_but_never_its_reserve(december, write):
    # Of 4 firm GPUs chat leaves 3 at night: 648,000 requests by 06:00.
    set_up(write, f"classes: [{batch('digest', 648000)}]", timed=True)
    demand(write, office_hours, days=2)
    found = loadline("placement")
    assert (placed(), found["added_cost"]) == ({"chat": "main", "digest": "main"}, "0.00")
    assert [named(found["classes"], "chat")[key] for key in ("peak_sessions", "person_waits")] == [120, True]
    assert named(found["classes"], "chat")["weights_gb"] == pytest.approx(16, rel=0.02)
    apply(f"classes: [{batch('digest', 648001)}]")
    assert loadline("placement")["added_cost"] == "1825.00"  # two GPUs flat out, rented for a quarter of the day


def test_idle_cpus_are_promised_once(december, write):
    # Three idle servers do 64,800 requests by 06:00: enough for either class, and not for both.
    set_up(
        write, f"{IDLE}\npools: [{{name: main, archived: true}}]\nclasses: [{batch('a', 43200)}, {batch('b', 32400)}]"
    )
    found = loadline("placement")
    assert placed() == {"a": "cpu-rented", "b": "idle"}
    assert found["added_cost"] == "392.38"  # 2 rented for 6 hours a day, and 9 idle hours a day at 0.10
    assert named(named(found["classes"], "a")["places"], "idle")["reason"] == "idle: not enough is free."
    assert named(found["classes"], "b")["trigger"]["gpu_offer"] == "gpu-rented"


def test_an_unverified_api_is_ranked_but_not_chosen(december, write):
    set_up(
        write, "offers: [{name: hosted, model: llama-8b, per_million_input: 0.01}]\npools: [{name: main, replicas: 2}]"
    )
    demand(write, office_hours, days=2)
    first, second = loadline("placement")["classes"][0]["places"][:2]
    assert [(each["name"], each["added_cost"]) for each in (first, second)] == [
        ("main", "7300.00"),
        ("hosted", "394.20"),
    ]


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, {"chat at shop": "gpu-box"}),
        ({"no_gpu": True, "escalated_share": 0.25}, {"chat at shop": "cpu-box", "chat, escalated": "main"}),
        ({"max_watts": 800}, {"chat at shop": "cpu-box"}),
        ({"max_watts": 500}, {"chat at shop": "main"}),
        ({"max_watts": 800, "data_stays": True}, {"chat at shop": None}),  # its reserve takes a third 300 W
    ],
)
def test_an_edge_sites_limits(december, write, signed_in, limits, expected):
    set_up(write, BOXES)
    demand(write, lambda day, hour: 8, days=2)
    site = {"name": "shop", "count": 4, "classes": ["chat"], **limits}
    assert signed_in("editor").post("/api/v1/sites/", site, content_type="application/json").status_code == 201
    assert placed() == expected


def test_a_rented_pool_whose_class_fits_in_idle_hours_could_be_given_up(december, write):
    set_up(write, "pools: [{name: night, profile: cpu, offer: cpu-rented, replicas: 3}]")
    apply(f"classes: [{batch('digest', 21600)}]")
    apply("classes: [{name: digest, pool: night}]")
    demand(write, office_hours, days=2)
    assert loadline("placement")["releases"] == [
        {"pool": "night", "class": "digest", "to": "main", "saving": "2190.00"}
    ]


def test_in_a_large_fleet_a_class_is_tried_in_the_pools_with_the_most_room(december, write, monkeypatch):
    monkeypatch.setattr("planning.cost.places.MOST_OTHER_POOLS", 1)
    set_up(write, timed=True)
    demand(write, office_hours, days=2)
    main = named(loadline("export")["pools"], "main")
    pools = [main | {"name": name, "replicas": replicas} for name, replicas in (("tight", 2), ("roomy", 9))]
    apply(json.dumps({"pools": pools}))
    found = loadline("placement")
    assert [p["name"] for p in named(found["classes"], "chat")["places"] if p["how"] == "pool"] == ["main", "roomy"]
    assert "others with the most room" in found["warnings"][0]
