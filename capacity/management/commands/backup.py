from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section
from capacity.display.units import plural
from capacity.operations.backups import back_up


class Command(LoadlineCommand):
    help = "Writes everything that is stored to one file, while Loadline runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def run(self, **options: Any) -> Output:
        file, rows = options["file"], back_up(options["file"])
        return Output({"file": str(file), "rows": rows}, [Section(answer=f"Wrote {plural(rows, 'row')} to {file}.")])
