from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output, add_range_flags, range_of, zone_of
from planning.diagnosis import present
from planning.diagnosis.diagnose import diagnose, period_of
from telemetry.fleet.models import Workload
from telemetry.traffic.refresh import catch_up


class Command(LoadlineCommand):
    help = "Says why a class missed its targets, and which signal follows the misses."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("class")
        add_range_flags(parser)

    def run(self, **options: Any) -> Output:
        start, end = range_of(options)
        catch_up()
        diagnosis = diagnose(period_of(Workload.named(options["class"]), start, end))
        signals = [present.signals_section(diagnosis, title="Signals")] if diagnosis.signal_answer else []
        return Output(diagnosis, [present.causes_section(diagnosis, zone_of(options)), *signals])
