"""Evaluation results: lm-evaluation-harness's JSON, and a plain table of scores, such as the one that it prints.

Source: EleutherAI/lm-evaluation-harness, lm_eval/result_schema.py.
"""

import json
import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from capacity.display.units import listed
from telemetry.calc.quality import Score
from telemetry.readers.document import Document
from telemetry.readers.numbers import Numbers
from telemetry.readers.records import QualityResults, ReadOptions
from telemetry.readers.table import find_table, without_total

NAMES = {
    "task": ["tasks", "eval", "evaluation"],
    "score": ["value", "accuracy"],
    "stderr": ["standard_error", "std_error", "se"],
    "samples": ["n", "sample_size"],
    "metric": [],
    "filter": [],
    "profile": [],
}
MAX_SCORES = 10_000


def read_harness(document: Document, options: ReadOptions) -> QualityResults | None:
    runs = [run for run in document.objects if isinstance(run.get("results"), dict) and "n-shot" in run]
    if not runs:
        return None
    scores = [score for run in runs for task in run["results"] for score in _task_scores(run, task)]
    if not 0 < len(scores) <= MAX_SCORES:
        raise document.refuse(f"its results hold {len(scores):,} scores, and must hold 1 to {MAX_SCORES:,}.")
    is_partial = any(_at(run, "config", "limit") for run in runs)
    warnings = ["The run was cut short with --limit, so its scores cover part of each task."] if is_partial else []
    named = [(task, key, found) for run in runs for task, found in run["results"].items() for key in _keys(found)]
    if unread := [_text(f"{task} {key}") for task, key, found in named if "," in key and _number(found[key]) is None]:
        warnings.append(f"These scores are not numbers, and are left out: {listed(unread[:10])}.")
    return QualityResults(format="lm-evaluation-harness", scores=scores, warnings=warnings)


def _task_scores(run: dict[str, Any], task: str) -> Iterator[Score]:
    results = run["results"][task]
    settings = {
        "the generation settings": json.dumps(_at(run, "config", "gen_kwargs") or None, sort_keys=True),
        "the chat template": json.dumps(run.get("chat_template_sha")),
    }
    samples, few_shot = _number(_at(run, "n-samples", task, "effective")), _number(_at(run, "n-shot", task))
    version = _at(run, "versions", task)
    for key in _keys(results):
        metric, comma, filter_ = key.partition(",")
        value = _number(results[key])
        if value is None or (not comma and metric in ("sample_len", "samples")):
            continue
        direction = _at(run, "higher_is_better", task, metric)
        yield Score(
            task=_text(task),
            metric=_text(metric),
            filter=_text(filter_) or None,
            value=value,
            stderr=_number(results.get(f"{metric}_stderr{comma}{filter_}")),
            samples=None if samples is None else int(samples),
            few_shot=None if few_shot is None else int(few_shot),
            task_version=_text(version) if isinstance(version, str) else _number(version),
            higher_is_better=direction if isinstance(direction, bool) else None,
            settings=settings,
        )


def _keys(results: Any) -> list[str]:
    return (
        [key for key in results if not key.partition(",")[0].endswith("_stderr")] if isinstance(results, dict) else []
    )


def _at(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _number(value: Any) -> float | None:
    return float(value) if type(value) in (int, float) and abs(value) < 1e18 else None


def _text(text: str) -> str:
    return "".join(filter(str.isprintable, text[:200]))


def read_table(document: Document, options: ReadOptions) -> QualityResults | None:
    table = find_table(document, NAMES, _is_header)
    if table is None:
        return None
    cells = without_total(table.whole(MAX_SCORES), "task" if "task" in table else "profile")
    cells = cells[~cells["score"].str.fullmatch(r":?-{3,}:?")]  # Markdown's rule under the header
    if cells.empty:
        raise document.refuse("there are no rows under the header.", table.header_line)
    numeric = [name for name in ("score", "stderr", "samples") if name in table]
    bare = cells[numeric].apply(lambda column: column.str.removesuffix("%").str.strip())
    numbers = Numbers(table, bare, numeric, options.decimal)
    values = numbers.read(bare["score"], required=True, signed=True)
    errors = numbers.read(bare["stderr"]) if "stderr" in table else np.full(len(cells), np.nan)
    samples = numbers.read(bare["samples"], whole=True) if "samples" in table else np.full(len(cells), np.nan)

    scores, task = [], "score"
    for at, row in enumerate(cells.to_dict("records")):
        task = _text(row.get("task", "")).removeprefix("- ") or task  # the harness names each task once
        is_percent = row["score"].endswith("%")
        error = errors[at] / (100 if is_percent or row.get("stderr", "").endswith("%") else 1)
        scores.append(
            Score(
                task=task,
                metric=_text(row.get("metric", "")) or None,
                filter=_text(row.get("filter", "")) or None,
                value=float(values[at]) / (100 if is_percent else 1),
                stderr=None if math.isnan(error) else float(error),
                samples=None if math.isnan(samples[at]) else int(samples[at]),
                profile=_text(row.get("profile", "")) or None,
            )
        )
    return QualityResults(format="score table", scores=scores)


def _is_header(found: Collection[str]) -> bool:
    return "score" in found and ("task" in found or "profile" in found)
