"""A release as the cause."""

import numpy as np

from capacity.display.units import duration
from planning.diagnosis.calc.clues import Clue
from planning.diagnosis.calc.contrast import Contrast, at_like_load
from planning.diagnosis.calc.history import Places, median

JUST_BEFORE_S = 1800


def rolled_out(seen: Contrast) -> Clue | None:
    """The release before served this load in target, and this one has not."""
    history, first = seen.history, int(seen.places[0])
    found = _rollout(seen)
    if found is None:
        return None
    at, old, new, what = found
    load, level = seen.load, median(seen.load[seen.places])
    age_s = max(0, history.start_s[first] - history.start_s[at])
    is_fresh = age_s <= max(JUST_BEFORE_S, history.length_s[first])
    held_old, held_new = (int((load[places] >= 0.95 * level).sum()) for places in (old, new))
    was, now, _ = at_like_load(history["pace"], load, old, new)
    if not now > 0:
        was, now, _ = at_like_load(history["pace"], load, old, seen.places)
    is_slower = now >= 1.1 * was > 0
    is_cleared = held_new > max(3, len(seen.places) / 2) and not (is_fresh or is_slower)
    if is_cleared or not (is_fresh or (is_slower and held_old) or (held_old >= 3 and not held_new)):
        return None
    evidence = [f"{what} {f'{duration(age_s)} before' if age_s else 'as the misses began'}."]
    evidence += [f"At like load a token took {duration(now)}, against {duration(was)} before."] if is_slower else []
    evidence += ["The same load was served in target before it."] if held_old else []
    weight = 0.24 if is_fresh else 0.11 if held_new > len(seen.places) else 0.2
    return Clue("release", weight, evidence, ("kv_pressure",) if is_fresh and is_slower else ())


def _rollout(seen: Contrast) -> tuple[int, Places, Places, str] | None:
    """Where the release that was running began, the healthy windows before it and on it, and what happened."""
    history, healthy, labels = seen.history, seen.healthy, seen.history.release
    middle = int(seen.places[len(seen.places) // 2])
    current = str(labels[middle])
    others = np.flatnonzero((labels[:middle] != current) & (labels[:middle] != ""))
    if current and len(others):
        at, old = int(others[-1]) + 1, healthy[(healthy <= others[-1]) & (labels[healthy] != current)]
        if not len(old) or at > seen.places[0] + max(3, len(seen.places) // 3):
            return None
        previous = next((str(label) for label in labels[old[::-1]] if label and ", " not in label), "another")
        return at, old, healthy[labels[healthy] == current], f"The release changed from {previous} to {current}"
    # With no label, the only trace of a rollout is that every replica started anew.
    first, last = int(seen.places[0]), int(seen.places[:3][-1])
    near = np.flatnonzero(history.start_s[: last + 1] >= history.start_s[first] - JUST_BEFORE_S)
    starts = np.nan_to_num(history["starts"][near])
    if current or not starts.sum() >= 0.75 * seen.replicas.now > 0 or not 0.9 < seen.replicas.factor < 1.1:
        return None
    at = int(near[np.argmax(starts > 0)])
    return at, healthy[healthy < at], healthy[:0], "The replicas were replaced or restarted"


def rolled_back(seen: Contrast) -> Clue | None:
    """The misses ended with their release, which had not served this load in target, and the next one did."""
    labels, last = seen.history.release, int(seen.places[-1])
    current, following = str(labels[seen.places[len(seen.places) // 2]]), str(labels[last : last + 4][-1])
    held = labels[seen.healthy[seen.load[seen.healthy] >= 0.9 * median(seen.load[seen.places])]]
    if not (current and following) or current in held or following not in held:
        return None
    return Clue("release", 0.2, [f"The misses ended when the release changed from {current} to {following}."])
