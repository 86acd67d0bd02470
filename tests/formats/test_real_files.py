"""Files that the tools themselves wrote, against values that were worked out apart from Loadline."""

import json

import pytest

from capacity.errors import InputError
from tests.support.product import loadline, shared

TOOLS = [
    "aiperf",
    "genai-perf",
    "guidellm",
    "inference-perf",
    "inferencex",
    "llama-batched-bench",
    "llama-bench",
    "llm-d",
    "mlperf",
    "sglang",
]


@pytest.mark.parametrize("tool", [*TOOLS, "sparecores-vllm", "vllm"])
def test_every_file_gives_its_expected_points(tool):
    folder = shared(f"benchmarks/{tool}")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        found = loadline("inspect", folder / name)
        assert found["kind"] == "benchmark"
        assert len(found["points"]) == len(expected), name
        for point, wanted in zip(found["points"], expected, strict=True):
            close = {k: pytest.approx(v, rel=1e-5) if isinstance(v, float) else v for k, v in wanted.items()}
            assert {key: point[key] for key in wanted} == close, name


@pytest.mark.parametrize(
    "name",
    [
        "aiperf/mock-v0.13.0/profile_export_aiperf.csv",
        "aiperf/mock-v0.13.0/profile_export.jsonl",
        "genai-perf/nim-llama3-8b/conc250/profile_export_genai_perf.csv",
        "guidellm/ragged-qwen2.5-14b-sweep.csv",
        "guidellm/mock-v0.8.1/benchmarks.csv",
        "guidellm/v0.3-qwen2.5-0.5b-sweep.json",
        "llama-batched-bench/gb10-gpt-oss-20b.md",
        "llama-bench/rtx4080-qwen2.5-7b.csv",
        "llm-d/example-v0.1.yaml",
        "mlperf/h100-llama-8b/server/mlperf_log_summary.txt",
        "sglang/h200x4-llama-70b-online.jsonl",
        "vllm/a100-llama-8b-10-failed.json",
    ],
)
def test_a_truncated_file_is_refused_by_name(name, write):
    content = shared(f"benchmarks/{name}").read_bytes()
    with pytest.raises(InputError, match=r"cut\.txt.*GuideLLM.*Spare Cores"):
        loadline("inspect", write(content[: len(content) * 55 // 100], "cut.txt"))


def test_shifted_guidellm_rows_give_the_pace_of_the_same_run_in_its_html_report():
    points = loadline("inspect", shared("benchmarks/guidellm/ragged-qwen2.5-14b-sweep.csv"))["points"]
    table = loadline("inspect", shared("open-loop/qwen2.5-14b-rate-sweeps.csv"))["points"]
    paces = {row["completed"]: row.get("tpot_p95_s") for row in table}
    paced = [point for point in points if point["offered_rate"]]
    assert [point["tpot_p95_s"] for point in paced] == pytest.approx([paces[p["completed"]] for p in paced], abs=1e-6)


def test_reasoning_runs_say_which_first_token_is_meant():
    found = loadline("inspect", shared("benchmarks/aiperf/records-layout-gpt-oss-20b/profile_export_aiperf.json"))
    assert any("Reasoning tokens come first" in warning for warning in found["warnings"])


@pytest.mark.parametrize(("name", "points"), [("silicon/points.csv", 1000), ("measured/1.1b-q4_0_epyc-1core.csv", 11)])
def test_own_tables_are_benchmarks(name, points):
    assert len(loadline("inspect", shared(name))["points"]) >= points
