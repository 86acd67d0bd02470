"""The event loop: the agenda, the ticks and the replicas' steps, in time order."""

import math

from planning.whatif.calc.engine.admission import enter, is_over_limit, lose, withdraw
from planning.whatif.calc.engine.control import tick
from planning.whatif.calc.engine.jit import entry, part
from planning.whatif.calc.engine.records import (
    ARRIVE,
    GIVE_UP,
    LOSE,
    NO_TENANT,
    NONE,
    PRESENT,
    TICK_S,
    UP,
    Records,
    World,
)
from planning.whatif.calc.engine.routing import refill, release
from planning.whatif.calc.engine.stepping import end_run, start_run


@entry
def run(world: World, agenda: Records, diverts: Records, thresholds: Records, log: Records) -> None:
    """Runs until nothing is left to happen. `diverts[state, lane]` is the lane that an arrival takes instead."""
    control, done = world.control, 0
    while True:
        at = _first_to_wake(world.wake_s)
        entry_s = agenda[done].time_s if done < len(agenda) else math.inf
        is_ticking = control.ticks < len(log) and (done < len(agenda) or control.present > 0)
        tick_s = control.ticks * TICK_S if is_ticking else math.inf
        now_s = min(entry_s, tick_s, world.wake_s[at])
        if now_s == math.inf:
            return
        control.now_s = now_s
        if now_s == tick_s:
            tick(world, thresholds, log[control.ticks])
            control.ticks += 1
            release(world)
        elif now_s == entry_s:
            if _carry_out(world, agenda[done].kind, agenda[done].subject, diverts):
                release(world)
            done += 1
        else:
            end_run(world, at)
            refill(world, at)
            world.wake_s[at] = start_run(world, at)


@part
def _first_to_wake(wake_s: Records) -> int:
    first, first_s = 0, math.inf
    for at in range(len(wake_s)):
        if wake_s[at] < first_s:
            first, first_s = at, wake_s[at]
    return first


@part
def _carry_out(world: World, kind: int, subject: int, diverts: Records) -> bool:
    """Returns whether held requests may now be able to go."""
    if kind > GIVE_UP:
        if kind == LOSE:
            lose(world, subject)
        else:
            world.replicas[subject].status = UP
        return True
    request, control = world.requests[subject], world.control
    own = world.lanes[request.lane]
    if kind == ARRIVE:
        control.arrivals += own.group == 0 and own.outcome == PRESENT and not own.is_background
        lane = diverts[control.state, request.lane]
        if not is_over_limit(control, world.tenants[request.tenant], request) and enter(world, subject, lane):
            return False
    elif request.outcome == PRESENT and math.isnan(request.start_s) and own.overflow != NONE:
        withdraw(world, subject)
    else:
        return False
    request.tenant = NO_TENANT  # its fallback is not charged to its tenant
    enter(world, subject, own.overflow)
    return kind == GIVE_UP
