from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section
from telemetry.fleet.setup_file import export
from telemetry.fleet.setup_text import dump


class Command(LoadlineCommand):
    help = "Prints the set-up as a file that `apply` reads."

    def run(self, **options: Any) -> Output:
        setup = export()
        return Output(setup, [Section(answer=dump(setup).rstrip())])
