"""A table of names from a source's own mapping, for images, audio, training samples or an unknown runtime."""

import re
from collections.abc import Mapping

from capacity.errors import InputError
from telemetry.calc.targets import METRICS
from telemetry.prometheus.calc.names import HISTOGRAMS, OUTCOMES, Metric, Runtime

QUANTITIES = (*OUTCOMES, "input_tokens", "output_tokens", *METRICS, "running", "waiting")
CONDITION = r'\s*([a-zA-Z_]\w*)\s*(!?=)\s*"([^"\\]*)"\s*,?'
METRIC = re.compile(
    rf"(?P<name>[a-zA-Z_:][\w:.]*)\s*(?:\{{(?P<labels>(?:{CONDITION})*)\s*\}})?\s*(?:\*\s*(?P<scale>\d*\.?\d+(e-?\d)?))?",
    re.ASCII,
)
MAX_CHARS = 2000


def own_runtime(mapping: Mapping[str, str]) -> Runtime:
    for quantity, text in mapping.items():
        if quantity not in QUANTITIES:
            raise InputError(f"{quantity!r} cannot be mapped. Choose from: {', '.join(QUANTITIES)}.")
        if len(text) > MAX_CHARS:
            raise InputError(f"{quantity} has more than {MAX_CHARS:,} characters.")
    table = {q: tuple(_metric(q, part.strip()) for part in text.split(" or ")) for q, text in mapping.items()}
    return Runtime(key="own", title="Your own metrics", prefixes=("",), table=table, has_open_labels=True)


def _metric(quantity: str, text: str) -> Metric:
    if not (found := METRIC.fullmatch(text)) or float(found["scale"] or 1) == 0:
        raise InputError(
            f'{quantity}: {text!r} is not a metric. Write a name, such as images_total, images_total{{status="ok"}} '
            "or render_ms * 0.001, and join several with 'or'."
        )
    conditions = re.findall(CONDITION, found["labels"] or "")
    never: dict[str, list[str]] = {}
    for name, _, value in (condition for condition in conditions if condition[1] == "!="):
        never.setdefault(name, []).append(re.escape(value))
    return Metric(
        found["name"].removesuffix("_bucket") if quantity in HISTOGRAMS else found["name"],
        only={name: re.escape(value) for name, operator, value in conditions if operator == "="},
        never={name: "|".join(values) for name, values in never.items()},
        scale=float(found["scale"] or 1),
    )
