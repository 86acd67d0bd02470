"""A backup's checksum. SQLite notices a broken page, but not a changed number inside one.

It is kept in two header fields that SQLite leaves to applications, so the file is still a plain database.
"""

import zlib
from pathlib import Path
from typing import IO

HEADER_BYTES = 100
SUM_AT, MARK_AT = 60, 68  # user_version and application_id
MARK = b"LdLn"


def add_checksum(path: Path) -> None:
    with path.open("r+b") as file:
        for at, value in ((SUM_AT, _checksum(file)), (MARK_AT, MARK)):
            file.seek(at)
            file.write(value)


def is_changed(path: Path) -> bool:
    """False of a file that has no checksum, such as a copy of an installation's own database."""
    with path.open("rb") as file:
        header = file.read(HEADER_BYTES)
        return header[MARK_AT : MARK_AT + 4] == MARK and header[SUM_AT : SUM_AT + 4] != _checksum(file)


def _checksum(file: IO[bytes]) -> bytes:
    file.seek(HEADER_BYTES)
    crc = 0
    while piece := file.read(2**22):
        crc = zlib.crc32(piece, crc)
    return crc.to_bytes(4)
