from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.errors import InputError
from telemetry.imports import present
from telemetry.imports.importing import import_now
from telemetry.readers.flags import add_read_flags


class Command(LoadlineCommand):
    help = "Stores logs, demand, load tests, evaluations and invoices. If one file is refused, none is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="a file, a folder or an archive")
        parser.add_argument("--class", metavar="NAME", help="for traffic: whose it is")
        parser.add_argument("--create", action="store_true", help="add a class that is not in the set-up")
        parser.add_argument("--profile", metavar="NAME", help="for a load test or an evaluation: what one replica was")
        parser.add_argument(
            "--replicas", type=int, metavar="N", help="that served the load test; default: as the file says, or 1"
        )
        add_read_flags(parser)

    def run(self, **options: Any) -> Output:
        if options["replicas"] is not None and options["replicas"] < 1:
            raise InputError("--replicas must be at least 1.")
        paths = [Path(name) for name in options["files"]]
        result = import_now(paths, options, title=", ".join(path.name for path in paths))
        return Output(result, [present.imported(result)])
