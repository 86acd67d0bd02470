"""The `loadline` command. Each subcommand is a management command of one of the three top-level apps."""

import codecs
import gc
import locale
import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from capacity.errors import InputError

APPS = ("capacity", "telemetry", "planning")
# These need no database, so they start without setting Django up and leave nothing on disk.
OFFLINE = frozenset({"inspect", "forecast", "predict", "size"})
RENAMED = {"check_release": "check"}  # a module named `check` would replace Django's own in manage.py


def commands() -> dict[str, str]:
    """Command name to module name."""
    root = Path(__file__).resolve().parent.parent
    return {
        RENAMED.get(module.name, module.name.replace("_", "-")): f"{app}.management.commands.{module.name}"
        for app in APPS
        for module in pkgutil.iter_modules([str(root / app / "management" / "commands")])
    }


def main() -> None:
    _restart_in_utf8()
    arguments = sys.argv[1:]
    os.environ["DJANGO_SETTINGS_MODULE"] = "capacity.settings"
    # Small matrices: more threads would only burn CPU.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # For the processes that it starts: with an arena each, threads would not reuse the memory that others have freed.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    if os.environ.get("LOADLINE_HOME"):  # child processes run in another directory
        os.environ["LOADLINE_HOME"] = str(Path(os.environ["LOADLINE_HOME"]).expanduser().resolve())
    if "--demo" in arguments:
        arguments.remove("--demo")
        os.environ["LOADLINE_DEMO"] = "1"

    name = arguments[0] if arguments else "--help"
    if name in ("-h", "--help", "help"):
        print(_usage())
    elif name == "--version":
        print(_version())
    elif name in commands():
        # Collecting garbage while libraries load, and again on exit, would take a third of a short command's time.
        gc.set_threshold(200_000)
        exit_code = _load(name).main(name, arguments[1:])
        gc.freeze()
        sys.exit(exit_code)
    else:
        print(f"loadline: {name!r} is not a command. Choose from: {', '.join(sorted(commands()))}.", file=sys.stderr)
        sys.exit(2)


def _restart_in_utf8() -> None:
    """Arguments, file names, files and output are UTF-8 in any locale. Python can be told so only as it starts."""
    is_utf8 = codecs.lookup(locale.getpreferredencoding(False)).name == "utf-8"
    if not is_utf8 and os.name == "posix" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


def _load(name: str) -> Any:
    if name not in OFFLINE:
        import django

        try:
            django.setup()
        except (InputError, OSError) as error:  # a wrong setting, or a home that cannot be written
            print(f"loadline: {error}", file=sys.stderr)
            sys.exit(2 if isinstance(error, InputError) else 1)
    return import_module(commands()[name]).Command()


def _usage() -> str:
    lines = [f"  {name:<14}{_load(name).help}" for name in sorted(commands())]
    footer = "`loadline COMMAND --help` lists a command's options. With --demo, a command works on the demo."
    return "\n".join(["Loadline plans capacity for LLM inference.", "", *lines, "", footer])


def _version() -> str:
    try:
        return version("loadline")
    except PackageNotFoundError:
        return "a checkout"
