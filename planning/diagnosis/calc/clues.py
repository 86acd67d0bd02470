"""What a cause leaves behind.

A clue's strength is about the logarithm of the capacity that its cause took, so that clues can be weighed against each
other. Queues, KV use and batch sizes rise under nearly every cause, and so count for little or nothing.
"""

import math
from dataclasses import dataclass

BASE = 0.1  # of any change that is beyond noise


@dataclass(frozen=True)
class Clue:
    cause: str
    strength: float
    evidence: list[str]
    explains: tuple[str, ...] = ()  # causes whose clues are then only its symptoms


def strength(factor: float) -> float:
    return BASE + math.log(min(max(factor, 1), 20))
