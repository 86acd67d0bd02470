import signal
import sys
import tempfile
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.display.blocks import Section
from capacity.display.text import as_text
from capacity.display.units import count, duration, rate
from capacity.errors import InputError
from capacity.models import Installation
from planning.loadtest import present
from planning.loadtest.endpoint import DEFAULT_KEY_ENV, endpoint_at
from planning.loadtest.generator import Step, handling_stops
from planning.loadtest.steps import Settings, write_out
from planning.loadtest.subject import subject_of
from planning.loadtest.testing import conclude, run_test
from planning.performance.calc.verdicts import Judged
from planning.performance.rates import ReplicaRate
from telemetry.calc.targets import Targets

LIMITS = {"minutes": (0.1, 1440), "steps": (1, 30), "replicas": (1, 10_000), "rate": (0.001, 10_000)}
EXIT_CODES = {"failing": 1, "interrupted": 130}


class Command(LoadlineCommand):
    help = "Finds what an OpenAI-compatible endpoint holds of a class's traffic, with AIPerf, and imports the test."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("class", metavar="CLASS", help="whose traffic and targets to test with")
        add("--url", required=True, help="such as http://127.0.0.1:8000/v1")
        add("--profile", metavar="NAME", help="what one replica is; default: that of the class's pool")
        add("--minutes", type=float, default=20, metavar="N", help="the time budget; default: 20")
        add("--steps", type=int, default=6, metavar="N", help="at most; default: 6")
        add("--rate", type=float, metavar="N", help="a second, for each replica, to start at; default: as predicted")
        add("--replicas", type=int, default=1, metavar="N", help="behind the address; default: 1")
        add("--model", default="", metavar="NAME", help="as the endpoint calls it; default: the one that it lists")
        add("--runtime", default="", metavar="NAME", help="that is tested, such as 'vllm 0.12'; default: the profile's")
        add("--key-env", metavar="VARIABLE", help=f"that holds the key; default: {DEFAULT_KEY_ENV}, if it is set")
        add("--output", metavar="PATH", help="a file for the results; with --print, a folder for the input")
        add("--no-import", action="store_true", help="for a candidate that `loadline check` is to judge")
        add("--print", action="store_true", help="send nothing: write AIPerf's commands and input, to run elsewhere")
        add("--yes", action="store_true", help="start without asking")

    def run(self, **options: Any) -> Output:
        settings, output = _settings(options), options["output"]
        endpoint = endpoint_at(options["url"], options["key_env"], options["model"])
        subject = subject_of(options["class"], options["profile"], Installation.current().today())
        if options["print"]:
            endpoint = replace(endpoint, model=endpoint.model or subject.profile.model)
            written = write_out(subject, settings, endpoint, Path(output or "load-test"))
            return Output(written, [present.printed(written, subject)])
        if output and (Path(output).is_dir() or not Path(output).resolve().parent.is_dir()):
            raise InputError(f"--output must be a file in a folder that exists, and {output} is not.")
        endpoint.key()
        _say(as_text([present.intention(subject, settings, endpoint)]))
        if not options["yes"] and not _agrees():
            raise InputError("Nothing was sent. To start without being asked, pass --yes.")
        try:
            with handling_stops(signal.default_int_handler), tempfile.TemporaryDirectory(prefix="loadline-") as folder:
                run = run_test(subject, settings, endpoint, Path(folder), Terminal(subject.mix.targets))
        except KeyboardInterrupt:
            _say("\nNo step was finished, so nothing is stored.")
            raise
        try:
            if output:
                Path(output).write_bytes(run.results)
        finally:
            result = conclude(run, imports=not options["no_import"])
        return Output(result, [present.tested(result, run, output)], EXIT_CODES.get(result.stopped, 0))


class Terminal:
    """Progress goes to standard error, so that --json stays one document."""

    def __init__(self, targets: Targets) -> None:
        self.targets = targets

    def started(self, number: int, step: Step) -> None:
        length = duration(round(step.requests.arrival_s[-1]))
        _say(f"\nStep {number}: {count(len(step.requests))} requests at {rate(step.label.rate)}, for {length}.")

    def progressed(self, step: Step, finished: int) -> None:
        if sys.stderr.isatty():
            said = f"{count(finished)} of {count(len(step.requests))} finished" if finished else "starting"
            print(f"  {said:<40}", end="\r", file=sys.stderr, flush=True)

    def judged(self, steps: list[Judged], fitted: ReplicaRate | None) -> None:
        notes = [f"Refitted, the rate is {rate(fitted.per_s)}."] if fitted and fitted.per_s else []
        _say(as_text([Section(blocks=[present.curve_table(steps, self.targets)], method=notes)]))


def _settings(options: dict[str, Any]) -> Settings:
    for name, (least, most) in LIMITS.items():
        if options[name] is not None and not least <= options[name] <= most:
            raise InputError(f"--{name} must be from {least} to {most:,}.")
    if len(options["runtime"]) > 100:
        raise InputError("--runtime can have at most 100 characters.")
    return Settings(options["minutes"], options["steps"], options["replicas"], options["rate"], options["runtime"])


def _agrees() -> bool:
    print("Start? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
