from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output, add_range_flags, range_of
from telemetry.traffic import present
from telemetry.traffic.refresh import catch_up
from telemetry.traffic.summary import summarise


class Command(LoadlineCommand):
    help = "Prints service units and percentiles for each class over a range."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_range_flags(parser)

    def run(self, **options: Any) -> Output:
        start, end = range_of(options)
        catch_up()
        summary = summarise(start, end)
        details = [present.class_section(c, title=c.name) for c in summary.classes if c.origins]
        return Output(summary, [present.summary_section(summary, {}), *details])
