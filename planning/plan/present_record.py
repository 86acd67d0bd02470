"""The track record as sections."""

from collections.abc import Mapping, Sequence

from capacity.calendar import Span
from capacity.display.blocks import Block, Cell, Chart, Section, Series, Table, Tone, table
from capacity.display.units import count, listed, long_day, plural
from planning.forecast.calc.track import DAYS_ABOVE, DAYS_BELOW, HorizonScore, MonthScore
from planning.forecast.outlook import signed
from planning.forecast.record import ReopenedForecast, TrackRecord

TONES: dict[str, Tone] = {"inside the band": "good", "above the high case": "bad", "below the low case": "warn"}
METHOD = [
    "Each forecast is kept with its inputs, and scored on each day's busiest hour, before the burst ratio.",
    "A month is judged by the last forecast that was issued before it began. One that was made after "
    "the day that it is dated is never scored.",
    "The score is the pinball loss of the three cases, over that of repeating the last week.",
    "The high case should be exceeded about one time in ten. A few months cannot establish a percentage.",
]
ERRORS = [("Error", "share"), ("If last week were repeated", "share"), ("Score", "number")]
SCORE = "A score under 1 means that the three cases did better than repeating the last week."
ONE_MISS = (
    "The days of one forecast tend to miss together. One made from daily totals misses on all of them if the class's "
    "peak-to-mean ratio was wrong."
)


def month_section(scores: Sequence[MonthScore], title: str = "Last month's forecast") -> Section:
    scored = [score for score in scores if score.actual is not None]
    if not scored:
        why = "the month has too few days of data" if scores else "none had been issued for this month"
        return Section(title, f"No forecast can be scored yet: {why}.", "quiet")
    inside = sum(score.outcome == "inside the band" for score in scored)
    answer = f"The peak was inside the forecast band for {count(inside)} of {plural(len(scored), 'class', 'classes')}."
    if above := [score.class_ for score in scored if score.outcome == "above the high case"]:
        answer += f" It was above the high case for {listed(above)}."
    return Section(title, answer, "warn" if above else "good", blocks=[months_table(scores)], method=METHOD[:2])


def months_table(scores: Sequence[MonthScore]) -> Table:
    rows = [
        [
            *(score.class_, score.month, score.issued_on, score.low, score.normal, score.high, score.actual),
            Cell(score.error, "" if score.error is None else signed(round(score.error, 3))),
            Cell(score.outcome, tone=TONES.get(score.outcome, "quiet")),
        ]
        for score in scores
    ]
    rates = [(label, "rate") for label in ("Low", "Normal", "High", "Actual")]
    columns = ["Class", ("Month", "month"), ("Issued", "date"), *rates, ("Against normal", "share"), "Outcome"]
    return table("The month's busiest hour against its forecast", columns, rows, empty="No month has ended yet.")


def horizons_table(title: str, scores: Sequence[HorizonScore], empty: str) -> Table:
    rows = [
        [
            f"{score.first_day} to {score.last_day}",
            *(score.error, score.naive_error, score.loss_ratio),
            *(Cell(days, f"{count(days)} of {count(score.days)}") for days in (score.above_high, score.below_low)),
        ]
        for score in scores
    ]
    columns = ["Days ahead", *ERRORS, ("Days above the high case", "count"), ("Days below the low case", "count")]
    return table(title, columns, rows, note=SCORE, empty=empty)


def record_section(record: TrackRecord, urls: Mapping[str, str]) -> Section:
    months, above = sum(len(c.scored_months) for c in record.classes), sum(c.months_above for c in record.classes)
    tone: Tone = "warn" if above > months / 5 or record.outside_band else "good"
    answer = f"The high case was exceeded in {count(above)} of {plural(months, 'monthly forecast')}."
    if not months:
        answer, tone = "No forecast has run for a whole month yet. Each class's page shows a backtest.", "quiet"
    rows = [
        [
            *(Cell(each.name, url=urls.get(each.name, "")), each.issued, f"{score.first_day} to {score.last_day}"),
            *(score.error, score.naive_error, score.loss_ratio),
            Cell(score.above_high, f"{count(score.above_high)} of {count(score.days)}"),
            Cell(each.months_above, f"{count(each.months_above)} of {count(len(each.scored_months))}"),
        ]
        for each in record.classes
        for score in each.horizons
    ]
    columns = [
        *("Class", ("Forecasts", "count"), "Days ahead", *ERRORS),
        *(("Days above the high case", "count"), ("Months above it", "count")),
    ]
    empty = "No issued forecast has a day to be scored on yet."
    scores = table("Error by how far ahead", columns, rows, note=SCORE, empty=empty)
    band = f"Demand has left the band after {DAYS_ABOVE} of 7 days above the high case, or {DAYS_BELOW} below the low."
    warnings = [breach.text for breach in record.outside_band]
    return Section("", answer, tone, [], [scores], warnings, [*METHOD, band, ONE_MISS])


def issued_section(forecast: ReopenedForecast) -> Section:
    inputs, span, lines = forecast.inputs, forecast.cases.span, forecast.cases.days
    verdicts: dict[bool | None, tuple[str, Tone]] = {
        True: ("Its stored inputs give the same figures today.", "good"),
        False: ("Its stored inputs no longer give the same figures.", "bad"),
        None: ("It was made by an earlier method, which this release cannot run again.", "quiet"),
    }
    verdict, tone = verdicts[forecast.reproduced]
    days = [each.isoformat() for each in span.dates]
    series = [
        Series("Low to high", days, [*lines.high], "band", 0, [*lines.low]),
        Series("Normal case", days, [*lines.normal], colour=0),
        Series("Actual", days, forecast.actual, colour=1),
    ]
    if inputs.last_day:
        known = len(inputs.peaks_per_s)
        past = [each.isoformat() for each in Span(inputs.last_day, known).shifted(1 - known).dates]
        series.append(Series("History that it used", past, inputs.peaks_per_s, colour=7))
    rows = [[month, *peaks] for month, peaks in zip(span.months, forecast.cases.months.rows.T.tolist(), strict=True)]
    changes = [[each.kind, each.starts_on, each.ends_on, each.normal, each.high] for each in inputs.changes]
    sizes = [("Starts", "date"), ("Ends", "date"), ("Normal size", "number"), ("High size", "number")]
    blocks: list[Block] = [
        Chart("Each day's busiest hour", series, y_label="requests a second"),
        table("Peaks as issued", [("Month", "month"), *((case, "rate") for case in ("Low", "Normal", "High"))], rows),
        table("Assumptions as issued", ["Kind", *sizes], changes, empty="It had none."),
    ]
    made = f"This forecast was issued on {long_day(span.start)}."
    if forecast.after_the_fact:
        made = f"This forecast is dated {long_day(span.start)}, but was made after that day, so it is not scored."
    return Section("", f"{made} {verdict}", tone, [], blocks, [], METHOD[:1])
