"""The router: which replica gets a request, and when.

Least-loaded routing holds a request until some replica has room for it. Round robin and cache affinity send it at
once, and it waits on the replica. Work that may only use spare capacity is always held until there is some.
"""

import math
from typing import Any

from planning.whatif.calc.engine.jit import part
from planning.whatif.calc.engine.lines import insert_after, remove
from planning.whatif.calc.engine.records import AFFINITY, CLOSED, LEAST_LOADED, NONE, ROUND_ROBIN, SPARE, UP, World
from planning.whatif.calc.engine.seats import yields
from planning.whatif.calc.engine.stepping import decode_s, interrupt

SPARE_MEMORY = 0.8  # spare work leaves the rest of the KV cache for others to grow into
AFFINITY_SLACK = 1.25  # a home replica is passed over when it has this many times the mean load


@part
def serves(replica: Any, lane: Any) -> bool:
    is_anyones = replica.owner == NONE
    return replica.status == UP and replica.group == lane.group and (is_anyones or replica.owner == lane.workload)


@part
def first_in_line(world: World, at: int) -> int:
    """The lane whose held request a replica would take next, if it has room for that one, or else NONE."""
    replica, lanes = world.replicas[at], world.lanes
    best = NONE
    for lane in range(len(lanes)):
        head = world.held[lane].head
        if head == NONE or world.gates[world.control.state, lane] == CLOSED or not serves(replica, lanes[lane]):
            continue
        if (
            best == NONE
            or lanes[lane].rank > lanes[best].rank
            or (lanes[lane].rank == lanes[best].rank and head < world.held[best].head)
        ):
            best = lane
    if best == NONE or replica.load == 0:
        return best

    count = replica.load
    tokens = replica.context + replica.queued_tokens + world.requests[world.held[best].head].input
    if world.gates[world.control.state, best] == SPARE:
        step_s = decode_s(replica, replica.decoding, replica.context)
        is_calm = replica.queued == 0 and step_s < world.control.spare_step_s
        return best if is_calm and count < replica.max_batch and tokens <= SPARE_MEMORY * replica.kv_tokens else NONE
    for lane in range(len(lanes)):  # it passes lower ranks that wait, and evicts those that yield
        if lanes[lane].rank >= lanes[best].rank:
            continue
        if yields(world.control, world.gates, lane):
            count, tokens = count - world.presence[at, lane].count, tokens - world.presence[at, lane].tokens
        elif world.waiting[at, lane].head != NONE:
            line = world.waiting[at, lane]
            count, tokens = count - line.length + world.requests[line.head].is_seated, tokens - line.tokens
    return best if count < replica.max_batch and tokens <= replica.kv_tokens else NONE


@part
def choose(world: World, lane: int) -> int:
    """The replica for the request at the head of a lane's line, or NONE if it must stay there."""
    replicas, way, gate = world.replicas, world.lanes[lane], world.gates[world.control.state, lane]
    if gate == CLOSED:
        return NONE
    routing = LEAST_LOADED if gate == SPARE else world.control.routing
    if routing == ROUND_ROBIN:
        turns = world.lanes[way.turns]
        for step in range(1, len(replicas) + 1):
            if serves(replicas[(turns.turn + step) % len(replicas)], way):
                turns.turn = (turns.turn + step) % len(replicas)
                return turns.turn
        return NONE

    best, least, count, load = NONE, math.inf, 0, 0
    for at in range(len(replicas)):
        if serves(replicas[at], way):
            count, load = count + 1, load + replicas[at].load
            if replicas[at].load < least and (routing == AFFINITY or first_in_line(world, at) == lane):
                best, least = at, replicas[at].load
    if routing != AFFINITY or count == 0:
        return best
    request = world.requests[world.held[lane].head]
    place = request.home % count
    for at in range(len(replicas)):
        place -= serves(replicas[at], way)
        if place < 0:
            if replicas[at].load < AFFINITY_SLACK * (load + 1) / count:
                request.cached = min(request.cached_at_home, request.input - 1)
                return at
            break
    return best


@part
def send(world: World, lane: int, at: int) -> None:
    """Moves the request at the head of a lane's line to a replica."""
    index, replica, line = world.held[lane].head, world.replicas[at], world.waiting[at, lane]
    request = world.requests[index]
    remove(world.requests, world.held[lane], index)
    insert_after(world.requests, line, line.tail, index)
    request.replica = at
    replica.load += 1
    replica.queued += 1
    replica.queued_tokens += request.input
    world.presence[at, lane].count += 1
    world.presence[at, lane].tokens += request.input
    world.wake_s[at] = interrupt(replica, world.control.now_s)


@part
def refill(world: World, at: int) -> None:
    """Gives one replica the held requests that it now has room for."""
    lane = first_in_line(world, at)
    while lane != NONE:
        send(world, lane, at)
        lane = first_in_line(world, at)


@part
def release(world: World) -> None:
    """Sends every held request that can go."""
    has_moved = True
    while has_moved:
        has_moved = False
        for lane in range(len(world.lanes)):
            at = NONE if world.held[lane].head == NONE else choose(world, lane)
            if at != NONE:
                send(world, lane, at)
                has_moved = True
