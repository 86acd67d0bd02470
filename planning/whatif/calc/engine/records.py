"""The simulator's whole state, as arrays of records. Compiled code changes them in place and allocates nothing.

A *lane* is a way through the pool. Each class has its own, and one more for its fallback. A *line* is a linked list
of requests: a request is in one line at a time, at the router or on a replica.
"""

from typing import Any, NamedTuple

import numpy as np

Records = np.ndarray[Any, Any]
NONE = -1
NO_TENANT = 0  # never limited

# A request's outcome. A lane's `outcome` is PRESENT if replicas serve it, and otherwise ends the request at once.
PRESENT, SERVED, SHED, SENT_TO_API, FROM_CACHE = range(5)
# What a lane may use in a capacity state.
OPEN, SPARE, CLOSED = range(3)
NORMAL, ELEVATED, PEAK, RECOVERY = range(4)
OFF, STARTING, UP, DRAINING, LOST = range(5)
LEAST_LOADED, ROUND_ROBIN, AFFINITY = range(3)
# What the agenda holds.
ARRIVE, GIVE_UP, LOSE, RESTORE = range(4)
# The rows of `thresholds`.
ENTER_ELEVATED, ENTER_PEAK, START_BURST = range(3)
# The columns of `thresholds`, in the order of control.signals.
SIGNALS = ("waiting", "wait", "tpot", "load", "rate")
TICK_S = 1.0


def record(floats: str = "", integers: str = "", flags: str = "") -> np.dtype:
    kinds = ((floats, "f8"), (integers, "i4"), (flags, "i1"))
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


REQUEST = record(
    floats="arrival_s start_s first_token_s done_s delay_s last_step seated_at",
    integers="input output cached cached_at_home home tenant lane replica before after prefilled generated",
    flags="outcome is_seated was_evicted",
)
LINE = record(floats="tokens", integers="head tail length")
# All the requests of one lane on one replica, waiting or running.
PRESENCE = record(floats="tokens", integers="count")
# Lanes that share replicas take round-robin turns together: `turns` is the lane that keeps their `turn`.
LANE = record(
    floats="rank max_queue",
    integers="workload group overflow max_input waiting turns turn",
    flags="outcome is_background",
)
REPLICA = record(
    floats="base_s root_s sequence_s context_s prompt_s prompt_token_s attention_s overhead_s lag kv_tokens "
    "context seated_tokens queued_tokens steps run_start_s run_steps run_first_s last_step_s ready_s",
    integers="max_batch token_budget group owner load queued seated decoding",
    flags="status is_burst",
)
TENANT = record(floats="allowed_s", integers="active")
ENTRY = record(floats="time_s", integers="subject", flags="kind")
TICK = record(integers="backlog burst_replicas", flags="state")
CONTROL = record(
    floats="now_s spare_step_s calm_s startup_s idle_s seats "
    "tenant_request_s tenant_token_s tenant_burst_s tenant_concurrency "
    "elevated_met_s peak_met_s burst_met_s drained_s arrivals finishes tpot_sum_s",
    integers="state routing present ticks",
    flags="preempts",
)


class World(NamedTuple):
    control: Any  # one CONTROL record
    requests: Records  # in order of arrival
    lanes: Records
    replicas: Records
    held: Records  # [lane]: lines at the router
    waiting: Records  # [replica, lane]: lines of prompts. Only a line's head can be partly prefilled.
    finishing: Records  # [replica]: lines of prompts that end in the step under way
    decoding: Records  # [replica]: lines in order of last step
    presence: Records  # [replica, lane]
    tenants: Records
    gates: Records  # [state, lane]
    wake_s: Records  # [replica]: when its steps end


def empty_lines(*shape: int) -> Records:
    lines = np.zeros(shape, LINE)
    lines["head"] = lines["tail"] = NONE
    return lines
