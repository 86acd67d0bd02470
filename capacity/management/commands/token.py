from argparse import ArgumentParser
from typing import Any

from capacity.accounts.forms import TokenForm
from capacity.accounts.models import Scope
from capacity.accounts.tokens import create_token
from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section
from capacity.web.pages import valid


class Command(LoadlineCommand):
    help = "Creates an API token, which is shown once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["create"])
        parser.add_argument("name", help="what will use it")
        parser.add_argument("--scope", choices=Scope.values, required=True)

    def run(self, **options: Any) -> Output:
        fields = valid(TokenForm(options))
        secret = create_token(**fields)
        return Output({"name": fields["name"], "scope": fields["scope"], "token": secret}, [Section(answer=secret)])
