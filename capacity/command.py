"""What every command shares: --json, the exit codes, and a database that is ready."""

import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.core.management.base import BaseCommand, CommandParser

from capacity.display.blocks import Section
from capacity.display.text import as_text
from capacity.errors import InputError, LoadlineError
from capacity.results import plain
from capacity.times import parse_range, parse_zone


@dataclass(frozen=True)
class Output:
    result: Any  # printed by --json
    sections: Sequence[Section]  # printed otherwise
    exit_code: int = 0


def add_range_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--from", required=True, metavar="T", help="included")
    parser.add_argument("--to", required=True, metavar="T", help="left out")
    add_zone_flag(parser)


def add_zone_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--timezone", metavar="ZONE", help="for times without an offset")


def zone_of(options: Mapping[str, Any]) -> ZoneInfo:
    """That of --timezone, or else the installation's."""
    from capacity.models import Installation

    return parse_zone(options["timezone"] or Installation.current().timezone)


def range_of(options: Mapping[str, Any]) -> tuple[datetime, datetime]:
    return parse_range(options["from"], options["to"], zone_of(options))


class LoadlineCommand(BaseCommand):
    needs_database = True
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        """Adds the command's own options."""

    def run(self, **options: Any) -> Output | None:
        raise NotImplementedError

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument("--json", action="store_true", help="print one JSON document")
        return parser

    def main(self, name: str, arguments: list[str]) -> int:
        """Runs as `loadline NAME`, without Django's own options, and returns the exit code."""
        parser = ArgumentParser(prog=f"loadline {name}", description=self.help, allow_abbrev=False)
        self.add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON document")
        options = vars(parser.parse_intermixed_args(arguments))
        try:
            if self.needs_database:
                from capacity.database import prepared

                with prepared():
                    return self._print(self.run(**options), options["json"])
            return self._print(self.run(**options), options["json"])
        except BrokenPipeError:  # `loadline plan | head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        except (LoadlineError, OSError) as error:
            print(f"loadline {name}: {error}", file=sys.stderr)
            return 2 if isinstance(error, InputError) else 1
        except KeyboardInterrupt:
            return 130

    def handle(self, *args: Any, **options: Any) -> None:
        self._print(self.run(**options), options["json"])

    def _print(self, output: Output | None, as_json: bool) -> int:
        if output is None:
            return 0
        if as_json:
            self.stdout.write(json.dumps(plain(output.result), indent=2, allow_nan=False))
        else:
            self.stdout.write(as_text(output.sections))
        return output.exit_code
