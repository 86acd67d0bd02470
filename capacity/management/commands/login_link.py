from argparse import ArgumentParser
from typing import Any

from capacity.accounts.links import create_link, find_user
from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section


class Command(LoadlineCommand):
    help = "Prints a new one-time sign-in link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", nargs="?", help="default: the first local admin")

    def run(self, **options: Any) -> Output:
        user = find_user(options["user"])
        link = create_link(user)
        return Output({"user": user.username, "link": link}, [Section(answer=link)])
