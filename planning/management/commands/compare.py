from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from planning.cost import present
from planning.cost.compare import compare
from telemetry.fleet.models import Workload


class Command(LoadlineCommand):
    help = "Compares GPU, CPU and API for a class at the same targets, with their breakevens."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("class")
        parser.add_argument("--rate", type=float, metavar="R", help="a constant demand, in requests a second")

    def run(self, **options: Any) -> Output:
        comparison = compare(Workload.named(options["class"]), options["rate"])
        return Output(comparison, [present.comparison_section(comparison)])
