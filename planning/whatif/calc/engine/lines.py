"""Doubly linked lists of requests."""

from typing import Any

from planning.whatif.calc.engine.jit import part
from planning.whatif.calc.engine.records import NONE, Records


@part
def insert_after(requests: Records, line: Any, before: int, index: int) -> None:
    """At the head if `before` is NONE."""
    after = line.head if before == NONE else requests[before].after
    requests[index].before, requests[index].after = before, after
    if before == NONE:
        line.head = index
    else:
        requests[before].after = index
    if after == NONE:
        line.tail = index
    else:
        requests[after].before = index
    line.length += 1
    line.tokens += requests[index].input


@part
def remove(requests: Records, line: Any, index: int) -> None:
    before, after = requests[index].before, requests[index].after
    if before == NONE:
        line.head = after
    else:
        requests[before].after = after
    if after == NONE:
        line.tail = before
    else:
        requests[after].before = before
    line.length -= 1
    line.tokens -= requests[index].input
