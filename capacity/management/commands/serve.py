from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from capacity import supervisor
from capacity.accounts.links import create_link, find_user
from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section
from capacity.errors import InputError


class Command(LoadlineCommand):
    help = "Runs the web server, the worker and the scheduler on this machine. With --demo, on a synthetic company."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default 8000")

    def run(self, **options: Any) -> None:
        if not 0 <= options["port"] <= 65535:
            raise InputError(f"--port: {options['port']} is not between 0 and 65535.")
        listener = supervisor.listen(options["port"])
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        (settings.LOADLINE_HOME / "address").write_text(address)

        def prepare() -> None:
            if settings.DEMO:
                call_command("demo")

        def announce() -> None:
            link = create_link(find_user(None), address)
            connection.close()
            answer = f"Loadline is running at {address}\nSign in once with {link}\nCtrl-C stops it."
            self._print(Output({"address": address, "link": link}, [Section(answer=answer)]), options["json"])
            self.stdout.flush()

        supervisor.serve(listener, prepare, announce)
