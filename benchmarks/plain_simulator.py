"""The simulator's rules in plain Python, one step and one sequence at a time. Tests check the fast one against it."""

import math
from collections import deque
from dataclasses import dataclass

from planning.performance.calc.simulator import Requests
from planning.performance.calc.steps import Limits, StepTimes, chunk_s, decode_s


@dataclass
class Sequence:
    arrival_s: float
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    generated: int = 0
    to_prefill: int = 0
    delay_s: float | None = None
    first_s: float = math.nan
    last_s: float = math.nan

    @property
    def held(self) -> int:
        return self.input_tokens + self.generated


class Server:
    def __init__(self, steps: StepTimes, limits: Limits, waiting: list[Sequence]) -> None:
        self.steps, self.limits, self.waiting = steps, limits, deque(waiting)
        self.running: list[Sequence] = []
        self.now_s, self.last_step_s = -math.inf, 0.0

    def step(self) -> None:
        if not self.running and self.waiting[0].arrival_s >= self.now_s:
            self.now_s, self.last_step_s = self.waiting[0].arrival_s, 0
        while len(self.running) > 1 and self._memory() > (self.limits.kv_tokens or math.inf):
            self.waiting.appendleft(self.running.pop())
        decoding = [each for each in self.running if not each.to_prefill]
        step_s = decode_s(self.steps, len(decoding), sum(each.held for each in decoding))
        step_s += self._prefill_s(self.limits.token_budget - len(decoding))
        self.now_s, self.last_step_s = self.now_s + step_s, step_s
        for each in self.running:
            if not each.to_prefill:
                each.first_s = each.first_s if each.generated else self.now_s
                each.generated, each.last_s = each.generated + 1, self.now_s
        self.running = [each for each in self.running if each.generated < each.output_tokens]

    def _memory(self) -> int:
        """At the end of this step."""
        return sum(each.held + (not each.to_prefill) for each in self.running)

    def _prefill_s(self, room: int) -> float:
        spent_s = 0.0
        while room > 0:
            if not (self.running and self.running[-1].to_prefill):
                if not self._admit():
                    break
                spent_s += self.steps.prompt_s
            prompt = self.running[-1]
            chunk = min(room, prompt.to_prefill)
            spent_s += chunk_s(self.steps, chunk, prompt.held - prompt.to_prefill)
            room, prompt.to_prefill = room - chunk, prompt.to_prefill - chunk
        return spent_s

    def _admit(self) -> bool:
        if not self.waiting or self.waiting[0].arrival_s > self.now_s or len(self.running) >= self.limits.max_batch:
            return False
        head = self.waiting[0]
        if self.running and self._memory() + head.held + 1 > (self.limits.kv_tokens or math.inf):
            return False
        if head.delay_s is None:
            head.delay_s = self.steps.overhead_s + self.steps.lag * self.last_step_s
        head.to_prefill = head.held - head.cached_tokens
        self.running.append(self.waiting.popleft())
        return True


def step_by_step(steps: StepTimes, limits: Limits, requests: Requests) -> tuple[list[float], list[float]]:
    """Each request's TTFT and whole latency."""
    cached = requests.input_tokens * 0 if requests.cached_tokens is None else requests.cached_tokens
    rows = zip(requests.arrival_s.tolist(), requests.input_tokens, requests.output_tokens, cached, strict=True)
    sent = [Sequence(at_s, int(i), max(1, int(o)), int(min(c, i - 1))) for at_s, i, o, c in rows]
    server = Server(steps, limits, sent)
    while server.waiting or server.running:
        server.step()
    starts_s = [each.arrival_s - (each.delay_s or 0) for each in sent]
    return (
        [each.first_s - start_s for each, start_s in zip(sent, starts_s, strict=True)],
        [each.last_s - start_s for each, start_s in zip(sent, starts_s, strict=True)],
    )
