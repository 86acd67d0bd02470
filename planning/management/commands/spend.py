from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.web.pages import valid
from planning.cost.forms import DaysForm
from planning.cost.present import spend_section
from planning.cost.spend import spend


class Command(LoadlineCommand):
    help = "Shows where the money went: by pool and what it bought, and by class, owner and tenant."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--from", metavar="DATE", help="the first day (default: the last whole month)")
        parser.add_argument("--to", metavar="DATE", help="the day after the last")

    def run(self, **options: Any) -> Output:
        asked = valid(DaysForm(options))
        result = spend(asked["from"], asked["to"])
        return Output(result, [spend_section(result)])
