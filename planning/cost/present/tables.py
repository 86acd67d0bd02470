from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Any

from capacity.display.blocks import Cell, Table, table


def ledger_table(
    title: str, columns: Sequence[Sequence[str]], rows: Iterable[Sequence[Any]], currency: str, note: str = ""
) -> Table:
    """Shows every cent, so that it can be seen to add up."""

    def cell(value: Any) -> Any:
        return Cell(value, f"{value:,.2f}".replace("-", "−")) if isinstance(value, Decimal) else value

    body = [list(map(cell, row)) for row in rows]
    return table(title, columns, body, note=f"In {currency}. {note}".strip(), currency=currency)
