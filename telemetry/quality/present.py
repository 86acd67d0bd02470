"""Quality as sections."""

from collections.abc import Sequence

from capacity.display.blocks import Block, Cell, Section, Tone, table
from capacity.display.units import listed, number
from telemetry.calc.quality import Standing
from telemetry.quality.results import ProfileQuality, QualityOverview, ReleaseComparison
from telemetry.readers.inspection import scores_table

TONES: dict[str, Tone] = {"above": "good", "better": "good", "below": "bad", "worse": "bad", "not comparable": "warn"}
STANDING = ["Floor", ("Score", "number"), ("Standard error", "number"), "Standing"]


def _badge(verdict: str, note: str = "") -> Cell:
    return Cell(verdict, tone=TONES.get(verdict, "quiet"), note=note)


def _cells(standing: Standing) -> list[object]:
    note = "within noise of the floor" if standing.is_close else ""
    return [standing.floor, standing.score, standing.stderr, _badge(standing.verdict, note)]


def standings_section(standings: Sequence[Standing]) -> Section:
    """Of the releases that served one class."""
    if not standings:
        return Section("Quality", "The class has no pool, so its release is unevaluated.", "quiet")
    worst = min(standings, key=lambda standing: ("below", "unevaluated", "above").index(standing.verdict))
    releases = table("Releases", ["Profile", *STANDING], [[each.profile, *_cells(each)] for each in standings])
    return Section("Quality", worst.reason, TONES.get(worst.verdict, "warn"), blocks=[releases])


def overview_section(overview: QualityOverview) -> Section:
    pairs = [pair for profile in overview.profiles for pair in profile.classes]
    pairs.sort(key=lambda pair: (pair.class_, not pair.is_serving))
    rows = [[pair.class_, pair.standing.profile, pair.is_serving, *_cells(pair.standing)] for pair in pairs]
    empty = "No class with a pool has a quality floor. Edit a class to give it one, such as gsm8k >= 0.75."
    floors = table("Floors", ["Class", "Profile", ("Serving it", "yes_no"), *STANDING], rows, empty=empty)
    scores = [[p.name, s.name, s.value, s.stderr, s.samples] for p in overview.profiles for s in p.scores]
    columns = ["Profile", "Evaluation", ("Score", "number"), ("Standard error", "number"), ("Samples", "count")]
    note = f"Unevaluated: {listed(names)}." if (names := [p.name for p in overview.profiles if not p.scores]) else ""
    empty = "No scores yet. Import lm-evaluation-harness results, or enter a score."
    blocks: list[Block] = [floors, table("Scores", columns, scores, empty=empty, note=note if scores else "")]
    method = [
        "A release is a profile. Work on one below its class's floor is no service unit; unevaluated work counts.",
        "The newest result for a task, metric and filter stands. Where a floor fits several, the worst decides.",
    ]
    return Section("", *_overview_answer(overview), blocks=blocks, method=method)


def _overview_answer(overview: QualityOverview) -> tuple[str, Tone]:
    serving = [pair for profile in overview.profiles for pair in profile.classes if pair.is_serving]
    cases: list[tuple[str, str, Tone]] = [
        ("below", "a release below the quality floor", "bad"),
        ("unevaluated", "an unevaluated release", "warn"),
    ]
    for verdict, words, tone in cases:
        if names := list(dict.fromkeys(pair.class_ for pair in serving if pair.standing.verdict == verdict)):
            return f"{listed(names)} {'runs' if len(names) == 1 else 'run'} on {words}.", tone
    if serving:
        return "Every class with a quality floor runs on a release that meets it.", "good"
    return "No class has a quality floor, so quality does not limit what counts as a service unit.", "quiet"


def profile_section(profile: ProfileQuality) -> Section:
    below = [pair.class_ for pair in profile.classes if pair.standing.verdict == "below"]
    answer = f"It is below the floor of {listed(below)}." if below else "" if profile.scores else "It is unevaluated."
    return Section("Quality", answer, "bad" if below else "quiet", blocks=[scores_table(profile.scores)])


def comparison_section(comparison: ReleaseComparison) -> Section:
    columns = ["Evaluation", (comparison.baseline, "number"), (comparison.candidate, "number")]
    columns += [("Difference", "number"), ("Its standard error", "number"), ("Retained", "share"), "Result"]

    def with_error(value: float, stderr: float | None) -> Cell:
        return Cell(value, number(value, 4), note="" if stderr is None else f"± {number(stderr, 2)}")

    rows = [
        [
            *(c.name, with_error(c.baseline, c.baseline_stderr), with_error(c.candidate, c.candidate_stderr)),
            *(c.difference, c.stderr, c.retained, _badge(c.verdict, c.reason)),
        ]
        for c in comparison.changes
    ]
    changes = table("Comparison", columns, rows, empty="Run the same tasks on both, and import the results.")
    method = ["A difference under 1.96 standard errors is within noise. The two runs are taken to be independent."]
    return Section("Two releases", *_comparison_answer(comparison), blocks=[changes], method=method)


def _comparison_answer(comparison: ReleaseComparison) -> tuple[str, Tone]:
    old, new = comparison.baseline, comparison.candidate
    for verdict in ("worse", "better"):
        if names := [change.name for change in comparison.changes if change.verdict == verdict]:
            return f"{new} is {verdict} than {old} on {listed(names)}.", TONES[verdict]
    if any(change.verdict == "within noise" for change in comparison.changes):
        return f"The difference between {new} and {old} is within the noise of the tests.", "good"
    return f"{new} and {old} have no scores that can be compared.", "quiet"
