"""The predict command, against a server whose true behaviour is known and against public load tests."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from capacity.errors import InputError
from planning.performance.calc.simulator import simulate
from planning.performance.calc.steps import Limits
from tests.model.server import LIMITS, STEPS, load_test, log, measured, sent
from tests.support.installation import Installation
from tests.support.product import loadline, shared

HEADER = "input_tokens,output_tokens,rate,concurrency\n"
CLOSED = HEADER.replace("\n", ",ttft_mean_ms,tpot_mean_ms\n") + "1000,200,,1,80,10\n1000,200,,8,120,13\n"


@pytest.fixture
def ask(write):
    def ask(rows, *flags, test=None, header=HEADER):
        benchmark = write(load_test() if test is None else test, "test.csv") if isinstance(test, str | None) else test
        return loadline("predict", benchmark, "--ask", write(header + rows, "ask.csv"), *flags)["answers"]

    return ask


def holds(answer, metric, statistic, truth):
    low, high = answer[metric]["range"][statistic]
    return low <= truth <= high


def width(answer, metric="tpot"):
    low, high = answer[metric]["range"]["mean"]
    return high / low


@pytest.mark.parametrize("asked", [(1000, 200, 5.5), (2000, 100, 3), (400, 400, 5)])
def test_other_lengths_and_loads_are_predicted(ask, asked):
    (answer,), truth = ask("{},{},{},\n".format(*asked)), measured(*asked)
    assert (answer["stable"], answer["request_rate_achieved"]) == (True, asked[2])
    assert answer["output_tokens_per_s"] == asked[1] * asked[2]
    for metric in ("ttft", "tpot", "e2e"):
        assert answer[metric]["mean"] == pytest.approx(truth[f"{metric}_mean_s"], rel=0.25)
        assert all(holds(answer, metric, name, truth[f"{metric}_{name}_s"]) for name in ("mean", "p50", "p95"))
        assert answer[metric]["p50"] <= answer[metric]["p95"] <= answer[metric]["p99"]


def test_past_saturation_the_capacity_is_given_and_no_latency(ask):
    (answer,) = ask("1000,200,40,\n")
    assert (answer["stable"], answer["ttft"]["p95"], answer["e2e"]["range"]["mean"]) == (False, None, None)
    assert answer["request_rate_achieved"] == pytest.approx(measured(1000, 200, 40)["request_rate_achieved"], rel=0.04)


def test_the_highest_rate_is_where_the_real_server_crosses_its_target(ask):
    limit_s = measured(1000, 200, 6)["tpot_p95_s"]
    (answer,) = ask("1000,200,,\n", "--target", f"tpot p95 <= {limit_s:.5f}s", "ttft p95 <= 5s")
    assert (answer["max_rate"], answer["limited_by"]) == (pytest.approx(6, rel=0.06), "tpot")
    assert answer["max_rate_range"][0] < 6 < answer["max_rate_range"][1]


@pytest.mark.parametrize("target", ["ttft p95 <= 20ms", "tpot mean <= 5ms", "itl p99 <= 5ms", "e2e p50 <= 1s"])
def test_a_target_below_idle_latency_holds_at_no_rate(ask, target):
    (answer,) = ask("1000,200,1,\n", "--target", target)
    assert (answer["max_rate"], answer["limited_by"]) == (0, target.split()[0])


def test_loose_targets_are_limited_by_saturation(ask):
    (answer,) = ask("1000,200,1,\n", "--target", "e2e p95 <= 1h", "--target", "errors <= 1%")
    assert answer["limited_by"] == "saturation"
    assert answer["max_rate"] == pytest.approx(measured(1000, 200, 40)["request_rate_achieved"], rel=0.06)


def test_even_arrivals_are_recognised_and_flatter(ask):
    rows, header = "1000,200,1,\n1000,200,1,poisson\n", "input_tokens,output_tokens,rate,arrivals\n"
    even, poisson = ask(rows, "--target", "ttft p95 <= 150ms", test=load_test(even=True), header=header)
    assert (even["arrivals"], ask("1000,200,1,\n")[0]["arrivals"]) == ("even", "poisson")
    assert even["max_rate"] > 2 * poisson["max_rate"]
    assert measured(1000, 200, poisson["max_rate"])["ttft_p95_s"] == pytest.approx(0.15, rel=0.15)


def test_a_batch_whose_cache_does_not_fit_is_never_counted_on(ask):
    test, small = load_test(rates=(1, 2, 3)), Limits(64, 8192, 12_000)
    (answer,) = ask("1000,200,1,\n", "--kv-tokens", 12_000, "--target", "e2e p95 <= 1h", test=test)
    assert answer["max_rate"] == pytest.approx(measured(1000, 200, 40, limits=small)["request_rate_achieved"], rel=0.1)
    (answer,) = ask("13000,200,1,\n", "--kv-tokens", 12_000, test=test)
    assert answer["stable"] is None
    assert "does not fit in the KV cache" in answer["warnings"][0]


def test_users_beyond_the_batch_limit_queue(ask):
    inside, beyond = ask("1000,200,,8\n1000,200,,32\n", "--max-batch", 8, test=CLOSED)
    assert beyond["request_rate_achieved"] == pytest.approx(inside["request_rate_achieved"], rel=0.1)
    assert beyond["e2e"]["mean"] == pytest.approx(32 / beyond["request_rate_achieved"])
    assert beyond["ttft"]["mean"] > 0.7 * beyond["e2e"]["mean"]


def test_a_limit_that_no_test_reached_widens_the_range_and_is_warned_about(ask):
    (unknown,), (known,) = (
        ask("4000,400,,128\n", *flags, test=CLOSED) for flags in ([], ["--max-batch", 256, "--kv-tokens", 10**7])
    )
    assert unknown["ttft"]["range"]["mean"][1] > 3 * known["ttft"]["range"]["mean"][1]
    assert "batch limit is not known" in " ".join(unknown["warnings"])


def test_cached_prompts_come_sooner(ask):
    cold, warm = ask("3000,50,2,0\n3000,50,2,0.8\n", header="input_tokens,output_tokens,rate,cached_share\n")
    assert warm["ttft"]["mean"] < 0.4 * cold["ttft"]["mean"]


def test_far_from_the_tests_ranges_widen_and_then_it_declines_with_a_command(ask):
    near, far, too_far = ask("1000,200,0.2,\n16000,200,0.2,\n900000,200,0.001,\n")
    assert width(far, "ttft") > 1.3 * width(near, "ttft")
    assert near["command"] is None
    assert (too_far["stable"], too_far["ttft"]["mean"], len(too_far["warnings"])) == (None, None, 1)
    words = shlex.split(far["command"])
    assert words[:3] == ["vllm", "bench", "serve"]
    assert [words[words.index(flag) + 1] for flag in ("--random-input-len", "--request-rate")] == ["16000", "0.2"]


def test_one_load_point_gives_an_answer_with_wider_ranges(ask):
    (thin,), (full,) = ask("1000,200,7,\n", test=load_test(rates=[1])), ask("1000,200,7,\n")
    assert width(thin) > 1.2 * width(full)
    assert holds(thin, "tpot", "mean", measured(1000, 200, 7)["tpot_mean_s"])


@pytest.mark.parametrize(
    "columns",
    [["ttft_mean_s", "e2e_mean_s"], ["ttft_p50_s", "tpot_p50_s"], ["ttft_p99_s", "tpot_p99_s"], ["e2e_mean_s"]],
)
def test_a_test_with_few_statistics_still_gives_the_whole_latency(ask, columns):
    table = pd.DataFrame([measured(1000, 200, per_s) for per_s in (1, 4, 7)])
    (answer,) = ask(
        "1000,200,5,\n", test=table[["input_tokens", "output_tokens", "rate", *columns]].to_csv(index=False)
    )
    assert answer["e2e"]["mean"] == pytest.approx(measured(1000, 200, 5)["e2e_mean_s"], rel=0.2)


def test_each_profile_is_fitted_by_itself(ask):
    test = "profile,input_tokens,output_tokens,concurrency,ttft_mean_ms,tpot_mean_ms\n"
    test += "fast,500,100,1,40,10\nslow,500,100,1,400,100\n"
    header = "profile," + HEADER
    slow, fast, other = ask("slow,500,100,,1\nfast,500,100,,1\nother,500,100,,1\n", test=test, header=header)
    assert [slow["tpot"]["mean"], fast["tpot"]["mean"]] == pytest.approx([0.1, 0.01], rel=0.02)
    assert (slow["profile"], other["profile"], other["stable"]) == ("slow", "other", None)
    with pytest.raises(InputError, match=r"several profiles \(fast and slow\)"):
        ask("500,100,,1\n", test=test)


def test_a_test_that_shows_no_token_pace_is_declined(ask):
    (answer,) = ask("1000,200,5,\n", test="input_tokens,output_tokens,rate,ttft_p95_s\n1000,200,5,0.2\n")
    assert (answer["stable"], answer["request_rate_achieved"]) == (None, None)
    assert "No model can be fitted" in answer["warnings"][0]


def test_one_token_answers_have_no_time_per_token(ask):
    for answer in ask("1000,1,2,\n1000,0,,4\n"):
        assert (answer["tpot"]["mean"], answer["e2e"]["mean"]) == (None, pytest.approx(answer["ttft"]["mean"], rel=0.1))


@pytest.mark.parametrize(
    ("rows", "flags", "message"),
    [
        ("1000,200,,\n", [], "ask.csv, line 2: the row needs a rate or a concurrency"),
        ("1000,200,1,\n1000,many,1,\n", [], "ask.csv, line 3: column output_tokens: 'many' is not a number"),
        ("1000,200,-1,\n", [], "is negative"),
        ("1000,200,,1e9\n", [], "is above the limit of 20,000"),
        ("1e12,200,1,\n", [], "is above the limit of 10,000,000"),
        ("1000,200,1,\n" * 5001, [], "at most 5,000 rows"),
        ("1000,200,1,\n", ["--max-batch", 0], "--max-batch: 0 is not between"),
        ("1000,200,1,\n", ["--target", "fast"], "'fast' is not a target"),
    ],
    ids=range(8),
)
def test_bad_questions_are_refused(ask, rows, flags, message):
    with pytest.raises(InputError, match=re.escape(message)):
        ask(rows, *flags, test=CLOSED)


def test_runs_are_replayed_in_order_from_arrivals_and_lengths_alone(write):
    def table(runs):
        frames = [
            log(requests).drop(columns="timestamp").assign(run=name, offered_rate=1, arrival_s=requests.arrival_s)
            for name, requests in runs.items()
        ]
        return pd.concat(frames)

    test = table({"light": sent(1000, 200, 2, 200), "flood": sent(500, 300, 30, 300), "long": sent(3000, 50, 2, 200)})
    runs = {"z": sent(1500, 150, 5, 400, seed=1), "a": sent(800, 250, 25, 300, seed=2)}
    misleading = table(runs).assign(ttft_s=99, e2e_s=100).to_csv(index=False)
    answers = loadline("predict", write(test.to_csv(index=False)), "--replay", write(misleading, "runs.csv"))["answers"]
    assert [(answer["run"], answer["stable"]) for answer in answers] == [("z", True), ("a", False)]
    for answer, requests in zip(answers, runs.values(), strict=True):
        truth = simulate(STEPS, LIMITS, requests)
        assert answer["ttft"]["mean"] == pytest.approx(truth.ttft_s.mean(), rel=0.1)
        assert answer["e2e"]["p95"] == pytest.approx(np.percentile(truth.e2e_s, 95), rel=0.1)


def test_llama_bench_speeds_give_the_latency_of_one_stream(ask):
    (answer,) = ask("96,20,,1\n", test=shared("measured/1.1b-q4_0_epyc-1core.llama-bench.json"))
    assert answer["ttft"]["mean"] == pytest.approx(96 / 64.7, rel=0.15)
    assert answer["tpot"]["mean"] == pytest.approx(1 / 24.3, rel=0.1)


@pytest.mark.parametrize("name", ["rtx4090-llama-8b", "rtxpro6000-llama-8b", "rtxpro6000x2-qwen3-32b"])
def test_an_overloaded_gpu_run_is_reproduced_without_being_told_its_limits(name):
    path = shared(f"open-loop/{name}.csv")
    (answer,), rows = loadline("predict", path, "--replay", path)["answers"], pd.read_csv(path)
    assert answer["ttft"]["mean"] == pytest.approx(rows["ttft_s"].mean(), rel=0.1)
    assert answer["e2e"]["p95"] == pytest.approx(rows["e2e_s"].quantile(0.95), rel=0.1)


@pytest.mark.process
def test_the_command_prints_a_table_and_stores_nothing(write, tmp_path):
    done = Installation(tmp_path / "home").run("predict", write(CLOSED), "--ask", write(HEADER + "900,100,,4\n", "a"))
    assert (done.returncode, done.stderr, (tmp_path / "home").exists()) == (0, "", False)
    assert re.search(r"900 tokens in and 100 out, 4 at once +yes", done.stdout)


@pytest.mark.parametrize("load", ["3,", ",4"])
def test_an_answer_of_one_token_has_no_tpot_and_ends_with_its_first_token(ask, load):
    (answer,) = ask(f"1000,1,{load}\n")
    assert (answer["tpot"]["mean"], answer["tpot"]["p95"]) == (None, None)
    assert answer["e2e"] == answer["ttft"]
    assert answer["ttft"]["mean"] > 0


def test_questions_are_spelt_like_load_tests_and_a_total_is_not_one(ask):
    header = "Avg input tokens,Avg output tokens,Rate (req/s),Arrivals\n"
    (answer,) = ask("1000,200,2,Constant\nTotal,200,2,\n", header=header)
    assert (answer["output_tokens_per_s"], answer["arrivals"]) == (400, "even")
