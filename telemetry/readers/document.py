"""A file, whatever its name: unpacked, decoded, and parsed as JSON on demand."""

import gzip
import io
import json
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from capacity.errors import InputError

SAMPLE_BYTES = 2**18
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_WHOLE_BYTES = 256 * 2**20  # for formats that cannot be read in pieces
MAX_LINE_CHARS = 16 * 2**20
JSON_START = re.compile(r'^[ \t]*(?=\{\s*["}]|\[\s*\{)', re.MULTILINE)


class _Pass(io.RawIOBase):
    def __init__(self, stream: IO[bytes]) -> None:
        self.stream, self.at = stream, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.stream.seek(self.at)
        piece = self.stream.read(len(buffer))
        buffer[: len(piece)] = piece
        self.at += len(piece)
        return len(piece)


class Document:
    def __init__(self, name: str, stream: IO[bytes]) -> None:
        self.name = name
        self.stream = stream
        if self.first_bytes(2) == b"\x1f\x8b":
            self.stream = self._unpacked()
        self.size_bytes = self.stream.seek(0, io.SEEK_END)

    def refuse(self, cause: str, line: int | None = None) -> InputError:
        return InputError(f"{self.name}{f', line {line}' if line else ''}: {cause}")

    def first_bytes(self, size: int) -> bytes:
        self.stream.seek(0)
        return self.stream.read(size)

    @property
    def is_zip(self) -> bool:
        """True of a workbook too."""
        return self.first_bytes(4) == b"PK\x03\x04"

    @cached_property
    def encoding(self) -> str | None:
        """None for a file that is not text."""
        sample = self.first_bytes(SAMPLE_BYTES)
        whole_characters = sample.rstrip(bytes(range(128, 256))) if len(sample) == SAMPLE_BYTES else sample
        match = from_bytes(whole_characters, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        return match.encoding.replace("utf_8", "utf_8_sig") if match and not self.is_zip else None

    @cached_property
    def head(self) -> str:
        """The start of the text, for recognising a format."""
        return self.first_bytes(SAMPLE_BYTES).decode(self.encoding, "replace") if self.encoding else ""

    def lines(self) -> Iterator[str]:
        """Several passes can run at once: each keeps its own place."""
        text = io.TextIOWrapper(io.BufferedReader(_Pass(self.stream), 2**20), self.encoding, "replace", newline="")
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARS), ""), 1):
            if len(line) == MAX_LINE_CHARS:
                raise self.refuse(f"the line is longer than {MAX_LINE_CHARS:,} characters.", number)
            yield line

    def whole(self) -> bytes:
        if self.size_bytes > MAX_WHOLE_BYTES:
            raise self.refuse(f"a file of this kind can be at most {MAX_WHOLE_BYTES >> 20} MB.")
        return self.first_bytes(-1)

    @cached_property
    def text(self) -> str:
        return self.whole().decode(self.encoding, "replace") if self.encoding else ""

    @cached_property
    def objects(self) -> list[dict[str, Any]]:
        """The JSON objects in the file: one, a list, or one for each line. Log lines between them are passed over."""
        found: list[Any] = []
        if not JSON_START.search(self.head):
            return found
        decoder, at = json.JSONDecoder(), 0
        while start := JSON_START.search(self.text, at):
            try:
                value, at = decoder.raw_decode(self.text, start.end())
            except json.JSONDecodeError as error:
                raise self.refuse(f"the JSON is broken or cut short ({error.msg}).", error.lineno) from None
            except (RecursionError, ValueError):
                raise self.refuse("the JSON is nested too deeply, or holds an impossible number.") from None
            found += value if isinstance(value, list) else [value]
        return [value for value in found if isinstance(value, dict)]

    def _unpacked(self) -> IO[bytes]:
        self.stream.seek(0)
        unpacked = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the document
        try:
            with gzip.open(self.stream) as packed:
                while piece := packed.read(2**22):
                    if unpacked.tell() > MAX_UNPACKED_BYTES:
                        raise self.refuse(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 30} GB.")
                    unpacked.write(piece)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.refuse("the gzip data is broken or cut short.") from None
        return unpacked


@contextmanager
def opened(path: str | Path) -> Iterator[Document]:
    try:
        stream = Path(path).open("rb")  # noqa: SIM115 - closed below
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    with stream:
        yield Document(str(path), stream if stream.seekable() else io.BytesIO(stream.read()))


def files_in(paths: list[str]) -> list[Path]:
    """The paths, with each folder replaced by the files under it."""
    found = []
    for path in map(Path, paths):
        inside = [
            p for p in path.rglob("*") if p.is_file() and not any(s.startswith(".") for s in p.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise InputError(f"{path}: the folder holds no files.")
        found += sorted(inside) or [path]
    return found
