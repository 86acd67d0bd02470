"""Causes in the work that arrived."""

import math
from collections.abc import Mapping

import numpy as np

from capacity.display.units import count, number, rate, share
from planning.diagnosis.calc.clues import Clue, strength
from planning.diagnosis.calc.contrast import Change, Contrast
from planning.diagnosis.calc.history import median, quantile, ratio

CROWDING = ("kv_pressure",)


def demand(seen: Contrast) -> Clue | None:
    """A load that the class has seldom or never served in target.

    A saturated runtime counts only what it manages to take, so the load need not be far above the healthy ones.
    """
    load, healthy = seen.load, seen.healthy
    usual = seen.of(load, healthy)
    level, held = usual.now, quantile(load[healthy], 0.98)
    as_high = load >= level
    is_rare = (as_high & seen.misses.healthy).sum() <= 0.35 * (as_high & seen.misses.judged).sum()
    is_high = usual.rose(1.08) or (level >= 1.08 * usual.usual and level >= 0.98 * held)
    # At a daily peak any fault meets the highest load. If load were the cause, more would be waiting than just before.
    is_calm = seen.had_room or seen.of(seen.history["waiting"], seen.before).factor < 1.3
    if not (is_rare and is_high) or (level < 1.1 * held and is_calm):
        return None
    each = " for each replica" if seen.history.has("replicas") else ""
    evidence = (
        f"Requests came at {rate(level)}{each}, against {rate(usual.usual)} usually. "
        f"The targets have held up to about {rate(held)}."
    )
    return Clue("demand", strength(level / held if held > 0 else math.inf), [evidence])


def surge(seen: Contrast) -> Clue | None:
    """Requests leapt as the misses began, if only to a load that has been served when it came slowly."""
    rates, last = seen.history["request_rate"], seen.before[-6:]
    if not len(last) or last[-1] > seen.places[0]:
        return None
    whole = seen.of(rates, last)
    if not (whole.rose(1.4) and median(rates[seen.places[:3]]) >= 1.4 * whole.usual):
        return None
    evidence = f"Requests leapt from {rate(whole.usual)} to {rate(whole.now)} as the misses began."
    return Clue("demand", 0.16, [evidence], CROWDING)


def beyond_the_curve(seen: Contrast, replica_rate: float) -> Clue | None:
    level = median(seen.load[seen.places])
    if not (seen.history.has("replicas") and 0 < replica_rate < level):
        return None
    evidence = f"Requests came at {rate(level)} for each replica, and one holds the targets up to {rate(replica_rate)}."
    return Clue("demand", strength(level / replica_rate), [evidence])


def longer_requests(seen: Contrast) -> Clue | None:
    sides = {"Prompts": seen["input_tokens"], "Answers": seen["output_tokens"]}
    longer = {name: change for name, change in sides.items() if change.rose(1.2)}
    if not longer:
        return None
    factor = sum(change.factor if change.factor > 0 else 1 for change in sides.values()) / 2
    evidence = [
        f"{name} averaged {count(c.now)} tokens, against {count(c.usual)} usually." for name, c in longer.items()
    ]
    return Clue("longer_requests", strength(factor), evidence, CROWDING if factor >= 1.2 else ())


def cache_misses(seen: Contrast) -> Clue | None:
    hits, prompts = seen["cache_hit"], seen["input_tokens"]
    if not hits.fell(by=0.08):
        return None
    if prompts.rose(1.2) and hits.factor * prompts.factor > 0.75:
        return None  # as many tokens hit as ever, in longer prompts
    if hits.factor > 0.6 and seen["kv_use"].now >= 0.9 and seen["preemptions"].rose(2):
        return None  # a full KV cache evicts prefixes
    fresh = (1 - hits.now) / max(1 - hits.usual, 0.02)
    evidence = (
        f"The prefix cache served {share(hits.now)} of prompt tokens, against {share(hits.usual)} usually, "
        f"so each prompt took {number(fresh, 2)} times the work."
    )
    return Clue("cache_misses", strength((1 + fresh) / 2), [evidence], CROWDING)


def noisy_class(seen: Contrast) -> Clue | None:
    """Another class on the same replicas grew, by itself and beyond what it sends while the targets hold."""
    own, others = seen.history["work"], seen.history.neighbours
    own_change, clues = seen.of(own), []
    total = seen.of(own + sum(np.nan_to_num(work) for work in others.values()))
    for name, work in others.items():
        work = np.nan_to_num(work)  # a class that was not running sent nothing
        change, beside = seen.of(work), seen.of(ratio(work, own))
        added = change.now - change.usual
        is_unusual = change.now > quantile(work[seen.healthy], 0.9) and change.rose(1.3) and beside.rose(1.3)
        is_unusual &= change.now > 1.2 * quantile(work[seen.healthy], 0.98) or seen.of(work, seen.before).rose(1.3)
        if is_unusual and added > max(0.1 * total.usual, own_change.now - own_change.usual):
            evidence = (
                f"{name}, on the same replicas, sent {_times(change)}, while this class sent {_times(own_change)}."
            )
            # It is the weaker for being indirect: the class's own signals come first.
            clues.append(Clue("noisy_neighbour", min(strength(1 + added / total.usual), 0.35), [evidence], CROWDING))
    return max(clues, key=lambda clue: clue.strength, default=None)


def noisy_tenant(now: Mapping[str, float], usual: Mapping[str, float]) -> Clue | None:
    """From each tenant's work a second. One that was not the bulk of the class brought nearly all that was added."""
    total_now, total_usual = sum(now.values()), sum(usual.values())
    if len(now.keys() | usual.keys()) < 2 or not total_now > 1.15 * total_usual > 0:
        return None
    name = max(now, key=lambda tenant: now[tenant] - usual.get(tenant, 0))
    was = usual.get(name, 0)
    if not name or now[name] - was < 0.8 * (total_now - total_usual) or was > 0.7 * total_usual:
        return None
    evidence = (
        f"The tenant {name} sent {share(now[name] / total_now)} of the work, against {share(was / total_usual)} "
        "before, and the others sent about as much as ever."
    )
    explained = ("demand", "longer_requests", *CROWDING)
    return Clue("noisy_neighbour", strength(total_now / total_usual), [evidence], explained)


def _times(change: Change) -> str:
    return f"{number(change.factor, 2)} times its usual work" if math.isfinite(change.factor) else "work that is new"


def steady(seen: Contrast) -> list[str]:
    """What did not change, which rules causes out."""
    names = {
        "request_rate": "the request rate",
        "input_tokens": "prompt length",
        "output_tokens": "answer length",
        "cache_hit": "cache hits",
    }
    return [label for name, label in names.items() if 0.9 < seen[name].factor < 1.1]
