from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from telemetry.imports import present
from telemetry.imports.undoing import undo_now


class Command(LoadlineCommand):
    help = "Takes an import back. Whatever it replaced stands again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int, help="of the import, as `import` and the Imports page give it")

    def run(self, **options: Any) -> Output:
        result = undo_now(options["id"])
        return Output(result, [present.undone(result)])
