import json

import numpy as np
import pytest

from capacity.errors import InputError
from telemetry.calc.requests import ERROR, OK, REJECTED, UNSTATED
from tests.files.support import parse, requests_in, unix
from tests.support.product import loadline, shared

HEADER = "timestamp,input_tokens,output_tokens"
TRACES = {
    "AzureLLMInferenceTrace_code.csv": "Azure trace",
    "AzureLLMInferenceTrace_conv.csv": "Azure trace",
    "conversation_trace.jsonl": "Mooncake trace",
    "synthetic_trace.jsonl": "Mooncake trace",
    "BurstGPT_1_dense_120.csv": "BurstGPT trace",
}
SPEND_LOG = {
    "request_id": "chatcmpl-1",
    "api_key": "hashed",
    "spend": 0.0002,
    "prompt_tokens": 120,
    "completion_tokens": 21,
    "startTime": "2026-03-02T10:00:00.250000Z",
    "completionStartTime": "2026-03-02T10:00:00.750000Z",
    "endTime": "2026-03-02T10:00:02.750000Z",
    "model": "llama-8b",
    "model_group": "chat",
    "team_id": "search",
    "cache_hit": "False",
    "metadata": {"user_api_key_alias": "someone", "usage_object": {"prompt_tokens": 1}},
}


@pytest.mark.parametrize(("name", "format"), TRACES.items())
def test_public_traces_give_their_known_figures(name, format):
    expected = json.loads(shared("traces/expected.json").read_text())[name]

    found = loadline("inspect", shared(f"traces/{name}"))

    assert (found["kind"], found["format"]) == ("requests", format)
    assert [found[key] for key in ("rows", "peak_requests_per_minute")] == [
        expected[key] for key in ("rows", "peak_requests_per_minute")
    ]
    for side in ("input_tokens", "output_tokens"):
        assert found[side] == {key: expected[side][key] for key in ("total", "p50", "p95", "p99")}


def test_burstgpt_counts_seconds_and_marks_a_failure_by_an_empty_answer():
    trace = "Timestamp,Session ID,Elapsed time,Model,Request tokens,Response tokens,Total tokens,Log Type\n"
    trace += "5.0,s1,3,GPT-4,10,20,30,API log\n20260101,,0,GPT-4,10,0,10,API log\n"

    rows = requests_in(trace, start="2026-03-02")

    assert (rows["time_s"] - unix("2026-03-02")).tolist() == [5, 20260101]
    assert (rows["status"].tolist(), rows["e2e_s"][0]) == ([OK, ERROR], 3)
    assert parse(trace).is_relative


def test_mooncake_counts_milliseconds():
    trace = '{"timestamp": 1500, "input_length": 9, "output_length": 2, "hash_ids": [0]}\n'

    assert requests_in(trace, start="2026-03-02")["time_s"][0] == unix("2026-03-02") + 1.5


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: json.dumps(rows),
        lambda rows: json.dumps({"total": 3, "data": rows, "page": 1}, indent=2),
        lambda rows: "\n".join(map(json.dumps, rows)),
    ],
    ids=["list", "page", "lines"],
)
def test_litellm_spend_logs(save):
    not_streamed = SPEND_LOG | {"completionStartTime": SPEND_LOG["endTime"], "cache_hit": "True"}
    logs = [SPEND_LOG, not_streamed, SPEND_LOG | {"status": "failure", "completionStartTime": None}]

    parsed = parse(save(logs), class_column="model_group")
    rows = next(parsed.chunks)

    assert (parsed.format, set(rows["class"]), set(rows["tenant"])) == ("LiteLLM spend log", {"chat"}, {"search"})
    np.testing.assert_equal(rows["ttft_s"].tolist(), [0.5, np.nan, np.nan])
    np.testing.assert_equal(rows["cached_tokens"].tolist(), [np.nan, 120, np.nan])
    assert (rows["e2e_s"].tolist(), rows["status"].tolist()) == ([2.5] * 3, [UNSTATED, UNSTATED, ERROR])


def test_several_models_are_added_with_a_warning_or_chosen_from():
    logs = json.dumps([SPEND_LOG, SPEND_LOG | {"model": "qwen"}])
    parsed = parse(logs)

    assert sum(map(len, parsed.chunks)) == 2
    assert "several models (llama-8b and qwen)" in parsed.warnings[0]
    assert len(requests_in(logs, model="Qwen")) == 1
    with pytest.raises(InputError, match="no row is of the model 'gemma'"):
        parse(logs, model="gemma")
    with pytest.raises(InputError, match="never stored"):
        parse(logs, class_column="api_key")


def test_a_key_that_first_appears_late_in_json_is_read():
    row = {"timestamp": 1_772_409_600, "input_tokens": 1, "output_tokens": 1}
    lines = [json.dumps(row)] * 200 + [json.dumps(row | {"status": 429})]

    assert requests_in("\n".join(lines))["status"].iloc[-1] == REJECTED


def test_a_latency_without_a_unit_is_left_out_with_a_warning():
    parsed = parse(f"{HEADER},latency,TTFT (ms)\n2026-03-02,1,1,900,250\n")
    rows = next(parsed.chunks)

    assert (rows["ttft_s"][0], np.isnan(rows["e2e_s"][0])) == (0.25, True)
    assert "names no unit" in parsed.warnings[0]


def test_an_id_that_starts_like_a_comment_is_a_row():
    assert len(requests_in(f"request_id,{HEADER}\n# exported, today\n#17,2026-03-02,1,1\n")) == 1


def test_short_text_in_utf_8_is_not_taken_for_another_encoding():
    assert requests_in(f"{HEADER},class\n2026-03-02,1,1,€\n")["class"][0] == "€"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER},e2e_s,status\n2026-03-02,1,1,2,ok\n2026-03-02,1,1", "line 3: the last row has 3 of 5 cells"),
        (f'{HEADER}\n2026-03-02,1,"1', "line 2: a quotation mark"),
        (f"{HEADER}\n2026-03-02,1,234,1\n", "line 2: the row has 4 cells"),
        (f"{HEADER}\n2026-03-02,,1\n", "line 2: column input_tokens: the cell is empty"),
        (f"{HEADER}\n2026-03-02,1e99,1\n", "is too large"),
        (f"{HEADER}\nyesterday,1,1\n", "'yesterday' is not a date"),
        (f"{HEADER}\n12.5,1,1\n", "call the column arrival_s"),
        (f"{HEADER}\n1.77241E+09,1,1\n", "lost its last digits"),
        (f"{HEADER},status\n2026-03-02,1,1,fine\n", "'fine' is not ok"),
        (f"{HEADER},ttft_s,e2e_s\n2026-03-02,1,1,250,2\n", "Check the units"),
        (f"{HEADER},Input Tokens\n2026-03-02,1,1,2\n", "two columns are named"),
        (f"{HEADER}\n", "no rows"),
        (f"{HEADER}{',x' * 2000}\n", "at most 2,000 columns"),
        ('{"timestamp": 1772409600, "input_tokens": 1, "output_tokens": 1}\n{"timestamp": 17', "line 2: .* cut short"),
        ('[{"timestamp": 1772409600, "input_tokens": 1, "output_tokens": 1},\n', "cut short"),
        ('{"timestamp": 1772409600, "input_tokens": 1, "output_tokens": 1}\n' + "[" * 9999, "nested too deeply"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(InputError, match=message):
        requests_in(text)


def test_an_endless_line_is_refused():
    with pytest.raises(InputError, match="line 2: the line is longer than"):
        requests_in(f"{HEADER}\n" + "9" * 2**24)


def test_a_gateways_own_names_times_and_units_are_read():
    text = "received_at,num_prompt_tokens,tokens_out,success,ttft_s,total_time_ms\n"
    text += "[02/Mar/2026:10:00:01 +0100],800,90,true,240 ms,2.5s\n[02/Mar/2026:10:00:02 +0100],70,0,FALSE,0.5,900\n"

    assert requests_in(text)[["time_s", "input_tokens", "status", "ttft_s", "e2e_s"]].to_numpy().tolist() == [
        [unix("2026-03-02 09:00:01"), 800, OK, 0.24, 2.5],
        [unix("2026-03-02 09:00:02"), 70, ERROR, 0.5, 0.9],
    ]


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens": 1000, "completion_tokens": 50, "prompt_tokens_details": {"cached_tokens": 300}},
        {"input_tokens": 1000, "output_tokens": 50, "input_tokens_details": {"cached_tokens": 300}},
        {"input_tokens": 600, "output_tokens": 50, "cache_read_input_tokens": 300, "cache_creation_input_tokens": 100},
    ],
    ids=["chat completions", "responses", "messages"],
)
def test_a_logged_answers_input_includes_its_cached_part(usage):
    rows = requests_in(json.dumps({"created": 1772445600, "usage": usage}) + "\n")

    assert rows[["input_tokens", "output_tokens", "cached_tokens"]].to_numpy().tolist() == [[1000, 50, 300]]


def test_more_cached_than_input_tokens_is_warned_about():
    log = parse(f"{HEADER},cached_tokens\n2026-03-02 10:00:01,20,5,900\n")
    list(log.chunks)

    assert "1 request has more cached tokens than input tokens" in log.warnings[0]


def test_a_log_that_lacks_one_column_is_told_which():
    with pytest.raises(InputError, match="a request log needs one named output_tokens"):
        parse("timestamp,input_tokens,answer\n2026-03-02 10:00:01,20,5\n")


def test_full_width_digits_are_refused_with_their_line():
    with pytest.raises(InputError, match=r"line 2: column input_tokens: .* is not a number"):
        requests_in(f"{HEADER}\n2026-03-02 10:00:01,\uff12\uff10,5\n")
