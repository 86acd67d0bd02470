from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from telemetry.readers import recognise
from telemetry.readers.document import opened
from telemetry.readers.flags import add_read_flags, read_options
from telemetry.readers.inspection import inspect


class Command(LoadlineCommand):
    help = "Says what a file is and what it holds, and stores nothing."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")
        add_read_flags(parser)

    def run(self, **options: Any) -> Output:
        with opened(options["file"]) as document:
            facts, section = inspect(document.name, recognise.read(document, read_options(options)))
        return Output(facts, [section])
