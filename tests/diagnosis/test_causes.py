from dataclasses import replace

import numpy as np
import pytest

from benchmarks import planted as made
from benchmarks.planted import FAULTS, T0, plant
from planning.diagnosis.calc.episodes import Sources
from telemetry.calc.histogram import from_counts
from telemetry.calc.signals import State
from telemetry.calc.windows import PROMETHEUS, Tally, Window
from tests.diagnosis.support import at, causes, episodes, judged, store
from tests.support.product import loadline

HARDWARE = ("gpu", "cpu", "disk", "memory")


def window(index, late, total=1000, bounds=(0.5, 1, 2.5, np.inf), **counts):
    ttft = from_counts(bounds, [total - late, 0, late, 0], 0.2 * total + 1.5 * late)
    tally = Tally(300, arrived=total, completed=total, histograms={"ttft": ttft} if total else {}, **counts)
    return Window(T0 + 300 * index, 300, PROMETHEUS, tally)


def stretches(windows, states=(), targets=("ttft p95 <= 1s",)):
    return [places.tolist() for places in judged(windows, states, targets)[1].stretches]


@pytest.mark.parametrize("cause", FAULTS)
@pytest.mark.parametrize(("hours", "first", "cycle", "noise"), [(4, 2, 0, 0), (24, 13, 0.6, 0), (96, 61, 0.6, 0.05)])
def test_a_planted_cause_is_found_in_short_long_flat_and_noisy_histories(cause, hours, first, cycle, noise):
    (episode,) = episodes(plant([(cause, first, first + 1.5)], hours, cycle=cycle, noise=noise))
    assert (episode.cause, episode.start.isoformat(), episode.end.isoformat()) == (cause, at(first), at(first + 1.5))


def test_causes_that_follow_each_other_without_a_pause_are_told_apart():
    found = episodes(plant([("cache_misses", 3, 4), ("thermal_or_power", 4, 5), ("demand", 5, 6)], 8))
    assert [episode.cause for episode in found] == ["cache_misses", "thermal_or_power", "demand"]
    assert [episode.start.timestamp() - T0 for episode in found] == pytest.approx([10800, 14400, 18000], abs=300)


def test_a_cause_that_no_exporter_shows_is_unknown_and_the_gap_is_named():
    planted = plant([("thermal_or_power", 2, 3)], 4)
    (episode,) = episodes(planted, without=(*HARDWARE, "kv", "preemptions"))
    assert (episode.cause, episode.replicas_help) == ("unknown", None)
    assert "GPU clocks and heat" in " ".join(episode.evidence)


def test_a_harmless_release_is_not_blamed_for_what_comes_later():
    planted = plant([("unknown", 5, 6), ("demand", 8, 9)], 10)
    assert causes(replace(planted, is_new_release=np.arange(120) >= 24)) == ["unknown", "demand"]


def test_a_slow_release_is_blamed_at_each_peak_after_it():
    assert set(causes(plant([("release", 50, 96)], 96, cycle=0.7))) == {"release"}


def test_a_replica_lost_at_night_is_blamed_at_the_next_peak():
    assert set(causes(plant([("lost_capacity", 50, 72)], 72, cycle=0.7))) == {"lost_capacity"}


def test_a_peak_that_grows_past_the_fleet_is_demand_though_the_runtime_counts_no_more():
    found = episodes(plant([("demand", 48, 72)], 72, cycle=0.7))
    assert {(episode.cause, episode.replicas_help) for episode in found} == {("demand", True)}


def test_a_peak_that_exhausts_the_cpu_beside_idle_gpus_is_no_reason_for_more_gpus():
    planted = plant([("demand", 2, 3)], 4)
    planted.pods["gpu_use"][:] *= 0.5
    planted.pods["cpu_throttled"][:, 24:36] = 0.5
    assert [(episode.cause, episode.replicas_help) for episode in episodes(planted)] == [("host_cpu", False)]


def test_more_replicas_are_not_offered_for_a_target_below_an_idle_replica():
    (episode,) = episodes(plant([("unknown", 0, 4)], 4), sources=Sources(replica_rate=lambda: 0))
    assert episode.replicas_help is False
    assert "no number of replicas" in episode.evidence[-1]


def test_one_tenant_that_brings_the_whole_surge_is_a_noisy_neighbour(db, write):
    rows = ["timestamp,tenant,input_tokens,output_tokens,ttft_s"]
    for second in range(0, 3 * 3600, 10):
        is_surge, stamp = 7200 <= second < 9000, at(second / 3600)
        rows += [f"{stamp},{name},900,100,{3 if is_surge else 0.2}" for name in ["a", "b", *["crawler"] * 4 * is_surge]]
    chat = store(plant([], 0.25))
    loadline("import", write("\n".join(rows).replace("2026-03-01", "2026-04-01")), "--class", chat.name)
    (episode,) = loadline("diagnose", "chat", "--from", "2026-04-01", "--to", "2026-04-02")["episodes"]
    assert episode["cause"] == "noisy_neighbour"
    assert "crawler sent 66.7% of the work" in episode["evidence"][0]


def test_a_quiet_class_that_meets_its_target_has_no_episode_by_chance():
    late = np.random.default_rng(1).binomial(20, 0.04, 8640)
    assert (late > 1).sum() > 1000
    assert stretches([window(index, each, 20) for index, each in enumerate(late)]) == []


def test_a_short_pause_or_a_gap_does_not_end_an_episode_and_a_blip_is_not_one():
    late = {5: 80, 20: 300, 21: 300, 23: 300, 27: 300, 40: 900}
    windows = [window(index, late.get(index, 0)) for index in range(50) if index not in (24, 25, 26)]
    assert stretches(windows) == [[20, 21, 23, 24], [37]]


def test_errors_and_a_fleet_that_finishes_nothing_are_misses():
    failing = [window(index, 0, failed=100 * (index in (3, 4))) for index in range(9)]
    assert stretches(failing, targets=["errors <= 1%"]) == [[3, 4]]
    stalled = [window(index, 0, 0 if index in (3, 4) else 1000) for index in range(9)]
    assert stretches(stalled, [State(w.start_s, 300, {"waiting": 50}) for w in stalled]) == [[3, 4]]


@pytest.mark.parametrize(("mean_s", "expected"), [(0.027, []), (0.045, [[0, 1, 2]])])
def test_a_limit_inside_the_only_bucket_is_judged_by_the_mean(mean_s, expected):
    tally = Tally(
        300, completed=900, histograms={"tpot": from_counts([0.025, 0.05, np.inf], [0, 900, 0], 900 * mean_s)}
    )
    windows = [Window(T0 + 300 * index, 300, PROMETHEUS, tally) for index in range(3)]
    assert stretches(windows, targets=["tpot p95 <= 40ms"]) == expected


def test_a_rollout_with_no_version_label_is_known_by_its_restarts():
    planted = plant([("release", 3, 5)], 5)
    states = [
        replace(s, labels={}, values=s.values | {"starts": 2 * (i in (35, 36))})
        for i, s in enumerate(made.states_of(planted))
    ]
    assert [episode.cause for episode in episodes(planted, states=states)] == ["release"]
