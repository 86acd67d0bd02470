"""Where an installation keeps its state."""

import os
import secrets
from pathlib import Path

from platformdirs import user_data_path


def is_demo() -> bool:
    return os.environ.get("LOADLINE_DEMO") == "1"


def home() -> Path:
    """LOADLINE_HOME, or the user's data folder. The demo has a folder of its own inside it."""
    path = Path(os.environ.get("LOADLINE_HOME") or user_data_path("loadline")).expanduser().resolve()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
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


def last_address() -> str:
    """Where `serve` last listened, so that links printed by other commands lead there."""
    path = home() / "address"
    return path.read_text() if path.exists() else "http://127.0.0.1:8000"
