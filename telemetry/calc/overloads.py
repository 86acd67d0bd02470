"""Overloads: stretches in which requests queued for long or were turned away."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from telemetry.calc.signals import State
from telemetry.calc.targets import Targets
from telemetry.calc.windows import WINDOW_S, Window

LEAST_QUEUE_S = 0.05
REJECTED_SHARE, LEAST_REJECTED = 0.01, 3
WAITING_SHARE = 0.1  # of the running requests; by Little's law, a wait of a tenth of the time in service
JOIN_S = WINDOW_S  # one calm window does not end an overload
SHORT_S = 900
SURGE, CALM, BLAME = 1.5, 1.2, 0.75


@dataclass(frozen=True)
class Pressure:
    """A window that may be part of an overload, whatever the targets are. Every field is a stored column."""

    start_s: int
    length_s: int
    is_certain: bool  # its rejections or its backlog make it one under any target
    arrived: float | None = None
    rejected: float | None = None
    queue_mean_s: float | None = None
    queue_longest_s: float | None = None  # at least
    waiting: float | None = None


def window_pressure(window: Window) -> Pressure | None:
    tally, queue = window.tally, window.tally.histograms.get("queue")
    rejects = (tally.rejected or 0) >= max(LEAST_REJECTED, REJECTED_SHARE * (tally.arrived or 0))
    mean_s = queue.mean if queue else None
    if not rejects and (mean_s or 0) < LEAST_QUEUE_S:
        return None
    longest_s = max(float(queue.buckets[:, 0].max()), mean_s or 0) if queue and queue.count else None
    return Pressure(window.start_s, window.length_s, rejects, tally.arrived, tally.rejected, mean_s, longest_s)


def state_pressure(state: State) -> Pressure | None:
    waiting = state.values.get("waiting", 0)
    if waiting < max(1, state.values.get("replicas", 1), WAITING_SHARE * state.values.get("running", 0)):
        return None
    return Pressure(state.start_s, state.length_s, is_certain=True, waiting=waiting)


def queue_limit_s(targets: Targets) -> float:
    """The mean wait that counts as an overload: the queue's own target, half the first token's, or a second."""
    limits_s = targets.limits_s()
    return max(LEAST_QUEUE_S, limits_s.get("queue", limits_s.get("ttft", 2) / 2))


def episodes(pressures: Iterable[Pressure]) -> list[list[Pressure]]:
    found: list[list[Pressure]] = []
    end_s = 0
    for pressure in sorted(pressures, key=lambda each: each.start_s):
        if not found or pressure.start_s - end_s > JOIN_S:
            found.append([])
        found[-1].append(pressure)
        end_s = max(end_s, pressure.start_s + pressure.length_s)
    return found


def mean_wait_s(episode: Sequence[Pressure]) -> float | None:
    known = [(each.queue_mean_s, each.arrived or 1) for each in episode if each.queue_mean_s is not None]
    return sum(mean_s * weight for mean_s, weight in known) / sum(weight for _, weight in known) if known else None


def culprit(loads: Mapping[str, tuple[float, float]]) -> str | None:
    """The class that surged while the rest of its pool did not. Each has its load before, and in, the overload."""
    if len(loads) < 2:
        return None
    rises = {name: max(0, during - before) for name, (before, during) in loads.items()}
    name = max(rises, key=rises.__getitem__)
    before, during = loads[name]
    others_before, others_during = (sum(load[side] for n, load in loads.items() if n != name) for side in (0, 1))
    is_alone = others_during <= CALM * others_before and rises[name] >= BLAME * sum(rises.values())
    return name if rises[name] and during >= SURGE * before and is_alone else None
