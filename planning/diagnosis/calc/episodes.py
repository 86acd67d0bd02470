"""Each stretch of missed targets, with its likeliest cause."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from capacity.display.units import duration, listed, plural
from capacity.times import moment_at
from planning.diagnosis.calc import fleet_clues, releases, traffic_clues
from planning.diagnosis.calc.clues import Clue
from planning.diagnosis.calc.contrast import FEWEST_PEERS, Contrast
from planning.diagnosis.calc.history import History, Places
from planning.diagnosis.calc.misses import Misses
from planning.diagnosis.calc.remedies import REMEDIES
from planning.diagnosis.calc.results import CauseFinding, MissEpisode

LOOKS = (
    traffic_clues.demand,
    traffic_clues.surge,
    traffic_clues.longer_requests,
    traffic_clues.cache_misses,
    traffic_clues.noisy_class,
    fleet_clues.lost_capacity,
    fleet_clues.host_cpu,
    fleet_clues.thermal_or_power,
    fleet_clues.storage_or_network,
    releases.rolled_out,
    releases.rolled_back,
    fleet_clues.imbalance,
    fleet_clues.kv_pressure,
)
# The signals that could have shown a cause: any one of each group will do.
NEEDED = {
    "GPU use": ("gpu_use",),
    "CPU use": ("cpu_use", "cpu_cores", "cpu_throttled"),
    "GPU clocks and heat": ("gpu_clock_mhz", "gpu_temperature_c", "gpu_throttled"),
    "disks and network": ("disk_busy", "disk_bytes_per_s", "network_bytes_per_s"),
    "KV use": ("kv_use",),
    "cache hits": ("cache_hit",),
}
PART = 3  # windows: the shortest part of a stretch that can have a cause of its own
PLAIN = 0.3  # the strength that it needs
CLEAR = 0.19  # a clue below this is a hint
WORTH_ACTING_S = 900


@dataclass(frozen=True)
class Sources:
    """Evidence that is dear, and so is asked for only when it is needed."""

    replica_rate: Callable[[], float | None] = lambda: None
    tenant_work: Callable[[int, int], Mapping[str, float]] = lambda start_s, end_s: {}


def episodes_of(history: History, misses: Misses, start_s: int, sources: Sources) -> list[tuple[MissEpisode, Places]]:
    """Those that reach past `start_s`, each with its windows from then on. Earlier windows serve as evidence."""
    found = []
    for stretch in (each for each in misses.stretches if history.end_s[each[-1]] > start_s):
        for places in _by_cause(Contrast(history, misses, stretch)):
            if len(shown := places[history.end_s[places] > start_s]):
                found.append((_episode(Contrast(history, misses, places), shown, sources), shown))
    return found


def _clues(seen: Contrast) -> list[Clue]:
    return [clue for look in LOOKS if (clue := look(seen))]


def _ranked(clues: list[Clue]) -> list[Clue]:
    explained = {cause for clue in clues for cause in clue.explains}
    return sorted((clue for clue in clues if clue.cause not in explained), key=lambda clue: -clue.strength)


def _by_cause(seen: Contrast) -> Iterator[Places]:
    """Cuts a stretch where the cause that began it is gone and another has taken over."""

    def look(places: Places) -> tuple[str | None, set[str]]:
        """Its cause, if that is plain, and every cause that has a clue."""
        clues = _clues(Contrast(seen.history, seen.misses, places))
        return next((c.cause for c in _ranked(clues) if c.strength >= PLAIN), None), {clue.cause for clue in clues}

    places = seen.places
    while len(places) >= 2 * PART:
        reach = max(PART, min(len(places) // 3, 2 * PART))
        (first, early), (last, late) = look(places[:reach]), look(places[-reach:])
        if not first or not last or first in late or last in early or last in fleet_clues.UNEVEN:
            break
        low, high = PART - 1, len(places) - PART  # the first cause holds at `low`, and not at `high`
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if first in look(places[middle - 1 : middle + 2])[1] else (low, middle)
        yield places[:high]
        places = places[high:]
    yield places


def _episode(whole: Contrast, shown: Places, sources: Sources) -> MissEpisode:
    history, misses = whole.history, whole.misses
    seen, clues = whole, _weighed(whole, sources)
    if len(whole.places) >= 2 * PART and not (clues and clues[0].strength >= CLEAR):
        # A short blow leaves a backlog that takes far longer to clear, so the cause may show only at the start.
        onset = Contrast(history, misses, whole.places[: max(2, min(len(whole.places) // 4, PART))])
        if (early := _weighed(onset, sources)) and early[0].strength >= PLAIN:
            seen, clues = onset, early
    cause = clues[0].cause if clues else "unknown"
    evidence = [*clues[0].evidence] if clues else _no_evidence(seen)
    if steady := traffic_clues.steady(seen) if cause not in ("demand", "noisy_neighbour") else []:
        evidence.append(f"There was little change in {listed(steady)}.")
    helps = REMEDIES[cause].replicas_help
    if len(seen.healthy) < FEWEST_PEERS and sources.replica_rate() == 0:
        helps = False
        evidence.append("The profile misses these targets at every load, so no number of replicas can hold them.")
    elif helps is not False and seen.had_room:
        helps = False
        evidence.append("Nothing queued and batches were no larger than usual, so more replicas would not have helped.")
    return MissEpisode(
        start=moment_at(history.start_s[shown[0]]),
        end=moment_at(history.end_s[shown[-1]]),
        cause=cause,
        evidence=evidence,
        remedy=REMEDIES[cause].advice,
        replicas_help=helps,
        also=list(dict.fromkeys(clue.cause for clue in clues[1:] if clue.strength >= CLEAR and clue.cause != cause)),
        targets=list(dict.fromkeys(check.target for check in misses.checks_missed(shown))),
        missed_s=int(history.length_s[shown].sum()),
        late_requests=round(misses.late[shown].sum()),
    )


def _weighed(seen: Contrast, sources: Sources) -> list[Clue]:
    clues, history = _clues(seen), seen.history
    if len(seen.healthy) < FEWEST_PEERS:
        clues += filter(None, [traffic_clues.beyond_the_curve(seen, sources.replica_rate() or 0)])
    elif any(clue.cause in ("demand", "longer_requests") for clue in clues):
        spans = ((int(history.start_s[p[0]]), int(history.end_s[p[-1]])) for p in (seen.places[:24], seen.before))
        clues += filter(None, [traffic_clues.noisy_tenant(*(sources.tenant_work(*span) for span in spans))])
    return _ranked(clues)


def _no_evidence(seen: Contrast) -> list[str]:
    evidence = ["No signal changed enough to explain it."]
    if len(seen.healthy) < FEWEST_PEERS:
        evidence = ["There is no time in target to compare it with."]
    elif (pace := seen["pace"]).rose(1.15):
        evidence.append(f"A token took {duration(pace.now)}, against {duration(pace.usual)} at like load.")
    if seen.gpu_use.fell(0.85):
        evidence.append("The GPUs were less busy than usual, so something kept work from them.")
    columns = seen.history
    unseen = [
        label for label, names in NEEDED.items() if not any(np.isfinite(columns[n][seen.places]).any() for n in names)
    ]
    return evidence + ([f"Nothing reports {listed(unseen)}."] if unseen else [])


def findings_of(name: str, episodes: list[tuple[MissEpisode, Places]], misses: Misses) -> list[CauseFinding]:
    """One for each cause that cost a quarter of an hour or more, worst first."""
    findings = []
    for cause in dict.fromkeys(episode.cause for episode, _ in episodes):
        own = [(episode, places) for episode, places in episodes if episode.cause == cause]
        missed_s, late = sum(e.missed_s for e, _ in own), sum(e.late_requests for e, _ in own)
        if missed_s < WORTH_ACTING_S:
            continue
        worst, places = max(own, key=lambda pair: pair[0].late_requests)
        check, remedy = next(iter(misses.checks_missed(places) or misses.checks)), REMEDIES[cause]
        summary = f"{name} missed its targets for {duration(missed_s)}, in {plural(len(own), 'episode')}, because"
        findings.append(
            CauseFinding(
                class_=name,
                cause=cause,
                title=remedy.action.format(name),
                evidence=" ".join([f"{summary} {remedy.because}.", *worst.evidence]),
                remedy=remedy.advice,
                kind=remedy.kind,
                replicas_help=worst.replicas_help,
                episodes=len(own),
                missed_s=missed_s,
                late_requests=late,
                metric=check.metric,
                goal=check.goal,
            )
        )
    return sorted(findings, key=lambda finding: -finding.late_requests)
