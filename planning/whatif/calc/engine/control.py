"""Once a second: the pool's signals, its capacity state, and its burst replicas."""

import math
from typing import Any

from planning.whatif.calc.engine.jit import part
from planning.whatif.calc.engine.records import (
    DRAINING,
    ELEVATED,
    ENTER_ELEVATED,
    ENTER_PEAK,
    NONE,
    NORMAL,
    OFF,
    OPEN,
    PEAK,
    RECOVERY,
    START_BURST,
    STARTING,
    TICK_S,
    UP,
    Records,
    World,
)

SMOOTHING_S = 10.0  # the rate and the time per token are averages over about this long


@part
def tick(world: World, thresholds: Records, log: Any) -> None:
    control = world.control
    seen = signals(world)
    met = 0
    for row in range(len(thresholds)):
        for column in range(len(seen)):
            met |= (seen[column] >= thresholds[row, column]) << row
    kept = 1 - TICK_S / SMOOTHING_S
    control.arrivals, control.finishes = control.arrivals * kept, control.finishes * kept
    control.tpot_sum_s *= kept

    for lane in range(len(world.lanes)):
        log.backlog += world.held[lane].length * _is_put_off(world.lanes[lane], world.gates[control.state, lane])
    log.state = control.state = _next_state(control, met >> ENTER_ELEVATED & 1, met >> ENTER_PEAK & 1, log.backlog)
    log.burst_replicas = _scale(control, world.replicas, met >> START_BURST & 1)


@part
def _is_put_off(lane: Any, gate: int) -> bool:
    return lane.is_background != 0 or gate != OPEN


@part
def signals(world: World) -> tuple[float, float, float, float, float]:
    """Those of records.SIGNALS. Work that is put off is left out, or a backlog would keep its own state going."""
    control, requests = world.control, world.requests
    up = 0
    for replica in world.replicas:
        up += replica.status == UP and replica.group == 0
    waiting, load, first_s = 0, 0, control.now_s
    for lane in range(len(world.lanes)):
        if _is_put_off(world.lanes[lane], world.gates[control.state, lane]) or world.lanes[lane].group != 0:
            continue
        waiting += world.lanes[lane].waiting
        load += world.held[lane].length
        if world.held[lane].head != NONE:
            first_s = min(first_s, requests[world.held[lane].head].arrival_s)
        for at in range(len(world.replicas)):
            load += world.presence[at, lane].count
            index = world.waiting[at, lane].head
            while index != NONE and (requests[index].is_seated or requests[index].was_evicted):
                index = requests[index].after
            if index != NONE:
                first_s = min(first_s, requests[index].arrival_s)
    tpot_s = control.tpot_sum_s / control.finishes if control.finishes >= 1 else 0.0
    return waiting / max(up, 1), control.now_s - first_s, tpot_s, load / max(up, 1), control.arrivals / SMOOTHING_S


@part
def _next_state(control: Any, is_elevated: int, is_peak: int, backlog: int) -> int:
    """A state is entered at once, and left when its conditions have not held for `calm_s`.

    Recovery ends that long after its backlog is first cleared, so that the last of it still yields while it runs.
    """
    if is_peak:
        control.peak_met_s = control.now_s
    if is_elevated:
        control.elevated_met_s = control.now_s
    if control.now_s - control.peak_met_s <= control.calm_s:
        return PEAK
    if control.now_s - control.elevated_met_s <= control.calm_s:
        return ELEVATED
    if control.state != RECOVERY:
        control.drained_s = math.inf
        return RECOVERY if control.state != NORMAL and backlog > 0 else NORMAL
    if backlog == 0:
        control.drained_s = min(control.drained_s, control.now_s)
    return RECOVERY if control.now_s - control.drained_s < control.calm_s else NORMAL


@part
def _scale(control: Any, replicas: Records, is_wanted: int) -> int:
    """Starts and stops the burst replicas, all together. Returns how many are being paid for."""
    if is_wanted:
        control.burst_met_s = control.now_s
    paid = 0
    for replica in replicas:
        if not replica.is_burst:
            continue
        if is_wanted and replica.status == OFF:
            replica.status, replica.ready_s = STARTING, control.now_s + control.startup_s
        if replica.status != OFF and control.now_s >= replica.ready_s:
            is_idle = control.now_s - max(control.burst_met_s, replica.ready_s) > control.idle_s
            replica.status = UP if not is_idle else DRAINING if replica.load > 0 else OFF
        paid += replica.status != OFF
    return paid
