from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section
from capacity.display.units import plural
from capacity.operations.backups import restore


class Command(LoadlineCommand):
    help = "Fills this installation, on SQLite or PostgreSQL, from a backup of either."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="discard what the installation holds")

    def run(self, **options: Any) -> Output:
        file, rows = options["file"], restore(options["file"], replace=options["replace"])
        return Output({"file": str(file), "rows": rows}, [Section(answer=f"Restored {plural(rows, 'row')}.")])
