"""The review as a PDF. Text reaches Typst as JSON data, never as markup."""

import json
from pathlib import Path
from typing import Any

import typst
from django.conf import settings

from capacity.display.blocks import Chart, Section
from capacity.display.svg import as_svg
from capacity.results import plain
from planning.review import present
from planning.review.models import Review

TEMPLATE = Path(__file__).with_name("report.typ")
FONTS = [
    "Inter",
    "Helvetica Neue",
    "Liberation Sans",
    "Arial",
    "DejaVu Sans",
    "Libertinus Serif",
]  # the last is built in


def as_pdf(review: Review) -> bytes:
    status = "Approved" if review.approved_at else "Draft"
    data = {
        "title": f"Capacity review: {review}",
        "subtitle": f"{status}. Owner: {review.owner or 'not yet named'}.{' Synthetic demo data.' * settings.DEMO}",
        "fonts": FONTS,
        "sections": [_section(section) for section in present.sections(review)],
    }
    pdf: bytes = typst.compile(TEMPLATE.read_bytes(), sys_inputs={"data": json.dumps(data)})
    return pdf


def _section(section: Section) -> dict[str, Any]:
    data: dict[str, Any] = plain(section)
    for at, block in enumerate(section.blocks):
        if isinstance(block, Chart):
            data["blocks"][at] = {"block": "chart", "title": block.title, "svg": as_svg(block, ", ".join(FONTS))}
    return data
