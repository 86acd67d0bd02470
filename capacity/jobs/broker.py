"""Kombu's file-system transport, made safe: the stock one lets a worker read, and lose, a half-written message."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    def _put(self, queue: str, payload: Any, **kwargs: Any) -> None:  # type: ignore[override]
        draft = Path(self.data_folder_out) / f"{time.time_ns()}_{uuid.uuid4()}.draft"
        draft.write_text(dumps(payload))
        draft.rename(draft.with_suffix(f".{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
