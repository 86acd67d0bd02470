import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit

from planning.performance.calc import steps

F = TypeVar("F", bound=Callable[..., Any])

# Nothing is allocated, so references need no counting. That, and leaving out wrappers, shortens the compile.
PART: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
ENTRY: dict[str, Any] = {"_nrt": False, "cache": True, "nogil": True}


def part(function: F) -> F:
    """Compiles a function that only compiled code calls."""
    return cast(F, njit(**PART)(function))


def entry(function: F) -> F:
    """Compiles a function that Python calls, with all its parts, and keeps the result on disk.

    numba only notices changes to the function's own file, so a checksum of the others goes into its cached name.
    """
    sources = [*sorted(Path(__file__).parent.glob("*.py")), Path(steps.__file__)]
    function.__qualname__ += f"_{zlib.crc32(b''.join(path.read_bytes() for path in sources)):x}"
    return cast(F, njit(**ENTRY)(function))
