from argparse import ArgumentParser
from datetime import timedelta
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section, table
from capacity.display.units import day, number
from capacity.errors import InputError
from planning.forecast.calc.files import MOST_DAYS, FileForecast, FileForecasts, forecast_file
from telemetry.readers import bundles
from telemetry.readers.flags import add_read_flags, read_options


class Command(LoadlineCommand):
    help = "Forecasts the daily peaks of demand tables or request logs, and stores nothing."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--days", type=int, default=364, help=f"default 364, at most {MOST_DAYS}")
        parser.add_argument("--period", choices=("month", "28d"), default="month", help="default month")
        add_read_flags(parser)

    def run(self, **options: Any) -> Output:
        if not 1 <= options["days"] <= MOST_DAYS:
            raise InputError(f"--days: {options['days']} is not between 1 and {MOST_DAYS}, which is 18 months.")
        reading, result = read_options(options), FileForecasts([], [])
        for document, parsed in bundles.read_all(map(Path, options["files"]), reading, result.warnings):
            result.forecasts.extend(
                forecast_file(document.name, parsed, reading.zone, options["days"], options["period"])
            )
        sections = [Section(warnings=[*result.warnings]), *map(_section, result.forecasts)]
        result.warnings.extend(f"{_title(each)}: {each.warnings[0]}" for each in result.forecasts if not each.days)
        return Output(result, sections)


def _title(forecast: FileForecast) -> str:
    return f"{forecast.file}, {forecast.class_}" if forecast.class_ else forecast.file


def _section(forecast: FileForecast) -> Section:
    if not forecast.periods:
        return Section(_title(forecast), forecast.warnings[0], warnings=forecast.warnings[1:])
    last = forecast.periods[-1]
    answer = (
        f"From {day(last.start)} the peak is {number(last.normal)} {forecast.unit} in the normal case, "
        f"and {number(last.high)} in the high case."
    )
    rows = [[each.start, each.end - timedelta(days=1), each.low, each.normal, each.high] for each in forecast.periods]
    columns = [("First day", "date"), ("Last day", "date"), ("Low", "number"), ("Normal", "number"), ("High", "number")]
    return Section(_title(forecast), answer, blocks=[table("Peaks", columns, rows)], warnings=forecast.warnings)
