"""The simulator's loop, compiled. Importing this loads numba, so only `simulator.simulate` does.

Each step gives every decoding sequence a token, and the rest of the token budget to prompts in arrival order. Of the
decoding sequences only their count, their summed context and a heap of their last steps are kept, so a stretch with no
prompts is an arithmetic series, and is passed in one jump.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from planning.performance.calc import steps as formulas
from planning.performance.calc.steps import StepTimes

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

# A heap entry is a sequence's last step, with its request's number in the low bits.
NUMBER_BITS = 22
NUMBER_MASK = (1 << NUMBER_BITS) - 1
# The rows of the table of times, and the places of the totals.
ARRIVED, STARTED, FIRST_TOKEN, FINISHED, DELAY = range(5)
BUSY_S, PREEMPTIONS, MOST_SEQUENCES, MOST_TOKENS = range(4)
SHORTEST_GAP_S, GAP_BUCKETS_PER_E = 1e-5, 50

decode_s = njit(cache=True)(formulas.decode_s)
chunk_s = njit(cache=True)(formulas.chunk_s)


@njit(cache=True)
def _rise(heap: Ints, at: int, entry: int) -> None:
    while at and heap[(at - 1) >> 1] > entry:
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = entry


@njit(cache=True)
def _remove(heap: Ints, at: Any, left: int) -> None:
    """Takes out the entry at `at`, after which there are `left`."""
    while 2 * at + 1 < left:
        child = 2 * at + 1
        child += child + 1 < left and heap[child + 1] < heap[child]
        heap[at] = heap[child]
        at = child
    if at < left:
        _rise(heap, at, heap[left])


@njit(cache=True)
def _newest(heap: Ints, size: int) -> int:
    newest = 0
    for at in range(size):
        if heap[at] & NUMBER_MASK > heap[newest] & NUMBER_MASK:
            newest = at
    return newest


@njit(cache=True)
def _count_gaps(gaps: Floats, step_s: float, tokens: int) -> None:
    if len(gaps):
        gaps[min(len(gaps) - 1, int(math.log(max(1.0, step_s / SHORTEST_GAP_S)) * GAP_BUCKETS_PER_E))] += tokens


@njit(cache=True, error_model="numpy", nogil=True)
def run(  # noqa: C901 - the state stays in one function's registers
    steps: StepTimes,
    limits: tuple[int, int, int],
    users: int,
    lengths: Ints,
    times: Floats,
    scratch: Ints,
    totals: Floats,
    gaps: Floats,
) -> None:
    """Fills `times`, `totals` and, unless it is empty, the histogram `gaps`.

    `lengths` has rows of input, output and cached tokens. With `users` above 0 the loop is closed: that many requests
    have their arrival, and each of the others, infinite until then, arrives when one finishes.
    """
    max_batch, budget, kv_tokens = limits
    inputs, outputs, cached = lengths[0], lengths[1], lengths[2]
    heap, preempted, generated = scratch[0], scratch[1], scratch[2]
    count, finished, fresh, put_back = len(inputs), 0, 0, 0
    now_s, last_step_s, step, decoding, context = -math.inf, 0.0, 0, 0, 0
    prompt, prompt_tokens, prefilled = -1, 0, 0  # the one prompt that is partly done

    while finished < count:
        if not decoding and prompt < 0 and not put_back and times[ARRIVED, fresh] >= now_s:
            now_s, last_step_s = times[ARRIVED, fresh], 0.0

        while context + decoding + prompt_tokens > kv_tokens and decoding + (prompt >= 0) > 1:
            if prompt >= 0:
                preempted[put_back], prompt, prompt_tokens = prompt, -1, 0
            else:
                at = _newest(heap, decoding)
                victim = heap[at] & NUMBER_MASK
                generated[victim] = outputs[victim] - ((heap[at] >> NUMBER_BITS) - step)
                context -= inputs[victim] + generated[victim]
                decoding -= 1
                _remove(heap, at, decoding)
                preempted[put_back] = victim
            put_back += 1
            totals[PREEMPTIONS] += 1

        step_s, room, joined, joined_context = decode_s(steps, decoding, context), budget - decoding, 0, 0
        is_blocked, has_prompts = room <= 0, False
        while room > 0:
            if prompt < 0:
                if not put_back and (fresh == count or times[ARRIVED, fresh] > now_s):
                    break
                head = preempted[put_back - 1] if put_back else fresh
                needed = inputs[head] + generated[head]
                held = context + decoding + joined_context
                if decoding + joined >= max_batch or (decoding + joined and held + needed >= kv_tokens):
                    is_blocked = True
                    break
                if put_back:
                    put_back -= 1
                else:
                    times[STARTED, head], times[DELAY, head] = now_s, steps.overhead_s + steps.lag * last_step_s
                    fresh += 1
                prompt, prompt_tokens, prefilled = head, needed, cached[head]
                step_s += steps.prompt_s
            chunk = min(room, prompt_tokens - prefilled)
            step_s += chunk_s(steps, chunk, prefilled)
            room, prefilled, has_prompts = room - chunk, prefilled + chunk, True
            if prefilled == prompt_tokens:
                scratch[3, joined] = prompt
                joined, joined_context = joined + 1, joined_context + prompt_tokens + 1
                prompt, prompt_tokens = -1, 0

        stride, growth_s = 1, steps.context_s * decoding
        if not has_prompts:
            stride = (heap[0] >> NUMBER_BITS) - step
            if decoding > 1 and context + decoding * stride > kv_tokens:
                stride = (kv_tokens - context) // decoding
            if not is_blocked and fresh < count and times[ARRIVED, fresh] - now_s < math.inf:
                wait_s, linear_s = times[ARRIVED, fresh] - now_s, step_s - growth_s / 2
                until_arrival = 2 * wait_s / (linear_s + math.sqrt(linear_s * linear_s + 2 * growth_s * wait_s))
                if until_arrival < stride:
                    stride = int(until_arrival) + 1
        last_step_s = step_s + growth_s * (stride - 1)
        elapsed_s = stride * (step_s + last_step_s) / 2
        _count_gaps(gaps, elapsed_s / stride, decoding * stride)
        now_s, step, context = now_s + elapsed_s, step + stride, context + decoding * stride + joined_context
        totals[BUSY_S] += elapsed_s

        for at in range(joined):
            number = scratch[3, at]
            if not generated[number]:
                times[FIRST_TOKEN, number] = now_s
            _rise(heap, decoding, (step + outputs[number] - generated[number] - 1) << NUMBER_BITS | number)
            decoding += 1
        totals[MOST_SEQUENCES] = max(totals[MOST_SEQUENCES], float(decoding))
        totals[MOST_TOKENS] = max(totals[MOST_TOKENS], float(context))

        while decoding and heap[0] >> NUMBER_BITS <= step:
            number = heap[0] & NUMBER_MASK
            times[FINISHED, number] = now_s
            context -= inputs[number] + outputs[number]
            decoding -= 1
            _remove(heap, np.int64(0), decoding)
            if users and finished + users < count:
                previous_s = times[ARRIVED, finished + users - 1]
                times[ARRIVED, finished + users] = max(previous_s, now_s + times[DELAY, number])
            finished += 1
