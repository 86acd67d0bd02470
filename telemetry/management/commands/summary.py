from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.models import Installation
from capacity.times import parse_range, parse_zone
from telemetry.traffic import present
from telemetry.traffic.refresh import catch_up
from telemetry.traffic.summary import summarise


class Command(LoadlineCommand):
    help = "Prints service units and percentiles for each class over a range."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--from", required=True, metavar="T", help="included")
        parser.add_argument("--to", required=True, metavar="T", help="left out")
        parser.add_argument("--timezone", metavar="ZONE", help="for times without an offset")

    def run(self, **options: Any) -> Output:
        zone = parse_zone(options["timezone"] or Installation.current().timezone)
        start, end = parse_range(options["from"], options["to"], zone)
        catch_up()
        summary = summarise(start, end)
        details = [present.class_section(c, title=c.name) for c in summary.classes if c.origins]
        return Output(summary, [present.summary_section(summary, {}), *details])
