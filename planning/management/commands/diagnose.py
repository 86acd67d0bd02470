from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.models import Installation
from capacity.times import parse_range, parse_zone
from planning.diagnosis import present
from planning.diagnosis.diagnose import diagnose, period_of
from telemetry.fleet.models import Workload
from telemetry.traffic.refresh import catch_up


class Command(LoadlineCommand):
    help = "Says why a class missed its targets, and which signal follows the misses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("class")
        parser.add_argument("--from", required=True, metavar="T", help="included")
        parser.add_argument("--to", required=True, metavar="T", help="left out")
        parser.add_argument("--timezone", metavar="ZONE", help="for times without an offset")

    def run(self, **options: Any) -> Output:
        zone = parse_zone(options["timezone"] or Installation.current().timezone)
        start, end = parse_range(options["from"], options["to"], zone)
        catch_up()
        diagnosis = diagnose(period_of(Workload.named(options["class"]), start, end))
        signals = [present.signals_section(diagnosis, title="Signals")] if diagnosis.signal_answer else []
        return Output(diagnosis, [present.causes_section(diagnosis, zone), *signals])
