"""A pool as it was planned, beside what was seen of it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from capacity.display.units import listed, plural
from telemetry.calc.windows import HOUR_S, WINDOW_S
from telemetry.prometheus.calc.runtimes import RUNTIMES, runtime_named

KV_TOLERANCE = 0.1  # the cache's size moves a little from one start to the next
MOST_NAMED = 6
CHIP = re.compile(r"(?:gb|gh|mi|[abhltv])\d{1,3}s?")
SAME_SETTING = {"max_num_seqs": "max_batch", "kv_cache_dtype": "cache_dtype", "prefix_caching": "enable_prefix_caching"}
SWITCHES = {"on": "true", "yes": "true", "off": "false", "no": "false"}


@dataclass(frozen=True)
class Planned:
    fewest_replicas: int
    most_replicas: int
    replicas_per_machine: float
    model: str
    model_aliases: list[str]  # the names under which its classes look for it
    runtime: str
    device: str
    settings: Mapping[str, str]


@dataclass(frozen=True)
class Sighting:
    kind: str
    text: str
    start_s: int
    end_s: int


@dataclass(frozen=True)
class DriftCheck:
    aspect: str
    planned: str | None
    observed: str | None
    drifted: bool | None  # None when one side is not known, or the two cannot be compared


def checks(planned: Planned, sightings: Sequence[Sighting]) -> list[DriftCheck]:
    """Against the last window that was seen."""
    last_s = max((each.end_s for each in sightings), default=0)
    seen: dict[str, list[str]] = defaultdict(list)
    for each in sorted(sightings, key=lambda each: each.text):
        if each.end_s > last_s - WINDOW_S:
            seen[each.kind].append(each.text)
    replicas = _usual_replicas(sightings, last_s)
    return [
        _replicas(planned, replicas),
        _model(planned, seen["model"]),
        _runtime(planned.runtime, seen["runtime"], seen["release"]),
        _nodes(planned, replicas, seen["gpu_node"] or seen["node"]),
        _device(planned.device, seen["device"]),
        *_settings(planned.settings, seen["setting"]),
    ]


def _usual_replicas(sightings: Sequence[Sighting], last_s: int) -> int | None:
    """The count that held longest in the last hour, so that a rollout's few minutes are not drift."""
    held_s: dict[int, int] = defaultdict(int)
    for each in sorted(sightings, key=lambda each: -each.end_s):
        if each.kind == "replicas" and each.end_s > last_s - HOUR_S:
            held_s[int(each.text)] += each.end_s - max(each.start_s, last_s - HOUR_S)
    return max(held_s, key=held_s.__getitem__, default=None)


def _replicas(planned: Planned, observed: int | None) -> DriftCheck:
    fewest, most = planned.fewest_replicas, planned.most_replicas
    text = str(most) if fewest == most else f"{fewest} to {most}"
    if observed is None:
        return DriftCheck("Replicas", text, None, None)
    return DriftCheck("Replicas", text, str(observed), not fewest <= observed <= most)


def _model(planned: Planned, observed: list[str]) -> DriftCheck:
    """A profile's "llama-8b" is "meta-llama/Llama-3.1-8B-Instruct". A served alias such as "chat" says nothing."""
    wanted = _words(planned.model)
    verdicts = [
        False
        if wanted <= _words(name)
        else None
        if name in planned.model_aliases and not wanted & _words(name)
        else True
        for name in observed
    ]
    drifted = True if True in verdicts else False if False in verdicts else None
    return DriftCheck("Model", planned.model, _some(observed), drifted)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+|\d+(?:\.\d+)?b|\d+", name.lower()))


def _runtime(planned: str, runtimes: list[str], releases: list[str]) -> DriftCheck:
    engines = [key for key in runtimes if key in RUNTIMES and not RUNTIMES[key].is_gateway]
    observed, drifted = _some(releases or engines), None
    if (runtime := runtime_named(planned)) and engines and not runtime.is_gateway:
        version = planned.partition(" ")[2].strip().removeprefix("v")
        if engines != [runtime.key]:
            drifted = True
        elif releases or not version:
            same = re.compile(rf"{re.escape(version)}(\D.*)?")
            drifted = bool(version) and not all(same.fullmatch(each.partition(" ")[2]) for each in releases)
    return DriftCheck("Runtime", planned or None, observed, drifted)


def _nodes(planned: Planned, replicas: int | None, observed: list[str]) -> DriftCheck:
    """More machines than planned do no harm. On fewer, the loss of one takes more than the reserve allows for."""
    fewest, most = (
        math.ceil(n / planned.replicas_per_machine) for n in (planned.fewest_replicas, planned.most_replicas)
    )
    text = str(most) if fewest == most else f"{fewest} to {most}"
    if not observed:
        return DriftCheck("Nodes", text, None, None)
    needed = max(fewest, math.ceil((replicas or 0) / planned.replicas_per_machine))
    return DriftCheck("Nodes", text, f"{len(observed)} ({_some(observed)})", len(observed) < min(needed, most))


def _device(planned: str, observed: list[str]) -> DriftCheck:
    wanted, chips = set(CHIP.findall(planned.lower())), [set(CHIP.findall(name.lower())) for name in observed]
    drifted = any(each.isdisjoint(wanted) for each in chips) if wanted and chips and all(chips) else None
    return DriftCheck("Device", planned, _some(observed), drifted)


def _settings(planned: Mapping[str, str], observed: list[str]) -> Iterator[DriftCheck]:
    wanted = {_setting_name(name): value for name, value in planned.items()}
    found = defaultdict(list)
    for name, _, value in (text.partition(" = ") for text in observed):
        found[name].append(value)
    for name in sorted({*wanted, *found}):
        values, tolerance = found[name], KV_TOLERANCE if name == "kv_tokens" else 0
        reference = wanted.get(name) or (values[0] if len(values) > 1 else None)  # replicas should agree, too
        drifted = any(not _is_same(reference, value, tolerance) for value in values) if reference and values else None
        yield DriftCheck(
            f"Setting {name}", wanted.get(name), _some(values), drifted if name in wanted else drifted or None
        )


def _setting_name(name: str) -> str:
    plain = name.strip("-").replace("-", "_").lower()
    return SAME_SETTING.get(plain, plain)


def _is_same(planned: str, observed: str, tolerance: float) -> bool:
    try:
        return math.isclose(float(planned), float(observed), rel_tol=tolerance)
    except ValueError:
        return SWITCHES.get(planned.lower(), planned.lower()) == observed.lower()


def _some(names: list[str]) -> str | None:
    rest = [plural(len(names) - MOST_NAMED, "other")] if len(names) > MOST_NAMED else []
    return listed([*names[:MOST_NAMED], *rest]) or None
