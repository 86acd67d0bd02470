"""The algorithm of Kubernetes' HorizontalPodAutoscaler, with its default behaviour.

After kubernetes/kubernetes, pkg/controller/podautoscaler/replica_calculator.go, and autoscaling/v2's HPAScalingRules.
"""

import math
from collections import deque

SYNC_S = 15
TOLERANCE = 0.1
DOWN_WINDOW_S = 300
UP_PODS, UP_PERCENT = 4, 100  # in each 15 seconds, whichever allows more


def for_total(total: float, target: float, replicas: int) -> int:
    """An external metric with an AverageValue target, which is how KEDA hands over a query."""
    return replicas if _is_tolerated(total / (target * replicas)) else _ceil(total / target)


def for_use(use: float, target: float, ready: int, replicas: int) -> int:
    """A resource metric. On the way up, pods that are not ready count as idle."""
    ratio = use / target
    if ratio > 1 and ready < replicas:
        ratio *= ready / replicas
        return replicas if ratio < 1 or _is_tolerated(ratio) else _ceil(ratio * replicas)
    return replicas if _is_tolerated(ratio) else _ceil(ratio * ready)


class Autoscaler:
    def __init__(self, replicas: int, fewest: int, most: int) -> None:
        self.replicas, self.fewest, self.most = replicas, fewest, most
        self._wanted = deque(
            [(0, replicas)]
        )  # recommendations that no later one has reached, so the first is the highest

    def sync(self, now_s: int, wanted: int) -> int:
        """It goes down only to the highest recommendation of the last five minutes, and up only so fast."""
        recent = self._wanted
        while recent and recent[-1][1] <= wanted:
            recent.pop()
        recent.append((now_s, wanted))
        while recent[0][0] <= now_s - DOWN_WINDOW_S:
            recent.popleft()
        stable = min(max(self.replicas, wanted), recent[0][1])
        limit = max(self.replicas + UP_PODS, math.ceil(self.replicas * (1 + UP_PERCENT / 100)))
        self.replicas = max(self.fewest, min(stable, limit, self.most))
        return self.replicas


def _is_tolerated(ratio: float) -> bool:
    return abs(1 - ratio) <= TOLERANCE + 1e-9


def _ceil(amount: float) -> int:
    return math.ceil(amount - 1e-9)
