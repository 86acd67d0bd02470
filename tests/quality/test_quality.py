import json

import pytest
import time_machine

from capacity.errors import InputError
from telemetry.calc.quality import Score, compare, judge
from tests.files.support import parse
from tests.support.product import apply, loadline, shared, summary
from tests.traffic.support import DAY, at, load, log

BLOCK, DYNAMIC = (f"llama3-8b-instruct-awq-fp8-{kind}.json" for kind in ("block", "dynamic"))
SCORES = [
    Score("gsm8k", "exact_match", "strict-match", 0.76, 0.012, higher_is_better=True),
    Score("gsm8k", "exact_match", "flexible-extract", 0.70, 0.012, higher_is_better=True),
    Score("wikitext", "word_perplexity", "none", 8.5, higher_is_better=False),
]


@pytest.fixture
def served(db):
    """Ten requests in target on each of two days, in a class with a floor."""
    apply()
    apply("classes: [{name: chat, quality_floor: qa >= 0.75}]")
    load(log([*range(10), *range(86400, 86410)], ttft_s=0.1, status="ok"))


def score(**values):
    return load("profile,task,score,stderr\n" + "".join(f"{name},qa,{value},0.01\n" for name, value in values.items()))


def units():
    return list(summary(at(0), at(2 * 86400))["in_target"].values())


@pytest.mark.parametrize("name", [BLOCK, DYNAMIC])
def test_harness_results_give_their_known_scores(name):
    expected = json.loads(shared("quality/expected.json").read_text())[name]

    found = loadline("inspect", shared(f"quality/{name}"))

    assert found["kind"] == "quality"
    assert [{key: each[key] for key in expected[0]} for each in found["scores"]] == expected


def test_a_drop_within_the_combined_standard_error_is_called_noise(db, api, signed_in):
    apply()
    for profile, name in (("gpu", DYNAMIC), ("cpu", BLOCK)):
        loadline("import", shared(f"quality/{name}"), "--profile", profile)
    query = {"baseline": "gpu", "candidate": "cpu"}

    change = api().get("/api/v1/quality/comparison/", query).json()["changes"][0]

    assert [change[key] for key in ("difference", "stderr", "retained")] == pytest.approx(
        [-0.0121, 0.0167, 0.984], abs=2e-4
    )
    assert "is within the noise" in signed_in("viewer").get("/classes/quality/", query).text


def test_what_is_no_score_is_left_out():
    results = {"alias": "qa", "sample_len": 10, "acc,none": 0.5, "acc_stderr,none": "N/A"}

    parsed = parse(json.dumps({"results": {"qa": results, "group": {" ": " "}}, "n-shot": {}, "config": {"limit": 10}}))

    assert [(s.name, s.value, s.stderr) for s in parsed.scores] == [("qa acc", 0.5, None)]
    assert "--limit" in parsed.warnings[0]


def test_the_table_that_the_harness_prints_is_read():
    printed = """hf (pretrained=x), batch_size: 1
|Tasks|Version|Filter|n-shot|Metric|   |Value |   |Stderr|
|-----|------:|------|-----:|------|---|-----:|---|-----:|
|arc  |      1|none  |     0|acc   |↑  |0.5100|±  |0.0146|
|     |       |none  |     0|acc_norm|↑  |0.5400|±  |   N/A|
"""
    assert [(s.name, s.value, s.stderr) for s in parse(printed).scores] == [
        ("arc acc", 0.51, 0.0146),
        ("arc acc_norm", 0.54, None),
    ]


@pytest.mark.parametrize(
    ("floor", "verdict", "value", "is_close"),
    [
        ("GSM8K strict-match >= 75%", "above", 0.76, True),
        ("gsm8k exact_match,strict-match >= 0.76", "above", 0.76, True),
        ("gsm8k >= 0.75", "below", 0.70, False),
        ("0.5", "above", 0.70, False),
        ("wikitext <= 8", "below", 8.5, False),
        ("mmlu >= 0.5", "unevaluated", None, False),
        ("gsm8k >= 75", "unevaluated", None, False),
        ("", "no floor", None, False),
    ],
)
def test_scores_against_a_floor(floor, verdict, value, is_close):
    standing = judge("gpu", SCORES, floor)

    assert (standing.verdict, standing.score, standing.is_close) == (verdict, value, is_close)


@pytest.mark.parametrize(
    ("candidate", "verdict"),
    [
        ({"value": 0.70}, "worse"),
        ({"value": 0.70, "higher_is_better": False}, "better"),
        ({"value": 0.70, "few_shot": 0}, "not comparable"),
        ({"value": 0.70, "stderr": None}, "unknown"),
    ],
)
def test_two_runs_are_compared_only_under_the_same_conditions(candidate, verdict):
    run = {"task": "qa", "metric": None, "filter": None, "value": 0.76, "stderr": 0.01, "few_shot": 5}

    assert compare([Score(**run)], [Score(**run | candidate)])[0].verdict == verdict


def test_a_floor_that_cannot_be_read_is_refused(db):
    with pytest.raises(InputError, match="is not a quality floor"):
        apply("classes: [{name: chat, quality_floor: good}]")


def test_work_on_a_release_below_the_floor_is_no_service_unit(served, signed_in):
    assert units() == [20, 20, 20]
    assert any("gpu is unevaluated" in warning for warning in summary(at(0), at(300))["warnings"])

    score(gpu=0.8)
    worse = score(gpu=0.7)

    assert (worse.replaced, units(), summary(at(0), at(300))["completed"]) == (1, [0, 0, 0], 10)
    assert "chat missed its targets" in signed_in().get("/classes/").text
    assert "chat runs on a release below the quality floor" in signed_in().get("/classes/quality/").text
    loadline("undo", worse.files[0].id)
    assert units() == [20, 20, 20]


def test_a_change_of_profile_leaves_earlier_work_as_it_was(served):
    score(gpu=0.8, cpu=0.7)

    with time_machine.travel(DAY + 86400 + 5000):
        apply("pools: [{name: chat, profile: cpu, offer: xeon-rented}]")

    assert units() == [10, 10, 10]


def test_scores_and_past_releases_can_be_entered_by_hand(served, signed_in, api):
    editor = signed_in("editor")

    editor.post("/classes/quality/score/", {"profile": "cpu", "task": "qa", "score": 0.6})
    editor.post("/classes/quality/releases/", {"pool": "chat", "before": "cpu", "until": "2026-03-03"})

    assert units() == [10, 10, 10]
    profiles = api().get("/api/v1/quality/").json()["profiles"]
    assert [p["classes"][0]["standing"]["verdict"] for p in profiles] == ["unevaluated", "below"]


def test_with_one_pool_of_two_below_the_floor_the_stated_shares_give_the_estimate(served):
    score(gpu=0.8, cpu=0.7)
    apply("pools: [{name: spill, profile: cpu, replicas: 1}]\nclasses: [{name: chat, pool: [chat, spill]}]")
    assert units() == [0, None, 20]

    apply("classes: [{name: chat, shares: {chat: 0.75, spill: 0.25}}]")
    assert units() == [0, 15, 20]
