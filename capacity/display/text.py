"""Sections as terminal text."""

import re
from collections.abc import Sequence

from capacity.display.blocks import Code, Section, Table

CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # a name must not be able to drive the terminal


def as_text(sections: Sequence[Section]) -> str:
    return CONTROL.sub(" ", "\n\n".join(filter(None, map(_section, sections))))


def _section(section: Section) -> str:
    parts = [f"== {section.title} ==" if section.title else "", section.answer]
    parts.append(_aligned([[figure.label, figure.text, figure.note] for figure in section.figures], [False] * 3))
    for block in section.blocks:
        if isinstance(block, Table):
            parts.append(_table(block))
        elif isinstance(block, Code):
            parts.append(f"{block.title}\n{block.text}".strip())
    parts.append("\n".join([*(f"Warning: {w}" for w in section.warnings), *(f"- {m}" for m in section.method)]))
    return "\n\n".join(filter(None, parts))


def _table(table: Table) -> str:
    lines = [[column.label for column in table.columns]]
    lines += [[f"{cell.text} ({cell.note})" if cell.note else cell.text for cell in row] for row in table.rows]
    body = _aligned(lines, [column.is_numeric for column in table.columns]) if table.rows else table.empty
    return "\n".join(filter(None, [table.title, body, table.note]))


def _aligned(lines: list[list[str]], to_right: list[bool]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            text.rjust(width) if right else text.ljust(width)
            for text, width, right in zip(line, widths, to_right, strict=True)
        ).rstrip()
        for line in lines
    )
