"""Recognising a file by its content. A reader returns None for a file that is not its own."""

from collections.abc import Callable

from capacity.display.units import listed
from telemetry.readers import (
    columns,
    demand,
    exposition,
    foreign,
    json_rows,
    load_points,
    panels,
    quality,
    request_columns,
    requests,
    usage,
    usage_api,
)
from telemetry.readers.benchmarks import formats
from telemetry.readers.billing import costs
from telemetry.readers.billing import formats as billing
from telemetry.readers.document import MAX_LINE_CHARS, SAMPLE_BYTES, Document, NotResultsError
from telemetry.readers.questions import COLUMN
from telemetry.readers.records import Parsed, ReadOptions
from telemetry.readers.table import MAX_COLUMNS, Names, Table, find_table


def _read_demand(document: Document, options: ReadOptions) -> Parsed | None:
    foreign.refuse_load_test(document)
    panels.refuse_unjoined(document)
    return None if panels.has_several_series(document) else demand.read(document, options)


# Tools' files and tables come first: they are recognised by their start, so a huge log is never parsed whole.
READERS: dict[str, Callable[[Document, ReadOptions], Parsed | None]] = {
    **formats.READERS,
    "the usage APIs of OpenAI, Anthropic and LiteLLM": usage_api.read,
    "OpenRouter activity": usage.read_openrouter,
    "OpenAI usage exports": usage.read_openai,
    "Anthropic usage exports": usage.read_anthropic,
    **billing.READERS,
    "request tables, LiteLLM spend logs and traces (timestamp, input_tokens, output_tokens)": requests.read,
    "load-point tables (input_tokens, output_tokens, and rate or concurrency)": load_points.read,
    "demand tables (timestamp, value)": _read_demand,
    "lm-evaluation-harness": quality.read_harness,
    "score tables (task, score)": quality.read_table,
    **exposition.READERS,
    "panel exports (a time, and a column for each series)": panels.read,
}
WHEN = [*request_columns.NAMES["timestamp"], *demand.NAMES["timestamp"], "date", *columns.DATE]
LENGTHS = {"input_tokens": columns.INPUT_TOKENS, "output_tokens": columns.OUTPUT_TOKENS}
NEEDED: dict[str, Names] = {
    "a request log": {"timestamp": [*WHEN, "arrival_s", "arrival_ms"], **LENGTHS},
    "a demand table": {"timestamp": WHEN, "value": demand.NAMES["value"]},
    "a load test": {**LENGTHS, "rate": [*columns.RATE, "concurrency", *columns.CONCURRENCY]},
    "a Costs table": {name: costs.NAMES[name] for name in ("month", "amount")},
}


def read(document: Document, options: ReadOptions) -> Parsed:
    if not document.size_bytes:
        raise NotResultsError(document.name, "the file is empty.")
    document.spellings = options.columns
    for reader in READERS.values():
        if parsed := reader(document, options):
            parsed.warnings += [text for text in json_rows.page_warnings(document) if text not in parsed.warnings]
            return parsed
    start = document.head.strip().partition("\n")[0].strip()[:80]
    seen = f" It starts with {start!r}." if start.isprintable() and start else ""
    cause = f"the format is not known, or a column is missing.{seen}"
    if document.head and document.size_bytes > SAMPLE_BYTES and not {"\n", "\r"} & set(document.head):
        limits = f"A line can have at most {MAX_LINE_CHARS:,} characters, and a table {MAX_COLUMNS:,} columns."
        raise NotResultsError(document.name, cause, f"Its first line is very long. {limits}")
    if not (lacking := _lacking(document)):
        advice = panels.why_not_requests(document) or f"Loadline reads {'; '.join(READERS)}."
        raise NotResultsError(document.name, cause, advice)
    lacks = listed([f"{kind} needs one named {name}" for kind, name, _ in lacking])
    choices = {
        f"{name}={own}": f"{own} is the {name} of {kind}" for kind, name, table in lacking for own in table.unread(".")
    }
    refusal, advice = NotResultsError(document.name, cause), f"Besides its columns, {lacks}."
    raise (
        refusal.asking(f"{COLUMN}missing", advice, choices)
        if choices
        else NotResultsError(document.name, cause, advice)
    )


def _lacking(document: Document) -> list[tuple[str, str, Table]]:
    """Each of Loadline's own tables that the file is one column short of, and that column."""
    found = []
    for kind, needed in NEEDED.items():
        if (table := _one_short(document, needed)) and not _is_other_measure(table, needed):
            found += [(kind, name, table) for name in needed if name not in table]
    return found


def _is_other_measure(table: Table, needed: Names) -> bool:
    """Calling a column of latencies or tokens `value` would turn them into requests."""
    lacks_value = "value" in needed and "value" not in table
    return lacks_value and any(panels.OTHER_MEASURES.search(name.lower()) for name in table.every_name)


def _one_short(document: Document, needed: Names) -> Table | None:
    return find_table(document, needed, lambda found: len(found) == len(needed) - 1)
