"""A batch of request rows sent as JSON, turned into a file of one row on each line."""

import io
from typing import IO

from pydantic_core import from_json, to_json

from capacity.errors import InputError
from telemetry.readers import requests
from telemetry.readers.document import Document

MAX_BYTES, MAX_ROWS = 8 * 2**20, 10_000
NAME = "requests"
OPTIONS = ("class", "timezone", "class_column", "model")


def read_batch(body: IO[bytes] | None) -> tuple[IO[bytes], dict[str, str]]:
    """The rows as a file, in which line N is the Nth request, and the options that came with them."""
    content = body.read(MAX_BYTES + 1) if body else b""
    if len(content) > MAX_BYTES:
        raise InputError(f"A batch can be at most {MAX_BYTES >> 20} MB. Send a file to /api/v1/imports/ instead.")
    try:
        batch = from_json(content)
    except ValueError as error:
        raise InputError(f"The body is not JSON: {error}.") from None
    rows = batch.get(NAME) if isinstance(batch, dict) else None
    if not isinstance(rows, list) or not 0 < len(rows) <= MAX_ROWS or not all(isinstance(row, dict) for row in rows):
        raise InputError(f"The body must be an object whose `requests` is a list of 1 to {MAX_ROWS:,} objects.")
    if unknown := sorted(batch.keys() - {NAME, *OPTIONS}):
        raise InputError(f"{unknown[0][:60]!r} is not a key. The keys are {NAME}, {', '.join(OPTIONS)}.")
    options = {name: batch[name] for name in OPTIONS if batch.get(name) is not None}
    if not all(isinstance(value, str) and len(value) <= 200 and value.isprintable() for value in options.values()):
        raise InputError(f"Each of {', '.join(OPTIONS)} must be a short text.")
    file = io.BytesIO(b"".join(to_json(row, inf_nan_mode="null") + b"\n" for row in rows))
    if not requests.is_request_table(Document(NAME, file)):
        raise InputError("Each request needs a timestamp, input_tokens and output_tokens.")
    return file, options
