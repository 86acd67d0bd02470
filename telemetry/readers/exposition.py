"""A saved scrape of a runtime or an exporter."""

from typing import Any

READERS: dict[str, Any] = {}
