"""Who runs on a replica: places in the batch, KV memory, and eviction."""

import math
from typing import Any

from planning.whatif.calc.engine.jit import part
from planning.whatif.calc.engine.lines import insert_after, remove
from planning.whatif.calc.engine.records import NONE, OPEN, World


@part
def yields(control: Any, gates: Any, lane: int) -> bool:
    """Whether a lane's running requests give way to those of a higher rank."""
    return control.preempts != 0 or gates[control.state, lane] != OPEN


@part
def take_seat(world: World, at: int, index: int) -> bool:
    """Starts a waiting prompt if there is room, or if room can be made by evicting lower ranks."""
    replica, request, control = world.replicas[at], world.requests[index], world.control
    tokens = request.input + request.generated
    growing = world.finishing[at].length + 1  # each sequence gains a token in this step
    while replica.seated >= replica.max_batch or (
        replica.seated > 0
        and replica.context + replica.seated_tokens + tokens + replica.decoding + growing > replica.kv_tokens
    ):
        if not evict_one(world, at, world.lanes[request.lane].rank):
            return False
    replica.seated += 1
    replica.seated_tokens += tokens
    control.seats += 1
    request.is_seated, request.seated_at, request.prefilled = 1, control.seats, request.cached
    if math.isnan(request.start_s):
        request.start_s = control.now_s
        request.delay_s = replica.overhead_s + replica.lag * replica.last_step_s
        world.lanes[request.lane].waiting -= 1
    return True


@part
def evict_one(world: World, at: int, for_rank: float) -> bool:
    """Sends the newest sequence of the lowest rank back to the head of its line, to be prefilled again.

    For a request of `for_rank`, only lower ranks that yield can be evicted. When memory runs out it is infinite,
    and any can.
    """
    requests, lanes, replica = world.requests, world.lanes, world.replicas[at]
    victim, lane_number, decoding = NONE, 0, world.decoding[at].head
    while decoding != NONE or lane_number < len(lanes):
        if decoding != NONE:
            index, decoding = decoding, requests[decoding].after
        else:
            index, lane_number = world.waiting[at, lane_number].head, lane_number + 1
        if index == NONE or not requests[index].is_seated:
            continue
        lane = requests[index].lane
        rank = lanes[lane].rank
        if for_rank < math.inf and not (rank < for_rank and yields(world.control, world.gates, lane)):
            continue
        lowest = math.inf if victim == NONE else lanes[requests[victim].lane].rank
        if rank < lowest or (rank == lowest and requests[index].seated_at > requests[victim].seated_at):
            victim = index
    if victim == NONE:
        return False

    request = requests[victim]
    line = world.waiting[at, request.lane]
    if line.head == victim:
        replica.seated_tokens -= request.input + request.generated
    else:
        request.generated = request.output - int(request.last_step - replica.steps)
        remove(requests, world.decoding[at], victim)
        insert_after(requests, line, NONE, victim)
        replica.decoding -= 1
        replica.context -= request.input + request.generated
        replica.queued += 1
        replica.queued_tokens += request.input + request.generated
    replica.seated -= 1
    request.is_seated, request.was_evicted = 0, 1
    return True
