"""Invoices and price tables, in the order in which they are tried."""

from typing import Any

READERS: dict[str, Any] = {}
