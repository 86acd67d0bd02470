"""Where an installation keeps its state."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from capacity.errors import InputError


def is_demo() -> bool:
    return os.environ.get("LOADLINE_DEMO") == "1"


def home() -> Path:
    """LOADLINE_HOME, or the user's data folder. The demo has a folder of its own inside it."""
    path = Path(os.environ.get("LOADLINE_HOME") or user_data_path("loadline")).expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"LOADLINE_HOME: the folder {path} cannot be made ({error.strerror}).") from None
    if is_demo():
        path /= "demo"
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def secret_key() -> str:
    """The installation's key, made on first use. Linking makes two first starts agree on one."""
    path = home() / "secret-key"
    if not path.exists():
        draft = path.with_name(f"secret-key.{os.getpid()}")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50))
        try:
            os.link(draft, path)
        except FileExistsError:
            pass
        finally:
            draft.unlink()
    return path.read_text()


@contextmanager
def start_lock() -> Iterator[None]:
    """`serve` holds this while it builds the demo. The web server loads meanwhile, and waits here before it answers."""
    with (home() / "start.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def last_address() -> str:
    """Where `serve` last listened, so that links printed by other commands lead there."""
    path = home() / "address"
    return path.read_text() if path.exists() else "http://127.0.0.1:8000"
