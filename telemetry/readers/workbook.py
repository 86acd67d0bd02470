"""The sheets of a workbook: xlsx, xls or ods."""

import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from capacity.errors import InputError

MAX_UNPACKED_BYTES = 512 * 2**20
MAX_CELLS = 20_000_000  # from A1 to a sheet's last filled cell, since all of those are held in memory
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')


def read_sheets(name: str, content: bytes) -> list[list[list[Any]]]:
    try:
        if content.startswith(b"PK"):
            _check_size(name, zipfile.ZipFile(io.BytesIO(content)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return [book.get_sheet_by_name(sheet).to_python(skip_empty_area=False) for sheet in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InputError(f"{name}: the workbook is broken, or has a password. Save it again, or as CSV.") from None


def _check_size(name: str, book: zipfile.ZipFile) -> None:
    if sum(info.file_size for info in book.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{name}: the workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB. Save it as CSV.")
    for member in book.namelist():
        if member.startswith("xl/worksheets/"):
            letters, rows = set(), 0
            for cell in FILLED_CELL.finditer(book.read(member)):
                letters.add(cell[1])
                rows = max(rows, int(cell[2]))
            if rows * max(map(_column_number, letters), default=0) > MAX_CELLS:
                raise InputError(f"{name}: a sheet spans more than {MAX_CELLS:,} cells. Save it as CSV.")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
