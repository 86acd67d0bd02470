"""The replica rate from load tests, and the floor that production puts under it."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from capacity.models import StoredResult
from planning.demand.traffic import Mix
from planning.performance.calc.simulator import Requests, simulate
from planning.performance.question_files import read_points
from planning.performance.rates import rate_from_points, replica_rate
from planning.performance.served_hours import whole_mix
from telemetry.calc.signals import State
from telemetry.calc.targets import parse_targets
from telemetry.fleet.models import Pool, Source
from telemetry.readers.records import ReadOptions
from telemetry.traffic.store import replace_readings
from tests.model.server import LIMITS, MIDNIGHT_S, STEPS, load_test, log, measured, sent
from tests.support.product import GPU_POINTS, apply, loadline

pytestmark = pytest.mark.django_db
AS_OF = date(2026, 3, 5)
SETUP = """
sources: [{{name: prod, url: "http://127.0.0.1:9090"}}]
hardware: [{{name: h100, kind: gpu, devices: 1, memory_gb: 80}}]
profiles: [{{name: gpu, model: {model}, hardware: h100, runtime: vllm 0.11.0}}]
pools: [{{name: chat, profile: gpu, replicas: {replicas}}}]
classes:
  - {{name: chat, pool: chat, targets: [{target}], {own}}}
{more}
"""


@pytest.fixture
def fleet(write):
    def fleet(test=None, rows=None, **given):
        defaults = {
            "model": "own",
            "replicas": 1,
            "target": "ttft p95 <= 400ms",
            "own": "",
            "more": "",
        }
        apply(SETUP.format(**defaults | given))
        if test:
            loadline("import", write(test, "test.csv"), "--profile", "gpu")
        if rows is not None:
            loadline("import", write(rows.to_csv(index=False), "log.csv"), "--class", "chat")
        return rate()

    return fleet


def rate(**changes):
    pool = Pool.objects.get(name="chat")
    parts = [(replace(traffic, **changes), share) for traffic, share in whole_mix(pool, AS_OF).parts]
    return replica_rate(pool.profile, Mix(parts, pool))


def lengths(input_tokens, output_tokens):
    return f"input_tokens: {input_tokens}, output_tokens: {output_tokens}, expected_per_day: 1000"


def hour(per_s, lengths=(1000, 200), **how):
    return log(sent(*lengths, per_s, round(3599 * per_s)), **how)


def test_a_test_like_the_traffic_gives_its_last_stable_rate(fleet):
    found = fleet(load_test(), own=lengths(1000, 200))
    assert (found.basis, found.per_s) == ("measured", pytest.approx(measured(1000, 200, 7)["request_rate_achieved"]))
    assert found.per_s == found.range[0] < found.range[1] <= 9


def test_two_short_runs_that_lie_close_together_leave_the_range_as_wide_as_chance(fleet):
    header = "input_tokens,output_tokens,rate,completed,failed,ttft_p95_s\n"
    found = fleet(f"{header}1000,200,10,400,0,0.3\n1000,200,10.2,400,0,0.9\n", own=lengths(1000, 200))
    assert (found.per_s, found.range) == (10, pytest.approx((9.5, 10.7), abs=0.1))


def test_the_rate_is_the_same_whoever_asks(fleet):
    found = fleet(load_test(even=True), hour(2), own=lengths(1000, 200))
    pool = Pool.objects.get()
    StoredResult.objects.all().delete()
    assert replica_rate(pool.profile, Mix(whole_mix(pool, AS_OF).parts)) == found


def test_points_give_a_rate_without_being_stored(fleet, write):
    fleet(own=lengths(1000, 200))
    pool = Pool.objects.get()
    points = read_points([write(load_test())], ReadOptions(), None, [])
    found = rate_from_points(pool.profile, whole_mix(pool, AS_OF), points)
    assert (found.per_s, rate().per_s) == (pytest.approx(7, rel=0.01), None)


def test_cache_hits_raise_the_rate_over_an_uncached_test(fleet):
    requests = sent(1000, 200, 1, 3000)
    rows = log(requests).drop(columns=["ttft_s", "e2e_s"]).assign(cached_tokens=(0.85 * requests.input_tokens).round())
    found = fleet(load_test(), rows)
    cached = sent(1000, 200, found.per_s)
    outcome = simulate(STEPS, LIMITS, replace(cached, cached_tokens=0.85 * cached.input_tokens))
    assert (found.basis, found.per_s > 12) == ("modelled", True)
    assert np.percentile(outcome.ttft_s, 95) < 1
    assert rate(input_tokens=1200.0).per_s < found.per_s


def test_a_few_request_rows_do_not_speak_for_millions(fleet, write):
    demand = "date,requests,input_tokens,output_tokens\n" + "".join(
        f"2026-03-0{d},2000000,2e9,4e8\n" for d in range(1, 5)
    )
    fleet(load_test())
    loadline("import", write(demand, "demand.csv"), "--class", "chat")
    before = rate()
    rows = log(sent(30_000, 5, 0.2, 40)).assign(cached_tokens=20_000)
    assert fleet(rows=rows).per_s == pytest.approx(before.per_s, rel=0.005)


def test_other_lengths_get_a_modelled_rate_that_the_real_server_holds(fleet):
    found = fleet(load_test(), own=lengths(2048, 28))
    assert (found.basis, found.limited_by) == ("modelled", "ttft")
    assert "2,048 tokens in and 28 out" in found.assumptions[0]
    assert measured(2048, 28, found.per_s)["ttft_p95_s"] == pytest.approx(0.4, rel=0.2)
    assert found.range[0] < found.per_s < found.range[1]


def test_an_evenly_spaced_test_does_not_flatter(fleet):
    found = fleet(load_test(even=True), own=lengths(1000, 200), target="ttft p95 <= 200ms")
    assert measured(1000, 200, 7, even=True)["ttft_p95_s"] < 0.2
    assert (found.basis, measured(1000, 200, found.per_s)["ttft_p95_s"]) == ("modelled", pytest.approx(0.2, rel=0.15))
    assert "evenly spaced" in " ".join(found.assumptions)


def test_a_test_that_can_check_no_target_gives_no_rate(fleet):
    found = fleet(GPU_POINTS, own=lengths(1000, 200), target="tpot p95 <= 50ms")
    assert (found.per_s, "can check tpot p95 <= 50ms" in found.reason) == (None, True)


def test_the_model_does_not_pass_a_load_at_which_requests_failed(fleet):
    test = "input_tokens,output_tokens,rate,completed,failed,ttft_p95_s,tpot_p95_s\n1000,200,5,920,80,0.1,0.02\n"
    found = fleet(test, own=lengths(1000, 200))
    assert (found.per_s, found.limited_by) == (0, "errors")


def test_split_servers_are_bound_by_the_role_whose_work_grows_most(fleet):
    split = {"model": "own, settings: {disaggregated: true}", "target": "tpot p95 <= 25ms"}
    tested = fleet(load_test(), own=lengths(1000, 200), **split)
    shorter_prompts = rate(input_tokens=250.0, output_tokens=300.0)
    assert shorter_prompts.per_s == pytest.approx(tested.per_s / 1.5, rel=0.01)
    assert "Separate servers" in shorter_prompts.warnings[0]
    assert "--random-input-len 5000" in rate(input_tokens=5000.0).command


def test_the_calculator_does_not_answer_for_split_servers(fleet):
    found = fleet(model="llama-3.1-8b, settings: {disaggregated: true}", own=lengths(1000, 200))
    assert (found.per_s, "--random-input-len 1000" in found.command) == (None, True)


def test_a_test_that_names_no_version_counts_before_one_of_a_version_that_is_not_deployed(fleet, write):
    fleet(own=lengths(1000, 200))
    apply("profiles: [{name: gpu, runtime: ''}]")
    loadline("import", write(GPU_POINTS, "old.csv"), "--profile", "gpu")
    found = fleet("input_tokens,output_tokens,rate,ttft_p95_s,runtime\n1000,200,40,0.1,vllm 0.12.0\n")
    assert (found.per_s < 20, "is of vllm 0.12.0, and is not used" in found.warnings[-1]) == (True, True)


def test_a_bad_run_is_named_until_its_load_is_tested_again(fleet):
    header, *rows = GPU_POINTS.splitlines()
    given = {"own": lengths(1000, 200), "target": "ttft p95 <= 1s"}
    good = fleet(GPU_POINTS, **given)
    bad = fleet(f"{header}\n1000,200,20,20,1200,0,3\n", **given)
    assert (bad.per_s < 0.6 * good.per_s, "a load that another run held" in bad.warnings[0]) == (True, True)
    again = fleet(f"{header}\n{rows[1]}1\n", **given)
    assert (again.per_s, again.warnings) == (pytest.approx(good.per_s, rel=0.02), [])


def test_a_run_of_a_version_that_is_not_deployed_is_named(fleet):
    before = fleet(GPU_POINTS, own=lengths(1000, 200))
    found = fleet("input_tokens,output_tokens,rate,ttft_p95_s,runtime\n1000,200,40,0.1,vllm 0.12.0\n")
    assert found.per_s == before.per_s
    assert "is of vllm 0.12.0, and is not used" in found.warnings[-1]


def test_a_target_below_idle_latency_is_infeasible(fleet):
    found = fleet(load_test(), own=lengths(8000, 100))
    assert (found.per_s, found.basis, found.limited_by) == (0, "modelled", "ttft")
    assert "More replicas will not help" in found.reason


def test_a_request_that_cannot_fit_in_memory_is_infeasible(fleet):
    found = fleet(load_test(), model="llama-3.1-8b, kv_tokens: 50000", own=lengths(60000, 100), target="errors <= 1%")
    assert (found.per_s, "does not fit" in found.reason) == (0, True)


def test_bursts_in_a_classs_own_log_lower_its_rate(fleet):
    calm = sent(2000, 50, 4, 4000)
    clumps = Requests(np.repeat(calm.arrival_s[:800] * 5, 5), calm.input_tokens, calm.output_tokens)
    poisson = fleet(load_test(), own=lengths(2000, 50), target="ttft p95 <= 1s")
    bursty = fleet(rows=log(clumps), target="ttft p95 <= 1s")
    assert bursty.per_s < 0.7 * poisson.per_s
    # A replica that is dealt that rate of the log's requests, at random, is near the target.
    dealt = np.random.default_rng(0).random(4000) < bursty.per_s / 4
    served = log(Requests(clumps.arrival_s[dealt], clumps.input_tokens[dealt], clumps.output_tokens[dealt]))
    assert served["ttft_s"].quantile(0.95) == pytest.approx(1, rel=0.3)
    assert "Arrivals follow the logged requests of chat, with their bursts." in bursty.assumptions


def test_changed_lengths_and_targets_are_honoured_over_the_log(fleet):
    logged = fleet(load_test(), log(sent(2000, 50, 2, 1500)))
    longer, tighter = rate(input_tokens=3000.0), rate(targets=parse_targets(["ttft p95 <= 300ms"]))
    assert longer.per_s < 0.6 * logged.per_s
    assert tighter.per_s < 0.8 * logged.per_s
    assert "3,000 tokens in" in longer.assumptions[0]


def test_classes_that_share_a_pool_are_each_judged_by_their_own_targets(fleet):
    reports = f"  - {{name: reports, pool: chat, targets: [e2e p95 <= 60s], {lengths(300, 1000)}}}"
    found = fleet(load_test(), own=lengths(300, 20), target="e2e p95 <= 1s", more=reports)
    assert found.per_s > 2  # a report takes 10 s on an idle replica, which chat's target would forbid


def test_a_service_without_tokens_uses_its_measured_curve(fleet):
    test = "input_tokens,output_tokens,rate,e2e_p95_s\n100,0,50,0.05\n100,0,100,0.08\n100,0,150,0.9\n"
    found = fleet(test, own=lengths(100, 0), target="e2e p95 <= 200ms")
    assert (found.per_s, found.basis) == (100, "measured")
    found = rate(input_tokens=130.0)
    assert found.per_s == pytest.approx(100 / 1.3)
    assert "130 tokens in" in found.warnings[-1]


def test_without_a_load_test_the_busiest_hour_in_target_is_a_floor(fleet):
    rows = pd.concat([hour(1), hour(2, day=1), hour(3, day=2).assign(ttft_s=0.5)])
    rows["e2e_s"] = rows["ttft_s"] + 0.01 * rows["output_tokens"]  # a pace that shows nothing of the load
    found = fleet(rows=rows, replicas=4)
    assert (found.basis, found.at_least, found.per_s) == ("observed", True, pytest.approx(2 / 4, rel=0.01))
    assert rate(input_tokens=2000.0).per_s == pytest.approx(1 / 4, rel=0.02)


def test_hours_without_latency_are_not_known_to_be_in_target(fleet):
    found = fleet(rows=hour(1).drop(columns=["ttft_s", "e2e_s"]))
    assert found.per_s is None
    assert found.reason.startswith("The profile gpu has no load test. Import one.")


def test_with_no_evidence_at_all_the_calculator_estimates(fleet):
    assert fleet(model="llama-3.1-8b", own=lengths(1000, 200)).basis == "estimated"


@pytest.mark.parametrize("slowdown", [1, 1.6])
def test_production_corrects_a_load_test_that_it_contradicts(fleet, slowdown):
    found = fleet(load_test(), hour(2, steps=STEPS.scaled(slowdown)), target="ttft p95 <= 800ms")
    assert found.per_s == pytest.approx(7 / slowdown, rel=0.1)
    warnings = " ".join(loadline("plan", "--as-of", AS_OF)["pools"][0]["warnings"])
    assert ("has parted from the model" in warnings) == (slowdown > 1)


def test_the_plan_warns_when_the_release_has_changed(fleet):
    fleet(load_test(), pd.concat([hour(1), hour(1, day=1)]))
    start_s, releases = int(MIDNIGHT_S), ["vllm 0.11.0", "vllm 0.12.0"]
    states = [State(start_s + 86400 * day, 300, {"replicas": 1}, {"release": r}) for day, r in enumerate(releases)]
    replace_readings(Pool.objects.get(), Source.objects.get(), start_s, start_s + 2 * 86400, states)
    fleet(replicas=2)
    warnings = " ".join(rate().warnings)
    assert "changed from vllm 0.11.0 to vllm 0.12.0 on 3 March 2026" in warnings
    assert "is stale" in warnings


def test_a_pool_can_plan_on_the_models_own_rate(fleet):
    bounded = fleet(load_test(), own=lengths(1000, 200))
    apply("pools: [{name: chat, use_modelled_rate: true}]")
    assert (bounded.basis, rate().basis, rate().per_s) == ("measured", "modelled", bounded.modelled_per_s)
