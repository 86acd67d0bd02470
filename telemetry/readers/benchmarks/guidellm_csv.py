"""GuideLLM's CSV reports: one header row up to 0.3, and three from 0.4.

From 0.4 to 0.6 the header fits only the first row, since a row has a group of four cells for each metric and each
status (successful, incomplete, errored) that occurred. Other rows are placed by sums that their figures must satisfy.
"""

import json
import re
from itertools import combinations, zip_longest
from typing import Any

from telemetry.calc.load_points import LoadPoint
from telemetry.readers.benchmarks.guidellm import benchmark_of, step_point
from telemetry.readers.benchmarks.values import (
    at,
    cell_number,
    csv_rows,
    first,
    number,
    text,
)
from telemetry.readers.document import Document
from telemetry.readers.records import Benchmark, ReadOptions
from telemetry.readers.table import plain_name

HEADER = re.compile(r'^"?(Run Info"?(?P<new>[,;\t])|Type"?(?P<old>[,;\t])"?Run Id)', re.MULTILINE)
PERCENTILES = ("min", "p001", "p01", "p05", "p10", "p25", "p75", "p90", "p95", "p99", "max")
COLUMNS = {  # a metric's name in JSON: the first two header rows over its four cells, from 0.4
    "request_latency": "Request Latency/Successful Sec",
    "time_to_first_token_ms": "Time to First Token/Successful ms",
    "time_to_first_output_token_ms": "Time to First Output Token/Successful ms",
    "inter_token_latency_ms": "Inter Token Latency/Successful ms",
    "requests_per_second": "Server Throughput/Successful Requests/Sec",
    "request_concurrency": "Server Throughput/Successful Concurrency",
    "prompt_token_count": "Token Metrics/Successful Input Tokens",
    "output_token_count": "Token Metrics/Successful Output Tokens",
    "total_token_count": "Token Metrics/Successful Total Tokens",
    "output_tokens_per_second": "Token Throughput/Successful Output Tokens/Sec",
}
STATUSES = ("successful", "incomplete", "errored")
SHIFTED = "Some rows do not fit the header, as GuideLLM 0.4 to 0.6 write them. Their figures were placed by their sums."
Group = dict[str, Any]


class Row:
    def __init__(self, header: list[str], cells: list[str], separator: str) -> None:
        self.places = {plain_name(name): place for place, name in enumerate(header)}
        self.cells, self.separator = cells, separator
        self.fits = len(cells) == len(header)

    def cell(self, name: str) -> str | None:
        cell: str | None = at(self.cells, self.places.get(plain_name(name), len(self.cells)))
        return cell

    def number(self, name: str) -> float | None:
        return cell_number(self.cell(name), self.separator)

    def group_at(self, place: int) -> Group | None:
        """Mean, median, standard deviation and a list of percentiles."""
        listed = _json(at(self.cells, place + 3))
        if not isinstance(listed, list) or len(listed) != len(PERCENTILES):
            return None
        figures = [cell_number(cell, self.separator) for cell in self.cells[place : place + 3]]
        values = [*figures, *map(number, listed)]
        return None if None in values else dict(zip(("mean", "median", "std_dev", *PERCENTILES), values, strict=True))

    def group(self, name: str) -> Group | None:
        return self.group_at(self.places.get(plain_name(f"{name} mean"), len(self.cells)))


def read(document: Document, options: ReadOptions) -> Benchmark | None:
    if not (start := HEADER.search(document.head)):
        return None
    separator, depth = start["new"] or start["old"], 3 if start["new"] else 1
    rows = csv_rows(document, separator, start.start())
    header = ["/".join(parts) for parts in zip_longest(*(cells for _, cells in rows[:depth]), fillvalue="")]
    points = []
    for line, cells in rows[depth:]:
        row = Row(header, cells, separator)
        point = _old_point(row) if depth == 1 else _point(row)
        if point is None:
            raise document.refuse("the row is cut short, or does not fit the header. Import the JSON report.", line)
        points.append(point)
    if not points:
        raise document.refuse("there are no rows under the header.")
    shifted = not all(point.details["row_matches_header"] for point in points)
    return benchmark_of("GuideLLM CSV", points, *([SHIFTED] if shifted else []))


def _old_point(row: Row) -> LoadPoint | None:
    if not row.fits:
        return None
    counts = {status: row.number(f"{status} requests") for status in STATUSES}
    metrics = {name: row.group(f"successful {name}") for name in COLUMNS}
    strategy = at(_json(row.cell("Args")), "strategy") or _strategy(row.cell("Name"))
    model = text(_json(row.cell("Worker")), "backend_model")
    return step_point(strategy, counts, metrics, row.number("Duration"), model=model, row_matches_header=True)


def _point(row: Row) -> LoadPoint | None:
    counts = {status: row.number(f"Request Counts/{status}") for status in STATUSES}
    completed, duration_s = counts["successful"], row.number("Timings/Duration/Sec")
    is_whole = isinstance(_json(row.cells[-1]), dict)  # a row ends in its settings
    metrics: dict[str, Any] | None = {name: row.group(column) for name, column in COLUMNS.items()}
    fits = row.fits and _adds_up(*(at(metrics, f"{side}_token_count") for side in ("prompt", "output", "total")))
    if completed is None or not (fits or is_whole):
        return None
    if not completed:
        metrics = {"requests_per_second": {"mean": 0}}
    elif not fits:
        metrics = _placed(row, completed, duration_s or 1)
    if metrics is None:
        return None
    model = text(_json(row.cell("Run Info/Backend")), "model")
    return step_point(_row_strategy(row), counts, metrics, duration_s, model=model, row_matches_header=fits)


def _row_strategy(row: Row) -> Any:
    strategy, profile = _strategy(row.cell("Benchmark/Strategy")), _json(row.cell("Run Info/Profile"))
    index = int(row.number("Run Info/Run Index") or 0)
    if at(profile, "completed_strategies", index, "type_") == strategy["type_"]:
        return profile["completed_strategies"][index]
    return strategy | {key: first(strategy[key], number(profile, key, index)) for key in ("rate", "streams")}


def _strategy(name: str | None) -> dict[str, Any]:
    """From a name such as constant@5.98."""
    kind, _, load = (name or "").partition("@")
    return {"type_": kind, "rate": cell_number(load), "streams": cell_number(load)}


def _placed(row: Row, completed: float, duration_s: float) -> dict[str, Any] | None:
    """Metrics keep their order, and each has one to three groups, of which the successful one is first."""
    groups = [group for place in range(len(row.cells)) if (group := row.group_at(place))][:40]
    lengths = (
        (prompt, answer, total)
        for prompt, answer, total in combinations(range(len(groups)), 3)
        if answer - prompt <= 3
        and total - answer <= 3
        and _is_counts(groups[prompt])
        and groups[answer]["mean"] > 1
        and _adds_up(groups[prompt], groups[answer], groups[total])
    )
    if (places := next(lengths, None)) is None:
        return None
    prompt, answer, total = places
    tokens, per_s = groups[answer]["mean"], completed / duration_s
    # Counts of streamed chunks lie between the latency and the first token.
    timed = [group for group in groups[1:prompt] if not _is_counts(group)]
    slack = 0.02 + 2 / completed  # requests at the edges of the step
    rate = _nearest(timed[3:10], per_s, slack)
    if not rate or not (pace := _pace(timed[: timed.index(rate)], groups[0]["mean"] * 1000, tokens)):
        return None
    metrics = {
        "request_latency": groups[0],
        "time_to_first_token_ms": timed[0],
        "inter_token_latency_ms": pace,
        "requests_per_second": rate,
        "prompt_token_count": groups[prompt],
        "output_token_count": groups[answer],
    }
    tokens_per_s = _nearest(groups[total + 2 : total + 7], per_s * tokens, slack)
    return metrics | {"output_tokens_per_second": tokens_per_s}


def _pace(timed: list[Group], latency_ms: float, tokens: float) -> Group | None:
    """`timed` holds the first token's groups, then as many for the time per token as for the gap between tokens."""
    per_token = next(
        (place for place in (1, 2, 3) if _nearest(timed[place : place + 1], latency_ms / tokens, 0.005)), None
    )
    if per_token is None:
        return None
    place = (per_token + len(timed) + 1) // 2
    return _nearest(timed[place : place + 1], (latency_ms - timed[0]["mean"]) / (tokens - 1), 0.02)


def _adds_up(prompt: Group | None, answer: Group | None, total: Group | None) -> bool:
    prompt_mean, answer_mean, total_mean = (number(group, "mean") or 0 for group in (prompt, answer, total))
    return abs(prompt_mean + answer_mean - total_mean) <= 1e-6 * total_mean


def _is_counts(group: Group) -> bool:
    return all(group[name] % 1 == 0 for name in PERCENTILES)


def _nearest(groups: list[Group], mean: float, tolerance: float) -> Group | None:
    best = min(groups, key=lambda group: abs(group["mean"] - mean), default=None)
    return best if best and abs(best["mean"] - mean) <= tolerance * mean else None


def _json(cell: str | None) -> Any:
    try:
        return json.loads(cell or "")
    except (ValueError, RecursionError):
        return None
