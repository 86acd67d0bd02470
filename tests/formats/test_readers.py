"""Small files in the layouts that the tools' sources describe."""

import csv
import io
import json

import pytest

from capacity.errors import InputError
from telemetry.fleet.models import Profile
from telemetry.models import StoredPoint
from tests.support.product import apply, loadline

VLLM = {
    "model_id": "m",
    "duration": 100,
    "completed": 240,
    "num_prompts": 250,
    "request_rate": 2.5,
    "total_input_tokens": 24000,
    "total_output_tokens": 4800,
    "median_ttft_ms": 80,
}
GENAI_CSV = """Metric,avg,min,max,p99,p50
Time To First Token (ns),"2,000,000",1,9,"9,000,000","1,500,000"
Num Input Token,200.50,1,1,1,1

Metric,Value
Request Throughput (per sec),3.25
"""
CONSOLE = """INFO starting
Traffic request rate: 4.0
Maximum request concurrency: None
============ Serving Benchmark Result ============
Successful requests:                     400
Benchmark duration (s):                  100.00
Total input tokens:                      40000
---------------Time to First Token----------------
P99 TTFT (ms):                           250.00
==================================================
"""


@pytest.fixture
def points(write):
    return lambda content: loadline("inspect", write(content if isinstance(content, str) else json.dumps(content)))[
        "points"
    ]


def stored(name="gpu"):
    return StoredPoint.of(Profile.objects.get(name=name))


def test_requests_that_vanish_are_errors(points):
    assert points(VLLM)[0]["failed"] == 10


def test_appended_runs_are_read_among_log_lines(points):
    found = points(f"INFO one\n{json.dumps(VLLM)}\n[INFO] two\n{json.dumps(VLLM | {'request_rate': 'inf'})}")
    assert [point["offered_rate"] for point in found] == [2.5, None]


def test_console_output_is_read(points):
    (point,) = points(CONSOLE * 2)[1:]
    assert (point["offered_rate"], point["request_rate_achieved"], point["ttft_p99_s"]) == (4, 4, 0.25)
    with pytest.raises(InputError, match="line 4"):
        points(CONSOLE[:-60])


def test_guidellm_pace_leaves_out_the_first_token_and_the_errors(points):
    means = {"time_to_first_token_ms": 2000, "inter_token_latency_ms": 20, "time_per_output_token_ms": 39.6}
    metrics = {name: {"successful": {"mean": mean}, "total": {"mean": 1}} for name, mean in means.items()}
    step = {"metrics": metrics | {"request_totals": {"successful": 20, "errored": 10}}}
    (point,) = points({"benchmarks": [step | {"config": {"strategy": {"type_": "poisson", "rate": 3}}}]})
    assert (point["ttft_mean_s"], point["tpot_mean_s"], point["completed"], point["failed"]) == (2, 0.02, 20, 10)


def test_guidellm_csv_with_one_header_row(points):
    name = "Successful Time to first token ms"
    cells = {"Type": "generative_benchmark", "Run Id": "a", "Name": "constant@5.98", "Successful Requests": 60}
    cells |= {
        f"{name} mean": 50,
        f"{name} median": 40,
        f"{name} std dev": 1,
        f"{name} [min, max]": list(range(0, 110, 10)),
    }
    out = io.StringIO()
    csv.writer(out).writerows([cells, cells.values()])
    (point,) = points(out.getvalue())
    assert (point["offered_rate"], point["ttft_p50_s"], point["ttft_p95_s"]) == (5.98, 0.04, 0.08)


def test_older_genai_perf_csv_and_its_copy_with_decimal_commas(points):
    again = GENAI_CSV.replace(",000", "000").replace(",500", "500").replace(",", ";").replace(".", ",")
    for (point,) in (points(GENAI_CSV), points(again)):
        assert (point["ttft_p50_s"], point["mean_input_tokens"], point["request_rate_achieved"]) == (
            0.0015,
            200.5,
            3.25,
        )


def test_an_aiperf_run_in_which_all_failed_is_a_result(points):
    (point,) = points("Metric,Value\nError Request Count,30.00\n")
    assert (point["completed"], point["failed"], point["ttft_p50_s"]) == (0, 30, None)


def test_genai_perf_stimulus_layout(points):
    config = {"model_names": ["m"], "perf_analyzer": {"stimulus": {"request_rate": 7}}}
    (point,) = points({"input_config": config, "request_throughput": {"unit": "requests/sec", "avg": 6.9}})
    assert (point["offered_rate"], point["model"], point["failed"]) == (7, "m", None)


def test_inference_perf_concurrency_wins_over_its_rate(points):
    successes = {"count": 5, "prompt_tokens": {"mean": 9}, "latency": {"time_to_first_token": {"p50": 0.1}}}
    (point,) = points({"load_summary": {"requested_rate": 5, "concurrency": 2}, "successes": successes})
    assert (point["offered_rate"], point["offered_concurrency"], point["mean_input_tokens"]) == (None, 2, 9)


def test_inferencex_output_is_for_the_decode_gpus(points):
    row = {"hardware": "gb200", "conc": 8, "disagg": True, "num_prefill_gpu": 4, "num_decode_gpu": 8}
    (point,) = points([row | {"metrics": {"tput_per_gpu": 50, "output_tput_per_gpu": 10}}])
    assert (point["gpus"], point["output_tokens_per_s"]) == (12, 80)


def test_an_llm_d_report_of_a_guidellm_run_keeps_that_tools_meanings(points):
    (point,) = points("""version: '0.1'
scenario: {load: {name: guidellm, args: {strategy: {type_: constant, rate: 4}}}, host: {type: [replica, replica]}}
metrics:
  requests: {total: 10, failures: 1}
  throughput: {requests_per_sec: 3.5}
  latency:
    time_to_first_token: {units: ms, mean: 100}
    time_per_output_token: {units: ms/token, mean: 21}
    inter_token_latency: {units: ms/token, mean: 20}
    request_latency: {units: ms, mean: 2.1}
""")
    assert (point["offered_rate"], point["completed"], point["tpot_mean_s"], point["replicas"]) == (4, 9, 0.02, 2)
    assert "e2e_mean_s" not in point


def test_llama_bench_as_sql_and_as_older_markdown(points):
    sql = "INSERT INTO test (model_filename, n_prompt, n_gen, avg_ts) VALUES ('a/m.gguf', '0', '128', '50.0');\n"
    markdown = "| model | test | t/s |\n| - | - | - |\nlog line\n| m.gguf | tg 128 | 50.00 ± 0.1 |\n"
    for (point,) in (points(sql), points(markdown)):
        assert (point["model"], point["mean_output_tokens"], point["tpot_mean_s"]) == ("m.gguf", 128, 0.02)


def test_a_service_without_tokens_needs_no_lengths(points):
    assert points("Rate,Latency p95 (ms)\n3,1200\n")[0]["e2e_p95_s"] == 1.2


def test_a_row_of_totals_is_not_a_load_point(points):
    assert len(points("profile,input_tokens,output_tokens,rate\na,9,9,1\na,9,9,2\nTotal,18,18,3\n")) == 2


def test_request_runs_show_how_they_arrived(points):
    rows = [
        f"{run},1,{time},10,10,0.1,1"
        for run, times in (("a", range(8)), ("b", [0, 0.1, 3, 3.2, 4, 7]))
        for time in times
    ]
    found = points("\n".join(["run,offered_rate,arrival_s,input_tokens,output_tokens,ttft_s,e2e_s", *rows]))
    assert [point["arrivals"] for point in found] == ["even", "poisson"]


def test_no_text_or_key_is_stored(db, write):
    apply()
    details = {"generated_texts": ["SECRET"], "errors": ["", "SECRET"], "server_info": {"api_key": "SECRET"}}
    arrays = {
        "start_times": [5, 6],
        "input_lens": [9, 9],
        "output_lens": [3, 0],
        "ttfts": [0.5, 0],
        "itls": [[1, 1], []],
    }
    for more in ({}, {"total_output_tokens_retokenized": 1}):
        loadline("import", write(json.dumps(VLLM | details | arrays | more)), "--profile", "gpu")
    assert [point.requests["e2e_s"] for point in stored()] == [[2.5], [2.5]]
    assert "SECRET" not in str(list(StoredPoint.objects.values()))


def test_a_test_is_of_one_replica_unless_the_file_or_the_flag_says(db, write):
    apply()
    warnings = loadline("import", write(json.dumps(VLLM)), "--profile", "gpu")["warnings"]
    assert [any(word in warning for warning in warnings) for word in ("--replicas", "hardware")] == [True, True]
    loadline("import", write(json.dumps(VLLM | {"replicas": "5"})), "--profile", "gpu")
    assert [point.offered_rate for point in stored()] == [2.5, 0.5]
