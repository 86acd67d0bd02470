"""Request rows: their columns, counting each once, and their windows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from telemetry.calc.histogram import Floats, from_values
from telemetry.calc.windows import DAY_S, REQUESTS, WINDOW_S, Tally, Window

# Statuses. UNSTATED is a row of a log that has no status column: it counts as completed.
OK, REJECTED, ERROR, UNSAFE, UNSTATED = range(5)

# A frame of requests has exactly these columns. The values here mean "not given".
# Identifiers are kept as 64-bit hashes, and nothing that a user wrote is kept at all.
COLUMNS: dict[str, object] = {
    "time_s": np.nan,  # Unix time of the arrival
    "input_tokens": np.nan,
    "output_tokens": np.nan,
    "cached_tokens": np.nan,
    "status": np.int8(UNSTATED),
    "ttft_s": np.nan,
    "e2e_s": np.nan,
    "queue_s": np.nan,
    "tool_s": np.nan,
    "request_id": np.uint64(0),
    "task_id": np.uint64(0),
    "tenant": "",
}
IDENTITY = ["time_s", "input_tokens", "output_tokens", "status", "ttft_s", "e2e_s", "task_id", "tenant"]
JOIN_S = 900  # logs this close together are taken to be one unbroken record

Span = tuple[float, float]


def request_frame(columns: Mapping[str, object]) -> pd.DataFrame:
    return pd.DataFrame({name: columns.get(name, missing) for name, missing in COLUMNS.items()})


def no_requests() -> pd.DataFrame:
    return request_frame({"time_s": np.empty(0)})


def count_once(files: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The requests of several files, oldest import first, in time order.

    A request is known by its id. Without one, identical rows in a file are distinct, and across files the larger
    count stands: the n-th copy in one file is the n-th copy in another.
    """
    rows = pd.concat(files, ignore_index=True) if files else no_requests()
    if len(files) > 1:
        rows = rows[~pd.Series(np.concatenate([_keys(file) for file in files])).duplicated().to_numpy()]
    return rows.sort_values("time_s", kind="stable", ignore_index=True)


def _keys(file: pd.DataFrame) -> np.ndarray:
    content = pd.util.hash_pandas_object(file[IDENTITY].round({"time_s": 3}), index=False)
    copy = content.groupby(content, sort=False).cumcount().to_numpy(dtype=np.uint64)
    return np.where(file["request_id"] != 0, file["request_id"], content.to_numpy() + copy)


def latencies(rows: pd.DataFrame) -> dict[str, Floats]:
    """Each metric for the completed requests. A one-token answer has no time per token."""
    done = rows[is_completed(rows)]
    ttft, e2e, later_tokens = done["ttft_s"].to_numpy(), done["e2e_s"].to_numpy(), done["output_tokens"].to_numpy() - 1
    tpot = (e2e - ttft) / np.where(later_tokens > 0, later_tokens, np.nan)
    return {"ttft": ttft, "tpot": tpot, "e2e": e2e, "queue": done["queue_s"].to_numpy()}


def is_completed(rows: pd.DataFrame) -> np.ndarray:
    status = rows["status"].to_numpy()
    return np.asarray((status != REJECTED) & (status != ERROR))


def judge(rows: pd.DataFrame, limits_s: Mapping[str, float]) -> tuple[np.ndarray, np.ndarray]:
    """For each completed request: whether it is a service unit, and whether that cannot be told."""
    done = rows[is_completed(rows)]
    measured = latencies(done)
    missed, unknown = done["status"].to_numpy() == UNSAFE, np.zeros(len(done), dtype=bool)
    for metric, limit_s in limits_s.items():
        values = measured.get(metric, np.full(len(done), np.nan))
        missed = missed | (values > limit_s * (1 + 1e-9))
        unknown |= np.isnan(values) & ~((metric in ("tpot", "itl")) & (done["output_tokens"].to_numpy() <= 1))
    return ~missed & ~unknown, ~missed & unknown


def windows_of(
    rows: pd.DataFrame, spans: Sequence[Span], limits_s: Mapping[str, float], start_s: int, end_s: int
) -> Iterator[Window]:
    """The five-minute windows of `rows`, which are in time order. `spans` is the time that the logs observed."""
    columns = _Columns(rows, limits_s)
    observed_s: dict[int, float] = dict.fromkeys(
        (np.unique(columns.time_s // WINDOW_S) * WINDOW_S).astype(int).tolist(), 0.0
    )
    for first, last in spans:
        first, last = max(first, start_s), min(last, end_s)
        for at_s in range(int(first // WINDOW_S * WINDOW_S), int(np.ceil(last)), WINDOW_S):
            observed_s[at_s] = observed_s.get(at_s, 0) + max(0, min(last, at_s + WINDOW_S) - max(first, at_s))
    for at_s in sorted(observed_s):
        yield Window(at_s, WINDOW_S, REQUESTS, columns.tally(at_s, at_s + WINDOW_S, observed_s[at_s]))


class _Columns:
    """A frame as plain arrays, which are far cheaper to slice."""

    def __init__(self, rows: pd.DataFrame, limits_s: Mapping[str, float]) -> None:
        done = rows[is_completed(rows)]
        self.time_s, self.status = rows["time_s"].to_numpy(), rows["status"].to_numpy()
        self.done_time_s = done["time_s"].to_numpy()
        self.in_target, self.unjudged = judge(rows, limits_s)
        self.tokens = {name: rows[name].to_numpy() for name in ("input_tokens", "output_tokens", "cached_tokens")}
        lengths = {"input_length": done["input_tokens"].to_numpy(), "output_length": done["output_tokens"].to_numpy()}
        values = latencies(rows) | lengths | {"tool": done["tool_s"].to_numpy()}
        self.values = {name: column for name, column in values.items() if not np.isnan(column).all()}

    def tally(self, start_s: int, end_s: int, observed_s: float) -> Tally:
        all_rows = slice(*np.searchsorted(self.time_s, [start_s, end_s]))
        done = slice(*np.searchsorted(self.done_time_s, [start_s, end_s]))
        status = self.status[all_rows]
        if not len(status):
            return Tally(observed_s=observed_s, arrived=0, completed=0, in_target=0, input_tokens=0, output_tokens=0)
        is_stated = bool((status != UNSTATED).any())
        # A rejected request was never read by the model, so its tokens are not work.
        served = {name: column[all_rows][status != REJECTED] for name, column in self.tokens.items()}
        totals = {name: None if len(x) and np.isnan(x).all() else float(np.nansum(x)) for name, x in served.items()}
        return Tally(
            observed_s=observed_s,
            arrived=len(status),
            rejected=int((status == REJECTED).sum()) if is_stated else None,
            failed=int((status == ERROR).sum()) if is_stated else None,
            completed=int(done.stop - done.start),
            in_target=int(self.in_target[done].sum()),
            unjudged=int(self.unjudged[done].sum()),
            input_tokens=totals["input_tokens"],
            output_tokens=totals["output_tokens"],
            cached_tokens=totals["cached_tokens"],
            sized=int((~np.isnan(served["input_tokens"])).sum()),
            histograms={name: h for name, x in self.values.items() if len((h := from_values(x[done])).buckets)},
        )


def observed_spans(pieces: Sequence[tuple[int, float, float, int]]) -> list[Span]:
    """The time that logs observed, from their stored pieces: (file, first arrival, last arrival, rows).

    A file observes from its first row to its last, except for silences of over a day. An end is moved out to its
    window's edge where so short a silence would be no surprise at that rate.
    """
    runs: list[list[float]] = []
    for before, (file, first, last, rows) in pairwise([(None, 0.0, 0.0, 0), *sorted(pieces)]):
        if before[0] == file and first - runs[-1][1] <= DAY_S:
            runs[-1][1:] = max(last, runs[-1][1]), runs[-1][2] + rows
        else:
            runs.append([first, last, rows])
    spans: list[Span] = []
    for first, last, count in sorted(runs):
        slack_s = max(1, 5 * (last - first) / (count - 1)) if count > 1 else WINDOW_S
        floor, ceiling = first // WINDOW_S * WINDOW_S, (last // WINDOW_S + 1) * WINDOW_S
        first, last = floor if first - floor <= slack_s else first, ceiling if ceiling - last <= slack_s else last
        if spans and first - spans[-1][1] <= JOIN_S:
            spans[-1] = (spans[-1][0], max(last, spans[-1][1]))
        else:
            spans.append((first, last))
    return spans
