"""One replica's steps: continuous batching with chunked prefill.

A *run* is one step with prompts in it, or as many decode-only steps as pass before anything changes. Their times are
an arithmetic series, so a run costs the same however long it is.
"""

import math
from typing import Any

from planning.performance.calc import steps as formulas
from planning.whatif.calc.engine.jit import part
from planning.whatif.calc.engine.lines import insert_after, remove
from planning.whatif.calc.engine.records import NONE, SERVED, SPARE, World
from planning.whatif.calc.engine.seats import evict_one, take_seat, yields

SMALLEST_SPARE_CHUNK = 16

# A replica's record has the fields of StepTimes.
decode_s, chunk_s = part(formulas.decode_s), part(formulas.chunk_s)


@part
def run_end_s(replica: Any) -> float:
    steps, growth_s = replica.run_steps, replica.context_s * replica.decoding
    return replica.run_start_s + steps * replica.run_first_s + growth_s * steps * (steps - 1) / 2


@part
def interrupt(replica: Any, now_s: float) -> float:
    """Ends the run with the step under way, so that the replica looks at its lines again. Returns when."""
    if replica.run_steps == 0:
        return now_s
    if replica.run_steps > 1:
        growth_s, elapsed_s = replica.context_s * replica.decoding, now_s - replica.run_start_s
        linear_s = replica.run_first_s - growth_s / 2
        steps = 2 * elapsed_s / (linear_s + math.sqrt(linear_s * linear_s + 2 * growth_s * elapsed_s))
        replica.run_steps = min(replica.run_steps, math.floor(steps) + 1)
    return max(now_s, run_end_s(replica))


@part
def start_run(world: World, at: int) -> float:
    """Plans the replica's next steps, and returns when they end."""
    replica = world.replicas[at]
    while replica.seated > 1 and replica.context + replica.seated_tokens + replica.decoding > replica.kv_tokens:
        evict_one(world, at, math.inf)
    has_prompts, prompts_s = _fill_budget(world, at)
    if not has_prompts and replica.decoding == 0:
        replica.last_step_s = 0
        return math.inf
    replica.run_start_s, replica.run_steps = world.control.now_s, 1
    replica.run_first_s = decode_s(replica, replica.decoding, replica.context) + prompts_s
    if not has_prompts:
        replica.run_steps = world.requests[world.decoding[at].head].last_step - replica.steps
        if replica.seated > 1:
            free = replica.kv_tokens - replica.context - replica.seated_tokens
            replica.run_steps = max(1, math.floor(min(replica.run_steps, free / replica.decoding)))
    return run_end_s(replica)


@part
def _fill_budget(world: World, at: int) -> tuple[bool, float]:
    """Gives prompts what the decoding sequences leave of the token budget. Returns whether any ran, and their time."""
    replica, control = world.replicas[at], world.control
    used, prompts_s = 0, 0.0
    while replica.queued > 0 and replica.decoding + used < replica.token_budget:
        lane = _next_lane(world, at)
        line = world.waiting[at, lane]
        index = line.head
        request = world.requests[index]
        if not request.is_seated and not take_seat(world, at, index):
            break
        left = request.input + request.generated - request.prefilled
        chunk = min(left, replica.token_budget - replica.decoding - used)
        begin_s = replica.prompt_s if request.prefilled == request.cached else 0.0
        if world.gates[control.state, lane] >= SPARE:  # spare work must not make anyone's step long
            spare_s = control.spare_step_s - decode_s(replica, replica.decoding, replica.context) - prompts_s - begin_s
            fits = chunk * spare_s / chunk_s(replica, chunk, request.prefilled)
            if fits < min(chunk, SMALLEST_SPARE_CHUNK) and replica.decoding + used > 0:
                break
            chunk = int(min(chunk, max(SMALLEST_SPARE_CHUNK, fits)))
        prompts_s += begin_s + chunk_s(replica, chunk, request.prefilled)
        used += chunk
        request.prefilled += chunk
        if chunk < left:
            break
        remove(world.requests, line, index)
        insert_after(world.requests, world.finishing[at], world.finishing[at].tail, index)
        replica.queued -= 1
    return used > 0, prompts_s


@part
def _next_lane(world: World, at: int) -> int:
    """A prompt that has begun and does not yield, or else the highest rank: one that has begun, or the oldest."""
    best, best_rank, best_place = NONE, -math.inf, NONE
    for lane in range(len(world.lanes)):
        head = world.waiting[at, lane].head
        if head == NONE:
            continue
        if world.requests[head].is_seated and not yields(world.control, world.gates, lane):
            return lane
        rank, place = world.lanes[lane].rank, NONE if world.requests[head].is_seated else head
        if rank > best_rank or (rank == best_rank and place < best_place):
            best, best_rank, best_place = lane, rank, place
    return best


@part
def end_run(world: World, at: int) -> None:
    replica, requests, decoding = world.replicas[at], world.requests, world.decoding[at]
    if replica.run_steps == 0:
        return
    replica.last_step_s = replica.run_first_s + replica.context_s * replica.decoding * (replica.run_steps - 1)
    replica.steps += replica.run_steps
    replica.context += replica.decoding * replica.run_steps
    replica.run_steps = 0

    while world.finishing[at].head != NONE:
        index = world.finishing[at].head
        request = requests[index]
        remove(requests, world.finishing[at], index)
        replica.seated_tokens -= request.input + request.generated
        replica.queued_tokens -= request.input + request.generated
        if request.generated == 0:
            request.first_token_s = world.control.now_s
        request.generated += 1
        request.last_step = replica.steps + request.output - request.generated
        before = decoding.tail
        while before != NONE and requests[before].last_step > request.last_step:
            before = requests[before].before
        insert_after(requests, decoding, before, index)
        replica.decoding += 1
        replica.context += request.input + request.generated

    while decoding.head != NONE and requests[decoding.head].last_step <= replica.steps:
        request = requests[decoding.head]
        remove(requests, decoding, decoding.head)
        replica.decoding -= 1
        replica.seated -= 1
        replica.context -= request.input + request.output
        leave(replica, world.presence[at, request.lane], request)
        request.outcome, request.done_s = SERVED, world.control.now_s
        world.control.present -= 1
        world.tenants[request.tenant].active -= 1
        if request.output > 1 and not world.lanes[request.lane].is_background:
            world.control.finishes += 1
            world.control.tpot_sum_s += (request.done_s - request.first_token_s) / (request.output - 1)


@part
def leave(replica: Any, presence: Any, request: Any) -> None:
    replica.load -= 1
    presence.count -= 1
    presence.tokens -= request.input
    request.is_seated = 0
