from argparse import ArgumentParser
from typing import Any

from capacity import processes
from capacity.command import LoadlineCommand


class Command(LoadlineCommand):
    help = "Runs only the web server, for a deployment."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT", help="default 127.0.0.1:8000")
        parser.add_argument("--processes", type=int, default=2, metavar="N", help="default 2")

    def run(self, **options: Any) -> None:
        processes.become(processes.web(options["bind"], processes=max(1, options["processes"])))
