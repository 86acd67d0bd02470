"""Taking an upload: a large one is queued, and a small one imported at once, so that its faults come back."""

import hashlib
import json
from collections.abc import Sequence
from typing import IO, Any

from capacity.display.blocks import Section
from capacity.errors import InputError
from capacity.jobs.models import Job
from capacity.models import Installation
from telemetry.imports.batch import Imported
from telemetry.imports.importing import Options, earlier_answer, import_later, import_now, is_busy
from telemetry.readers.document import Document
from telemetry.readers.flags import read_options
from telemetry.readers.inspection import inspect_all

AT_ONCE_BYTES = 16 * 2**20
PACKED_RATIO = 8  # how much larger a compressed file is taken to be
PREVIEW_CHUNKS = 2
MAX_KEY_CHARS = 255

Files = Sequence[tuple[str, IO[bytes]]]


def receive(files: Files, options: Options, *, by: str, key: str = "") -> Imported | Job:
    """With an idempotency `key`, the same files from the same sender get the first answer again."""
    if key:
        options = {**options, "receipt": _receipt(files, options, by, key)}
    if answer := earlier_answer(options):
        return answer
    if sum(_weight_bytes(file) for _, file in files) > AT_ONCE_BYTES or is_busy():
        read_options(options)  # so that a wrong option is refused now
        return import_later(files, options, by=by)
    title = ", ".join(name for name, _ in files)
    return import_now((Document(name, file) for name, file in files), options, title=title, by=by)


def preview(files: Files, options: Options) -> tuple[dict[str, Any], list[Section]]:
    """What `inspect` says, from the start alone of a long log."""
    documents = (Document(name, file) for name, file in files)
    reading = read_options(options, Installation.current().zone)
    return inspect_all(", ".join(name for name, _ in files), documents, reading, most_chunks=PREVIEW_CHUNKS)


def _weight_bytes(file: IO[bytes]) -> int:
    file.seek(0)
    ratio = PACKED_RATIO if file.read(2) in (b"\x1f\x8b", b"PK") else 1
    return ratio * file.seek(0, 2)


def _receipt(files: Files, options: Options, by: str, key: str) -> dict[str, str]:
    if len(key) > MAX_KEY_CHARS:
        raise InputError(f"An Idempotency-Key can have at most {MAX_KEY_CHARS} characters.")
    contents = []
    for _, file in files:
        file.seek(0)
        contents.append(hashlib.file_digest(file, "sha256").hexdigest())  # type: ignore[call-overload]
    parts = {"key": [by, key], "digest": [contents, options]}
    return {name: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest() for name, part in parts.items()}
