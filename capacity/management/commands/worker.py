from argparse import ArgumentParser
from typing import Any

from capacity import processes
from capacity.command import LoadlineCommand


class Command(LoadlineCommand):
    help = "Runs only a worker, for a deployment. Any number can run."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--jobs", type=int, default=2, metavar="N", help="run at once; default 2")

    def run(self, **options: Any) -> None:
        processes.become(processes.worker(jobs=max(1, options["jobs"])))
