from argparse import ArgumentParser
from typing import Any

from capacity.command import LoadlineCommand, Output
from capacity.web.pages import valid
from planning.performance.calculator.calc.config import read_config
from planning.performance.calculator.forms import SizeForm, calculate
from planning.performance.calculator.present import size_section
from telemetry.readers.document import opened


class Command(LoadlineCommand):
    help = "Estimates whether a model fits in memory, on how many devices, and how fast, without a load test."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "model", nargs="?", help="a name such as llama-3.1-8b, a size such as 13b, or a config.json"
        )
        for name, field in SizeForm.base_fields.items():
            if name != "model":
                parser.add_argument(f"--{name.replace('_', '-')}", help=str(field.help_text))

    def run(self, **options: Any) -> Output:
        config = None
        if (options["model"] or "").lower().endswith(".json"):
            with opened(options["model"]) as document:
                config = read_config(document)
            options["model"] = ""
        result = calculate(valid(SizeForm(options)), config)
        return Output(result, [size_section(result)])
