"""Recognising a file by its content. A reader returns None for a file that is not its own."""

from collections.abc import Callable

from telemetry.readers import demand, exposition, load_points, quality, requests, usage
from telemetry.readers.benchmarks import formats
from telemetry.readers.billing import formats as billing
from telemetry.readers.document import Document, NotResultsError
from telemetry.readers.records import Parsed, ReadOptions

# Tools' files and tables come first: they are recognised by their start, so a huge log is never parsed whole.
READERS: dict[str, Callable[[Document, ReadOptions], Parsed | None]] = {
    **formats.READERS,
    "OpenAI usage exports": usage.read_openai,
    "Anthropic usage exports": usage.read_anthropic,
    **billing.READERS,
    "request tables, LiteLLM spend logs and traces (timestamp, input_tokens, output_tokens)": requests.read,
    "load-point tables (input_tokens, output_tokens, and rate or concurrency)": load_points.read,
    "demand tables (timestamp, value)": demand.read,
    "lm-evaluation-harness": quality.read_harness,
    "score tables (task, score)": quality.read_table,
    **exposition.READERS,
}


def read(document: Document, options: ReadOptions) -> Parsed:
    if not document.size_bytes:
        raise NotResultsError(document.name, "the file is empty.")
    for reader in READERS.values():
        if parsed := reader(document, options):
            return parsed
    start = document.head.strip().partition("\n")[0].strip()[:80]
    seen = f" It starts with {start!r}." if start.isprintable() and start else ""
    cause = f"the format is not known, or a column is missing.{seen}"
    raise NotResultsError(document.name, cause, f"Loadline reads {'; '.join(READERS)}.")
