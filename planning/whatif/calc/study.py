"""A whole trial: the baseline and the change on the same draws, each sized, and what differs between them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from capacity.errors import InputError
from planning.performance.calc.highest import Z90
from planning.whatif.calc import noise
from planning.whatif.calc.arrivals import Streams, peak_start_s
from planning.whatif.calc.bench import Bench, Fit, Sized, unpriced
from planning.whatif.calc.bill import burst_of, priced
from planning.whatif.calc.cautions import cautions
from planning.whatif.calc.checks import check, problems
from planning.whatif.calc.failures import failure_of
from planning.whatif.calc.ranking import Candidate, rank
from planning.whatif.calc.results import TrialDifference, TrialFindings, TrialSide, TrialSizing
from planning.whatif.calc.setup import MAX_REPLICAS, Setup
from planning.whatif.calc.simulation import Run, work_s
from planning.whatif.calc.states import states_of
from planning.whatif.calc.tenants import tenants_of
from planning.whatif.calc.verdicts import class_results, misses
from telemetry.calc.histogram import Floats
from telemetry.calc.windows import HOUR_S

DRAWS, FEWER_DRAWS, FEWER_DRAWS_FROM = 5, 3, 300_000
MOST_POINTS = 120
POINT_S = (10, 30, 60, 300, 900, 3600, 6 * 3600, 24 * 3600)


@dataclass(frozen=True)
class Question:
    """A number of replicas that is None is the baseline's fewest."""

    streams: Streams
    baseline: Setup
    changed: Setup
    baseline_replicas: int | None
    replicas: int | None
    is_sized: bool = True
    candidates: Sequence[Candidate] = ()
    sized: Sized = unpriced


@dataclass(frozen=True)
class Side:
    """`setup` is ready to run on `replicas`, and `asked` is as it was before it was sized."""

    asked: Setup
    setup: Setup
    replicas: int
    fit: Fit | None


class Progress:
    """Tells `report` where the trial is before each run, which is also when it can be cancelled."""

    def __init__(self, report: Callable[[float, str], None], scale: float) -> None:
        self.report, self.scale = report, scale
        self.begin(0, 0, "")

    def begin(self, start: float, end: float, step: str) -> None:
        self.at, self.end, self.step = start * self.scale, end * self.scale, step

    def __call__(self) -> None:
        self.report(self.at, self.step)
        self.at += (self.end - self.at) / 6


def study(question: Question, report: Callable[[float, str], None] = lambda *_: None) -> TrialFindings:
    progress = Progress(report, 0.25 if question.candidates else 1)
    bench, question = _prepared(question, progress)
    is_same = (question.baseline, question.baseline_replicas) == (question.changed, question.replicas)
    progress.begin(0, 0.15, "Finding the fewest replicas for the baseline")
    before = _side(bench, question.baseline, question.baseline_replicas, question.is_sized)
    progress.begin(0.15, 0.3, "Finding the fewest replicas for the change")
    replicas = question.replicas or before.replicas
    after = before if is_same else _side(bench, question.changed, replicas, question.is_sized, before)

    progress.begin(0.3, 0.5, "Simulating both sides")
    edges_s, own = _edges_s(bench), len(question.changed.own)
    sizing = _sizing(bench, after)
    baseline_sizing = sizing if after.asked == before.asked or before.fit is None else priced(bench, before.fit)
    baseline_run = bench.run(before.setup, before.replicas)
    run = baseline_run if is_same else bench.run(after.setup, after.replicas)
    baseline_classes, classes = class_results(baseline_run, edges_s), class_results(run, edges_s)
    findings = TrialFindings(
        policy=after.setup.policy,
        replicas=after.replicas,
        classes=classes[:own],
        sizing=sizing,
        baseline=TrialSide(before.setup.policy, before.replicas, baseline_classes[:own], baseline_sizing),
        times_s=edges_s[:-1].tolist(),
        rate_by_time=_rates(run, edges_s),
        draws=1,
        differences=[],
        split={service.name: service.reserved for service in after.setup.own if service.reserved},
        neighbours=classes[own:],
        states=states_of(run, edges_s),
        burst=burst_of(run),
        tenants=tenants_of(bench, baseline_run, run, question.streams.tenants),
        failure=failure_of(bench, run, _without_reserve(bench, after), None if is_same else baseline_run),
        ranking=[],
        warnings=list(cautions(run, classes, sizing, question.streams.length_s)),
    )
    del baseline_run, run  # each is as large as the traffic
    if not is_same:
        draws = FEWER_DRAWS if len(bench.arrivals) > FEWER_DRAWS_FROM else DRAWS
        differences = _differences(question.streams, bench, (before, after), findings, draws, progress)
        findings = replace(findings, draws=draws, differences=differences)
    if question.candidates:
        progress.scale, step = 1, 0.75 / len(question.candidates)
        ranking = rank(
            bench,
            replace(bench, arrivals=question.streams.draw(1)),
            question.candidates,
            lambda done, name: progress.begin(0.25 + 0.75 * done, 0.25 + 0.75 * done + step, f"Trying: {name}"),
        )
        findings = replace(findings, ranking=ranking)
    return findings


def _prepared(question: Question, progress: Progress) -> tuple[Bench, Question]:
    """Draws the traffic, and settles what depends on it: when the peak is, and which neighbours miss anyway."""
    bench, changed = Bench(question.streams.draw(), progress, sized=question.sized), question.changed
    own = bench.arrivals[bench.arrivals["workload"] < len(changed.own)]
    if not len(own):
        raise InputError("The pool gets under one request in that stretch. Choose a longer or busier one.")
    if changed.failure:
        start_s = peak_start_s(own, work_s(changed.server, own))
        question = replace(question, baseline=_from(question.baseline, start_s), changed=_from(changed, start_s))
    if len(own) < len(bench.arrivals):
        neighbours = bench.only(bench.arrivals["workload"] >= len(changed.own))
        alone = neighbours.run(replace(question.baseline, policy="shared", failure=None), 1)
        bench = replace(bench, excused=frozenset(miss.name for miss in misses(alone)))
    return bench, question


def _from(setup: Setup, start_s: float) -> Setup:
    return replace(setup, failure=setup.failure and replace(setup.failure, start_s=start_s))


def _side(bench: Bench, asked: Setup, replicas: int | None, is_sized: bool, like: Side | None = None) -> Side:
    check(asked, replicas)
    near = like.fit if like and "separate" not in (asked.policy, like.asked.policy) else None
    fit = bench.fewest(asked, near) if is_sized or replicas is None else None
    if replicas is None:
        if fit is None or fit.replicas is None:
            raise InputError(f"The pool states no replicas, and no number holds its targets. {fit and fit.reason}")
        replicas = fit.replicas
    setup = asked
    if asked.smaller_share:
        setup = replace(asked, annexes=(fit or bench.size_smaller(asked)).setup.annexes)
    return Side(asked, bench.split(setup, replicas, fit), replicas, fit if is_sized else None)


def _sizing(bench: Bench, side: Side) -> TrialSizing | None:
    if side.fit is None:
        return None
    sizing = priced(bench, side.fit)
    if (fewest := side.fit.replicas) is None:
        return sizing
    low, high = (bench.fewest(replace(side.asked, sigmas=sigmas), side.fit).replicas for sigmas in (-Z90, Z90))
    sizing = replace(sizing, range=(min(low or fewest, fewest), high and max(high, fewest)))
    time_s = bench.arrivals["time_s"]
    if time_s[-1] - time_s[0] < 2 * HOUR_S or side.asked.failure:
        return sizing
    start_s = peak_start_s(bench.arrivals, work_s(side.asked.server, bench.arrivals), HOUR_S)
    hour = bench.only((time_s >= start_s) & (time_s < start_s + HOUR_S))
    return replace(sizing, in_busiest_hour=hour.fewest(side.asked, side.fit).replicas)


def _without_reserve(bench: Bench, side: Side) -> Run | None:
    fewer = side.replicas - int(side.setup.packing.reserve_at(side.replicas))
    setup = replace(side.asked, annexes=side.setup.annexes)
    if setup.policy == "separate":
        setup = setup.with_reserved([0] * len(setup.own))
    if setup.failure is None or not 0 < fewer < side.replicas or any(problems(setup, fewer)):
        return None
    return bench.run(bench.split(setup, fewer, Fit(side.setup, side.replicas)), fewer)


def _differences(
    streams: Streams, shown: Bench, sides: tuple[Side, Side], findings: TrialFindings, draws: int, progress: Progress
) -> list[TrialDifference]:
    before, after = sides
    classes = [(findings.baseline.classes, findings.classes)]
    is_resized = bool(before.fit and after.fit and before.fit.replicas != after.fit.replicas)
    fewest: list[noise.Pair] = [(before.fit.replicas, after.fit.replicas)] if before.fit and after.fit else []
    for number in range(1, draws):
        progress.begin(0.5 + (number - 1) / (draws - 1) / 2, 0.5 + number / (draws - 1) / 2, "Measuring the noise")
        bench = replace(shown, arrivals=streams.draw(number))
        first, second = (class_results(bench.run(side.setup, side.replicas), np.zeros(1)) for side in sides)
        classes.append((first, second))
        if is_resized:
            fewest.append(_fewest_again(bench, before, after))
    return [*([noise.replicas_difference(fewest)] if fewest else []), *noise.class_differences(classes)]


def _fewest_again(bench: Bench, before: Side, after: Side) -> noise.Pair:
    """Only which side needs fewer matters. If a number between them still parts the two, they keep their order."""
    assert before.fit and after.fit
    fewer, more = sorted((before.fit, after.fit), key=lambda fit: fit.replicas or MAX_REPLICAS + 1)
    is_split = any(service.reserved for service in (*fewer.setup.own, *more.setup.own))
    if fewer.replicas and more.replicas and not is_split:
        between = (fewer.replicas + more.replicas) // 2
        if not bench.misses(fewer.setup, between) and bench.misses(more.setup, between):
            return before.fit.replicas, after.fit.replicas
    return bench.fewest(before.asked, before.fit).replicas, bench.fewest(after.asked, after.fit).replicas


def _edges_s(bench: Bench) -> Floats:
    first_s, last_s = bench.arrivals["time_s"][[0, -1]]
    step_s = next(step_s for step_s in POINT_S if (last_s - first_s) / step_s < MOST_POINTS)
    return np.arange(first_s // step_s, last_s // step_s + 2) * step_s


def _rates(run: Run, edges_s: Floats) -> list[float | None]:
    own = run.arrivals["time_s"][run.arrivals["workload"] < len(run.setup.own)]
    return list((np.histogram(own, edges_s)[0] / np.diff(edges_s)).round(3).tolist())
