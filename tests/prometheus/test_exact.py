"""Totals equal what the scrapes saw."""

import pytest

from telemetry.fleet.models import Pool, Workload
from telemetry.models import RawWindow
from telemetry.prometheus.models import Gap, SyncState
from telemetry.prometheus.served import observed_shares, repeated_shares
from telemetry.traffic import read
from tests.prometheus.awkward_histories import ALL, BY_CASE_LABEL, CASES
from tests.prometheus.history import T0, set_up, summaries, sync

pytestmark = pytest.mark.django_db
NAMES = [case.__name__ for case in CASES]
OTHERS = [
    "two_machines",
    "let_in_late",
    "late_errors",
    "fewer_errors",
    "hung_up",
    "kv_renamed",
    "workers",
    "one_counter_alternates",
    "backlog",
]
CLASSES = {name: {"case" if name in BY_CASE_LABEL else "job": name} for name in NAMES + OTHERS} | {
    "quotes": {"model_name": 'a"} or {b=~"\\.* ü'},
    "after_relabel": {"job": "label_added", "team": "x"},
    "zones": {"match": {"job": "zones"}, "pool": ["east", "west"]},
    "racks": {"match": {"job": "racks"}, "pool": ["r1", "r2"]},
    "broad": {"match": {"job": "zones"}, "pool": "shared"},
    "narrow": {"match": {"job": "zones", "zone": "west"}, "pool": "shared"},
}
POOLS = {"east": {"match": {"zone": "east"}}, "west": {"match": {"zone": "west"}}, "shared": {}}
POOLS |= {rack: {"match": {"rack": rack}} for rack in ("r1", "r2")}


def stored():
    rows = RawWindow.objects.order_by("workload", "start_s")
    return list(rows.values_list("workload__name", "start_s", "observed_s", "estimated_s", "completed", "input_tokens"))


@pytest.fixture(scope="module")
def synced(prometheus, module_database):
    set_up(prometheus.url, CLASSES, pools=POOLS)
    return sync(), *summaries()


@pytest.fixture
def classes(synced):
    return synced[1]


@pytest.fixture
def pools(synced):
    return synced[2]


@pytest.mark.parametrize("name", NAMES)
def test_requests_tokens_and_histograms_are_exact(prometheus, classes, name):
    found, requests = classes[name], prometheus.completed[name]
    assert (found["completed"], found["input_tokens"], found["output_tokens"]) == (
        requests,
        requests * 1000,
        requests * 200,
    )
    assert found["latency"]["ttft"]["count"] == requests


@pytest.mark.slow
def test_a_sync_in_pieces_and_in_any_order_gives_the_same_windows(synced):
    whole = stored()
    Pool.objects.update(archived=True)
    for model in (RawWindow, SyncState, Gap):
        model.objects.all().delete()
    for first, last in [(65, 90), (90, 180), (0, 65)]:
        sync(first, last)
    assert stored() == whole


def test_a_gap_is_unobserved_and_shares_the_work_that_it_hid(classes):
    assert classes["hour_gap"]["coverage"] == pytest.approx(2 / 3)
    assert classes["steady"]["coverage"] == classes["two_jobs"]["coverage"] == classes["label_added"]["coverage"] == 1
    during = summaries(60, 120)[0]
    assert (during["hour_gap"]["completed"], during["hour_gap"]["coverage"]) == (600, 0)
    assert (during["restart_in_a_gap"]["arrived"], during["restart_in_a_gap"]["coverage"]) == (None, 0)


def test_an_error_counter_born_at_its_first_error_counts_in_each_life(classes):
    assert classes["late_errors"]["failed"] == 11
    assert (classes["fewer_errors"]["failed"], classes["fewer_errors"]["completed"]) == (1, ALL)


def test_a_class_that_matches_only_the_new_labels_does_not_inherit_the_past(classes):
    assert classes["after_relabel"]["completed"] == 880


def test_tokens_without_a_finish_are_noted(synced, classes):
    found = classes["hung_up"]
    assert (found["output_tokens"], found["completed"]) == (3010, 0)
    assert any(text.startswith("hung_up") and "abandoned" in text for text in synced[0]["warnings"])


def test_a_renamed_gauge_is_one_unbroken_series(pools):
    assert (pools["kv_renamed"]["kv_use_mean"], pools["kv_renamed"]["replicas_mean"]) == (pytest.approx(0.4), 1)
    assert Pool.named("kv_renamed").reading_set.count() == 36


@pytest.mark.parametrize("name", ["workers", "one_counter_alternates"])
def test_workers_behind_one_address_are_refused(synced, classes, name):
    assert (classes[name]["arrived"], classes[name]["completed"]) == (None, None)
    assert any(name in text and "several workers share one" in text for text in synced[0]["warnings"])


def test_arrivals_include_the_growth_of_the_queue(classes):
    assert (classes["backlog"]["arrived"], classes["backlog"]["completed"]) == (ALL + 500, ALL)


def test_a_gateway_gives_the_outcomes_and_its_queue_is_added(classes, pools):
    found = classes["gateway_and_engine"]
    assert (found["arrived"], found["rejected"], found["failed"]) == (13 * 180, 2 * 180, 180)
    assert (pools["gateway_and_engine"]["replicas_mean"], pools["gateway_and_engine"]["waiting_mean"]) == (1, 5)


@pytest.mark.parametrize(
    ("name", "replicas"),
    [("two_jobs", 1), ("ha_pair", 1), ("identical_pods", 3), ("prefill_and_decode", 2), ("label_added", 1)],
)
def test_replicas_are_processes(pools, name, replicas):
    assert pools[name]["replicas_mean"] == pytest.approx(replicas, abs=0.001)
    assert pools[name]["running_mean"] == pytest.approx(4 * replicas, abs=0.01)


def test_replicas_count_for_the_time_that_they_were_there(pools):
    assert pools["rolling_replacement"]["replicas_mean"] == pytest.approx(185 / 180, abs=0.005)


@pytest.mark.parametrize(
    ("name", "starts"), [("restart", 1), ("short_lived_pods", 3), ("label_added", 0), ("hour_gap", 0)]
)
def test_starts_are_counted(synced, name, starts):
    assert sum(state.values["starts"] for state in read.states(Pool.named(name), T0, T0 + 10_800)) == starts


def test_changed_bounds_keep_what_is_certain(classes):
    assert classes["bounds_changed"]["latency"]["ttft"]["bounds"]["p95"] == [0.5, 1]
    assert classes["bounds_changed"]["latency"]["ttft"]["mean"] == pytest.approx(0.4)


def test_a_label_value_stays_a_value(classes):
    assert classes["quotes"]["completed"] == ALL


def test_a_class_is_split_between_its_pools_as_observed(pools):
    shares = observed_shares(T0, T0 + 3600)[Workload.named("zones").pk]
    assert shares == {Pool.named("east").pk: 0.75, Pool.named("west").pk: 0.25}
    assert (pools["east"]["replicas_mean"], pools["west"]["replicas_mean"]) == (3, 1)


def test_pools_are_told_apart_by_their_hardwares_labels_too(pools):
    assert [(pools[name]["replicas_mean"], pools[name]["gpu_watts_mean"]) for name in ("r1", "r2")] == [
        (2, 600),
        (1, 300),
    ]


def test_a_replica_on_two_machines_is_one(pools):
    assert (pools["two_machines"]["replicas_mean"], pools["two_machines"]["running_mean"]) == (1, 10)


def test_a_metric_that_is_let_in_late_does_not_bring_its_past(classes):
    assert classes["let_in_late"]["input_tokens"] == 115_000  # from the end of its first window


def test_a_histogram_without_buckets_is_said_to_be_unread(classes):
    assert "is a summary" in " ".join(classes["let_in_late"]["warnings"])


def test_two_classes_on_the_same_series_count_once_in_their_pool(synced, pools):
    assert (pools["shared"]["replicas_mean"], pools["shared"]["running_mean"]) == (4, 16)
    assert repeated_shares(T0, T0 + 3600) == {Pool.named("shared").pk: {Workload.named("narrow").pk: 1}}
    assert "shared: narrow matches the same series as broad. The pool counts them once." in synced[0]["warnings"]
