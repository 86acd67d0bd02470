"""Growth, stages, and changes of settings."""

from decimal import Decimal

import numpy as np
import pytest

from benchmarks.planted import T0, plant
from planning.diagnosis.calc import stages
from planning.diagnosis.calc.growth import Usage, split
from planning.diagnosis.calc.history import History
from planning.diagnosis.growth import growth_split
from planning.diagnosis.stages import before_and_after, time_split
from telemetry.calc.requests import request_frame
from telemetry.fleet.models import Pool
from telemetry.prometheus.facts import replace_facts
from tests.diagnosis.support import store

NOON_S, MIDNIGHT_S = T0 + 12 * 3600, T0 + 24 * 3600


def history(**columns):
    size = len(next(iter(columns.values())))
    arrays = {name: np.array(values, dtype=float) for name, values in columns.items()}
    return History(np.arange(size) * 300, np.full(size, 300), arrays, np.full(size, ""))


def test_two_changes_share_what_they_do_together():
    # 10 x 1,000 becomes 20 x 1,500: 10,000 from requests alone, 5,000 from lengths alone, and 5,000 from both.
    parts = split(Usage(10, 600, 100, 0), Usage(20, 1100, 100, 0), output_weight=4)
    assert parts == pytest.approx({"requests": 12_500, "lengths": 7_500, "cache": 0, "speed": 0})


def test_lost_cache_hits_are_avoidable_and_have_a_price(db):
    planted = plant([], 24, noise=0)
    planted.pods["cache_hit"][:, 144:] = 0.2
    found = growth_split(store(planted), NOON_S, MIDNIGHT_S)
    # A request's work goes from 800 + 4 x 200 to 1,600 + 4 x 200. Four replicas, at $2 an hour, held the first.
    assert {part.name: part.share for part in found.parts} == pytest.approx(
        {"requests": 0, "lengths": 0, "cache": 0.5, "speed": 0}
    )
    assert (found.replicas_before, found.replicas_after) == pytest.approx((4, 6))
    assert found.avoidable_monthly_cost == Decimal(2 * 2 * 730)


def test_a_slower_release_is_told_from_growth_and_the_parts_add_up(db):
    planted = plant([], 48, cycle=0.6)
    planted.pods["tpot"][:, 288:] *= 1.25
    planted.is_new_release[288:] = True
    found = growth_split(store(planted), MIDNIGHT_S, T0 + 48 * 3600)
    parts = {part.name: part.share for part in found.parts}
    assert parts == pytest.approx({"requests": 0, "lengths": 0, "cache": 0, "speed": 0.25}, abs=0.02)
    assert sum(parts.values()) == pytest.approx(found.change)


def test_a_part_that_is_not_measured_is_unknown(db):
    found = growth_split(store(plant([], 24), without=["cache"]), NOON_S, MIDNIGHT_S)
    assert [part.name for part in found.parts if part.share is None] == ["cache"]
    assert "Cache hits are not known in both periods." in found.warnings


def test_a_request_is_split_by_its_requests_and_not_by_its_windows():
    found = stages.of_requests(history(completed=[1, 3], queue=[4, 0], ttft=[5, 1], e2e=[7, 3], tool=[4, 4]))
    assert [stage.mean_s for stage in found.stages] == [1, 1, 2, 4]
    assert (found.critical, found.gpu_gain) == ("orchestration", 0.5)


def test_a_task_counts_parallel_calls_once_and_its_gaps_as_orchestration():
    calls = {"time_s": [0.0, 10, 10, 50], "task_id": np.array([7, 7, 7, 0], dtype=np.uint64), "tool_s": [6, 0, 2, 0]}
    found, calls_per_task = stages.of_tasks(request_frame(calls | {"ttft_s": 1.0, "e2e_s": 4.0, "queue_s": 0.25}))
    assert (found.total_s, calls_per_task) == (16, 3)
    assert [stage.mean_s for stage in found.stages] == [0.5, 1.5, 6, 8]


def test_cores_follow_the_load_and_ignore_throttled_windows():
    rate = np.arange(1.0, 21)
    cores, throttled = np.minimum(2 + 0.5 * rate, 10), rate > 16
    seen = history(replicas=np.full(20, 2), pool_rate=2 * rate, cpu_cores=2 * cores, cpu_throttled=throttled)
    assert stages.cores_per_replica(seen, 30) == pytest.approx(17)


def test_a_setting_is_judged_at_like_load_though_the_load_fell_too(db):
    planted = plant([], 26, cycle=0.6, noise=0.01)
    planted.pods["ttft"][:, 16 * 12 :] *= 0.7
    chat, at_s = store(planted), T0 + 16 * 3600
    measures = {each.name: each.change for each in before_and_after(chat, at_s).measures}
    assert (measures["ttft"], measures["pace"]) == pytest.approx((-0.3, 0), abs=0.02)

    settings = {"False": [(T0, at_s)], "True": [(at_s, MIDNIGHT_S)]}
    replace_facts(Pool.objects.get(), T0, MIDNIGHT_S, {("setting", f"chunked = {k}"): v for k, v in settings.items()})
    assert [(c.at.timestamp(), c.what) for c in time_split(chat, T0, MIDNIGHT_S).changes] == [(at_s, "chunked = True")]
