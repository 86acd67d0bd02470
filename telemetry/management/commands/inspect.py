from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from telemetry.readers.flags import add_read_flags, read_options
from telemetry.readers.inspection import inspect_all


class Command(LoadlineCommand):
    help = "Says what a file is and what it holds, and stores nothing."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a file, a folder or an archive")
        add_read_flags(parser)

    def run(self, **options: Any) -> Output:
        return Output(*inspect_all(options["file"], [Path(options["file"])], read_options(options)))
