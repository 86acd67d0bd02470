"""Where the time of a request, and of an agent's whole task, goes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from planning.diagnosis.calc.history import History, first_known, known, weighted_mean
from telemetry.calc.requests import OK, UNSTATED

STAGES = {"queue": "Queue", "prefill": "Prefill", "decode": "Decode", "orchestration": "Orchestration"}


@dataclass(frozen=True)
class StageTime:
    name: str
    mean_s: float | None  # None if it is not measured
    share: float | None


@dataclass(frozen=True)
class StageSplit:
    count: int
    total_s: float
    stages: list[StageTime]
    critical: str  # the stage that takes the longest
    gpu_gain: float  # the share of the time that an infinitely fast GPU would save


def of_requests(history: History) -> StageSplit | None:
    """From the windows that report the whole request. An unreported queue is counted in the prefill."""
    queue_s, ttft_s, e2e_s = history["queue"], history["ttft"], history["e2e"]
    prefill_s = first_known(history["prefill"], np.maximum(ttft_s - np.nan_to_num(queue_s), 0))
    decode_s = first_known(history["decode"], np.maximum(e2e_s - ttft_s, 0), history["pace"] * history["output_tokens"])
    weights = np.nan_to_num(history["completed"]) * np.isfinite(prefill_s + decode_s)
    columns = (queue_s, prefill_s, decode_s, history["tool"])
    return _split(round(weights.sum()), [known(weighted_mean(each, weights)) for each in columns])


def of_tasks(rows: pd.DataFrame) -> tuple[StageSplit | None, float | None]:
    """The mean task, and its model calls.

    A task runs from its first call's arrival to the end of its last call and that call's tools. Calls that overlap
    count once, and whenever no call is running the time is orchestration.
    """
    calls = rows[rows["task_id"] != 0]
    done = calls[calls["status"].isin([OK, UNSTATED]) & (calls["e2e_s"] >= calls["ttft_s"])]
    if done.empty:
        return None, None
    task, end_s = done["task_id"], done["time_s"] + done["e2e_s"]
    covered_s = end_s.groupby(task).cummax().groupby(task).shift().fillna(-np.inf)
    on_path_s = (end_s - np.maximum(done["time_s"], covered_s)).clip(lower=0)
    part = (on_path_s / done["e2e_s"]).fillna(0)
    whole_s = (end_s + done["tool_s"].fillna(0)).groupby(task).max() - done["time_s"].groupby(task).min()
    queue_s = np.minimum(done["queue_s"].fillna(0), done["ttft_s"])
    model_s = [(each * part).sum() for each in (queue_s, done["ttft_s"] - queue_s, done["e2e_s"] - done["ttft_s"])]
    means_s: list[float | None] = [s / len(whole_s) for s in (*model_s, max(0, whole_s.sum() - on_path_s.sum()))]
    if done["queue_s"].isna().all():
        means_s[0] = None
    return _split(len(whole_s), means_s), len(calls) / calls["task_id"].nunique()


def _split(count: int, means_s: list[float | None]) -> StageSplit | None:
    if not (total_s := sum(filter(None, means_s))):
        return None
    stages = [StageTime(name, s, None if s is None else s / total_s) for name, s in zip(STAGES, means_s, strict=True)]
    critical = max(stages, key=lambda stage: stage.mean_s or 0).name
    return StageSplit(count, total_s, stages, critical, 1 - (means_s[-1] or 0) / total_s)


def cores_per_replica(history: History, rate_per_replica: float) -> float | None:
    """Busy cores at a load, from a line through the windows in which the CPU was not held back."""
    load, cores = history.per_replica("pool_rate"), history.per_replica("cpu_cores")
    usable = np.isfinite(load + cores) & ~(history["cpu_throttled"] > 0.1) & ~(history["cpu_use"] > 0.9)
    if usable.sum() < 12 or not history.has("replicas") or not load[usable].any():
        return None
    load, cores = load[usable], cores[usable]
    if load.std() < 0.1 * load.mean():  # one load cannot tell a fixed part from the rest, so all of it scales
        return float(cores.mean() * max(1, rate_per_replica / load.mean()))
    slope = max(0, float(np.polyfit(load, cores, 1)[0]))
    return max(0, float(cores.mean() + slope * (rate_per_replica - load.mean())))
