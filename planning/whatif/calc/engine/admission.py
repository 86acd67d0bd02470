"""What happens to a request before it runs: limits, fallbacks, and the loss of its replica."""

import math
from typing import Any

from planning.whatif.calc.engine.jit import part
from planning.whatif.calc.engine.lines import insert_after, remove
from planning.whatif.calc.engine.records import LOST, NO_TENANT, NONE, PRESENT, World
from planning.whatif.calc.engine.routing import choose, send
from planning.whatif.calc.engine.stepping import interrupt, leave


@part
def is_over_limit(control: Any, tenant: Any, request: Any) -> bool:
    """A token bucket, kept as the time at which it is full again. A request that passes is charged to it."""
    if request.tenant == NO_TENANT:
        return False
    if tenant.active >= control.tenant_concurrency or tenant.allowed_s > control.now_s + control.tenant_burst_s:
        return True
    cost_s = max(control.tenant_request_s, control.tenant_token_s * (request.input + request.output))
    tenant.allowed_s = max(tenant.allowed_s, control.now_s) + cost_s
    return False


@part
def enter(world: World, index: int, lane: int) -> bool:
    """Puts a request in a lane, unless the lane's queue is full and it could not start with the next step."""
    request, way, line = world.requests[index], world.lanes[lane], world.held[lane]
    request.lane, request.replica = lane, NONE
    if way.outcome != PRESENT:
        request.outcome, request.done_s = way.outcome, world.control.now_s
        return True
    request.input = min(request.input, way.max_input)
    request.cached = min(request.cached, request.input - 1)
    insert_after(world.requests, line, line.tail, index)
    at = choose(world, lane) if line.head == index else NONE
    if way.waiting >= way.max_queue and (at == NONE or not _is_free(world.replicas[at])):
        remove(world.requests, line, index)
        return False
    way.waiting += 1
    world.control.present += 1
    world.tenants[request.tenant].active += 1
    if at != NONE:
        send(world, lane, at)
    return True


@part
def _is_free(replica: Any) -> bool:
    return replica.queued == 0 and replica.load < replica.max_batch


@part
def withdraw(world: World, index: int) -> None:
    """Takes a request that has not started out of its line."""
    request = world.requests[index]
    at, lane = request.replica, request.lane
    remove(world.requests, world.held[lane] if at == NONE else world.waiting[at, lane], index)
    world.lanes[lane].waiting -= 1
    world.control.present -= 1
    world.tenants[request.tenant].active -= 1
    if at != NONE:
        replica = world.replicas[at]
        replica.queued -= 1
        replica.queued_tokens -= request.input
        leave(replica, world.presence[at, lane], request)
        world.wake_s[at] = interrupt(replica, world.control.now_s)


@part
def lose(world: World, at: int) -> None:
    """A replica dies. Its requests go back to the router in their order of arrival, and start again from nothing."""
    replica, requests, lanes = world.replicas[at], world.requests, len(world.lanes)
    for number in range(lanes + 2):
        if number < lanes:
            line = world.waiting[at, number]
        else:
            line = world.finishing[at] if number == lanes else world.decoding[at]
        while line.tail != NONE:
            index = line.tail
            request = requests[index]
            remove(requests, line, index)
            leave(replica, world.presence[at, request.lane], request)
            world.lanes[request.lane].waiting += not math.isnan(request.start_s)
            request.start_s = request.first_token_s = math.nan
            request.replica, request.generated = NONE, 0
            before, after = NONE, world.held[request.lane].head
            while after != NONE and after < index:
                before, after = after, requests[after].after
            insert_after(requests, world.held[request.lane], before, index)
    replica.queued = replica.seated = replica.decoding = 0
    replica.context = replica.seated_tokens = replica.queued_tokens = replica.run_steps = replica.last_step_s = 0
    replica.status, world.wake_s[at] = LOST, math.inf
