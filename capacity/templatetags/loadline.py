import json
from html import escape
from typing import Any

from django import template
from django.http import HttpRequest
from django.utils.safestring import SafeString

from capacity.display import units
from capacity.display.blocks import Block, Cell, Table
from capacity.results import plain

UNBROKEN = dict.fromkeys(("date", "month", "time"), ' class="date"')
PROSE_CHARS = 60

register = template.Library()
register.filter("show", units.show)


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(plain(value), separators=(",", ":"))


@register.filter
def as_html(table: Table) -> SafeString:
    """In Python, because a template loop over a thousand cells takes ten times as long."""
    aligned = [' class="number"' if column.is_numeric else UNBROKEN.get(column.unit, "") for column in table.columns]
    head = "".join(f'<th scope="col"{a}>{escape(c.label)}</th>' for c, a in zip(table.columns, aligned, strict=True))
    is_prose = any(max(len(cell.text), len(cell.note)) > PROSE_CHARS for row in table.rows for cell in row)
    if is_prose:  # a phone shows each row as a list, with these labels
        aligned = [f'{a} data-label="{escape(c.label)}"' for c, a in zip(table.columns, aligned, strict=True)]
    rows = ("".join(f"<td{a}>{_cell(cell)}</td>" for cell, a in zip(row, aligned, strict=True)) for row in table.rows)
    body, kind = "".join(f"<tr>{row}</tr>" for row in rows), ' class="prose"' * is_prose
    return SafeString(f"<table{kind}><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>")


def _cell(cell: Cell) -> str:
    html = escape(cell.text)
    if cell.tone:
        html = f'<span class="badge {escape(cell.tone)}">{html}</span>'
    if cell.url:
        html = f'<a href="{escape(cell.url)}">{html}</a>'
    return f"{html}<small>{escape(cell.note)}</small>" if cell.note else html


@register.simple_tag(takes_context=True)
def csv_url(context: template.Context, block: Block) -> str:
    request: HttpRequest = context["request"]
    name = (context.get("csv_names") or {}).get(id(block))
    if not name or request.method != "GET":
        return ""
    query = request.GET.copy()
    query["csv"] = name
    return f"{request.path}?{query.urlencode()}"
