"""llama-bench and llama-batched-bench. Neither runs a server, so there is no queue and no percentile.

Source: ggml-org/llama.cpp, tools/llama-bench/llama-bench.cpp and tools/batched-bench/batched-bench.cpp.
"""

import csv
import re
from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.values import (
    cell_number,
    csv_rows,
    first,
    number,
    objects_with,
    ratio,
    stated,
    text,
)
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions

CSV_HEADER = re.compile(r'^"?build_commit"?([,;\t]).*avg_ts', re.MULTILINE)
SQL_ROW = re.compile(r"^INSERT INTO \w+ \(([^)]*)\) VALUES \((.*?)(\);)?\s*$", re.MULTILINE)
TEST = re.compile(r"(?:pp ?(\d{1,9}))?\+?(?:tg ?(\d{1,9}))?(?: ?@ ?d(\d{1,9}))?")
BATCH_COLUMNS = {
    "pp": "PP",
    "tg": "TG",
    "pl": "B",
    "t_pp": "T_PP s",
    "t_tg": "T_TG s",
    "speed_tg": "S_TG t/s",
    "t": "T s",
}
ONE_STREAM = "llama-bench times one stream without a server, so it gives step times but no service curve."


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    tests = (
        objects_with(document, "avg_ts") or _csv_tests(document) or _sql_tests(document) or _markdown_tests(document)
    )
    if not tests:
        return None
    points = [_test_point(document, test) for test in tests]
    warnings = [ONE_STREAM]
    if any(text(test, "gpu_info") and _value(test, "n_gpu_layers") == 0 for test in tests):
        warnings.append("The machine has a GPU, but n_gpu_layers is 0, so the weights stayed on the CPU.")
    return Benchmark(format="llama-bench", points=points, warnings=warnings)


def read_batched(document: Document, options: ReadOptions) -> Benchmark | None:
    batches = objects_with(document, "pl", "speed_tg") or [
        {key: row.get(column) for key, column in BATCH_COLUMNS.items()}
        | {"is_pp_shared": "is_pp_shared = 1" in document.head}
        for row in _markdown_rows(document, "B", "S_TG t/s")
    ]
    if not batches:
        return None
    warnings = ["llama-batched-bench runs batches without a server, so it shows no queue and no percentiles."]
    if any(batch.get("is_pp_shared") for batch in batches):
        warnings.append("The prompt was processed once for all sequences, which flatters the first token.")
    return Benchmark(
        format="llama-batched-bench", points=[_batch_point(document, b) for b in batches], warnings=warnings
    )


def _test_point(document: Document, test: dict[str, Any]) -> LoadPoint:
    prompt, answer, speed = (_value(test, key) for key in ("n_prompt", "n_gen", "avg_ts"))
    if prompt is None or answer is None or not speed:
        raise document.refuse("a test lacks its lengths or its tokens a second.")
    is_on_gpu = _value(test, "n_gpu_layers") != 0 and text(test, "backends") not in ("CPU", "BLAS")
    if prompt and answer:  # one speed covers both phases
        latency_s = {"e2e_mean": (prompt + answer) / speed}
    else:
        latency_s = {"ttft_mean": prompt / speed} if prompt else {"tpot_mean": 1 / speed}
    return LoadPoint(
        mean_input_tokens=prompt,
        mean_output_tokens=answer,
        output_tokens_per_s=None if prompt else speed,
        latency_s=latency_s,
        details={
            "model": re.split(r"[/\\]", text(test, "model_filename") or "")[-1] or text(test, "model"),
            "depth": _value(test, "n_depth") or 0,
            "prompt_tokens_per_s": None if answer else speed,
            "no_server": True,
            **stated(
                mean_seconds=ratio(_value(test, "avg_ns"), 1e9),
                parameters=_value(test, "model_n_params"),
                hardware=(is_on_gpu and text(test, "gpu_info")) or text(test, "cpu_info"),
            ),
        },
    )


def _batch_point(document: Document, batch: dict[str, Any]) -> LoadPoint:
    values = {key: value for key in BATCH_COLUMNS if (value := _value(batch, key)) is not None}
    if len(values) < len(BATCH_COLUMNS) or not values["t"]:
        raise document.refuse(f"a batch needs a number for each of {', '.join(BATCH_COLUMNS.values())}.")
    return LoadPoint(
        offered_concurrency=values["pl"],
        request_rate_achieved=ratio(values["pl"], values["t"]),
        mean_input_tokens=values["pp"],
        mean_output_tokens=values["tg"],
        output_tokens_per_s=ratio(values["pl"] * values["tg"], values["t"]),
        latency_s=stated(ttft_mean=values["t_pp"], tpot_mean=ratio(values["t_tg"], values["tg"]), e2e_mean=values["t"]),
        details={
            "prefill_seconds": values["t_pp"],
            "decode_seconds": values["t_tg"],
            "output_tokens_per_s_decode_only": values["speed_tg"],
            "no_server": True,
        },
    )


def _value(row: dict[str, Any], key: str) -> float | None:
    value: float | None = first(number(row, key), cell_number(text(row, key)))
    return value


def _csv_tests(document: Document) -> list[dict[str, Any]]:
    if not (start := CSV_HEADER.search(document.head)):
        return []
    (_, header), *rows = csv_rows(document, start[1], start.start())
    tests = []
    for line, cells in rows:
        if len(cells) == len(header) and cells != header:
            tests.append(dict(zip(header, cells, strict=True)))
        elif cells != header and re.fullmatch("[0-9a-f]{7,40}|unknown", cells[0]):  # other lines are the log's
            raise document.refuse("the row is cut short, or does not fit the header.", line)
    return tests


def _sql_tests(document: Document) -> list[dict[str, Any]]:
    if "avg_ts" not in document.head or "INSERT INTO" not in document.head:
        return []
    tests = []
    for names, values, end in SQL_ROW.findall(document.text):
        if not end:
            raise document.refuse("the last statement is cut short.")
        cells = next(csv.reader([values], quotechar="'", skipinitialspace=True))
        tests.append(dict(zip(names.split(", "), cells, strict=False)))
    return tests


def _markdown_tests(document: Document) -> list[dict[str, Any]]:
    tests = []
    for row in _markdown_rows(document, "test", "t/s"):
        if not row["test"] or not (found := TEST.fullmatch(row["test"])):
            raise document.refuse(f"the test {row['test'][:40]!r} is not like pp512, tg128 or tg32 @ d4096.")
        lengths = dict(zip(("n_prompt", "n_gen", "n_depth"), found.groups("0"), strict=True))
        billions = cell_number(row.get("params", "").removesuffix("B"))
        speed = re.split(r"[^\d.,]", row["t/s"])[0]
        tests.append(row | lengths | {"avg_ts": speed, "model_n_params": billions and billions * 1e9})
    return tests


def _markdown_rows(document: Document, *columns: str) -> list[dict[str, Any]]:
    """The rows of every table that has these columns. Log lines can lie among them."""
    if not all(re.search(rf"\| *{re.escape(column)} *\|", document.head) for column in columns):
        return []
    rows, header = [], list[str]()
    for line_number, line in enumerate(map(str.strip, document.lines()), 1):
        if not line.startswith("|") or not line.strip("|-: "):
            continue
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if line.endswith("|") and not re.search(r"\d", line):
            header = cells if set(columns) <= set(cells) else []
        elif header and (len(cells) != len(header) or not line.endswith("|")):
            raise document.refuse("the row is cut short, or does not fit the header.", line_number)
        elif header:
            rows.append(dict(zip(header, cells, strict=True)))
    return rows
