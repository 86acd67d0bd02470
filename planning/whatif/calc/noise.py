"""Whether a difference between two sides is more than chance.

Both sides are run on each of several draws of the traffic. A difference is real if the 95% interval of its mean over
those pairs leaves out zero, on the side of the draw that is shown.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from planning.whatif.calc.results import TrialClass, TrialDifference, Verdict

SMALLEST_RATIO = 0.01  # a latency that moves by less than this has not moved
Pair = tuple[float | None, float | None]


def metrics_of(result: TrialClass) -> dict[str, float | None]:
    latencies = {
        f"{metric}_{name}": value
        for metric in ("ttft", "tpot", "e2e")
        for name, value in vars(getattr(result, metric)).items()
    }
    rejected = result.rejected / result.arrived if result.arrived else None
    return {"in_target_share": result.in_target_share, "rejected_share": rejected, **latencies}


def class_differences(draws: Sequence[tuple[list[TrialClass], list[TrialClass]]]) -> list[TrialDifference]:
    """Each draw is the baseline's classes and the changed ones. The first is the one shown."""
    differences = []
    for number, shown in enumerate(draws[0][1]):
        measured = [(metrics_of(baseline[number]), metrics_of(changed[number])) for baseline, changed in draws]
        for metric in measured[0][0]:
            pairs = [(baseline[metric], changed[metric]) for baseline, changed in measured]
            differences.append(TrialDifference(shown.name, metric, *pairs[0], _verdict(metric, pairs)))
    return differences


def replicas_difference(pairs: Sequence[Pair]) -> TrialDifference:
    """Whole numbers are too coarse for an interval, so every draw must agree. None is more than any number."""
    signs = {np.sign((changed or 10**9) - (baseline or 10**9)) for baseline, changed in pairs}
    verdict: Verdict = "better" if signs == {-1} else "worse" if signs == {1} else "noise"
    return TrialDifference(None, "fewest_replicas", *pairs[0], verdict)


def _verdict(metric: str, pairs: Sequence[Pair]) -> Verdict:
    known = np.array([pair for pair in pairs if None not in pair], float)
    if None in pairs[0] or len(known) < 2:
        return "noise"
    if metric.endswith("share"):
        changes, smallest = known[:, 1] - known[:, 0], 0.0
    else:
        changes, smallest = np.diff(np.log(known + 1e-6))[:, 0], SMALLEST_RATIO
    margin = stdtrit(len(changes) - 1, 0.975) * changes.std(ddof=1) / math.sqrt(len(changes))
    if abs(changes.mean()) <= max(margin, smallest) or changes[0] * changes.mean() <= 0:
        return "noise"
    return "better" if (changes[0] > 0) == (metric == "in_target_share") else "worse"
