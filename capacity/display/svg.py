"""Charts as SVG, for the PDF. Pages draw the same Chart with Plotly, in static/charts.js."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from itertools import groupby
from typing import Any

from capacity.display import units
from capacity.display.blocks import Chart, Rule, Series

PALETTE = ("#1f6f8b", "#d9822b", "#7a5cc6", "#2e9469", "#c2477c", "#8a7a1e", "#4a7fe0", "#6b7a86")
TONES = {"bad": "#c0392b", "warn": "#a86400", "good": "#1e7a4c"}
GREY = "#5b6b78"
WIDTH, LEFT, RIGHT, TOP, BOTTOM = 720, 58, 705, 24, 210


@dataclass(frozen=True)
class Axis:
    kind: str
    low: float
    high: float
    from_px: float
    to_px: float
    categories: list[Any]

    def px(self, value: Any) -> float:
        return self.px_at(_position(value, self.kind, self.categories))

    def px_at(self, position: float) -> float:
        return self.from_px + (position - self.low) / (self.high - self.low) * (self.to_px - self.from_px)

    def ticks(self) -> list[tuple[float, str]]:
        if self.kind == "category":
            every = math.ceil(len(self.categories) / 8) or 1
            return [(at, str(name)[:18]) for at, name in list(enumerate(self.categories))[::every]]
        if self.kind == "time":
            span = self.high - self.low
            pattern = "%b %Y" if span > 200 * 86400 else "%d %b" if span > 5 * 86400 else "%d %b %H:%M"
            places = [self.low + span * (step + 0.5) / 6 for step in range(6)]
            return [(at, datetime.fromtimestamp(at, UTC).strftime(pattern)) for at in places]
        if self.kind == "log":
            steps = (1, 2, 5) if self.high - self.low < 2.5 else (1,)
            values = [m * 10.0**e for e in range(math.floor(self.low), math.ceil(self.high) + 1) for m in steps]
            return [(math.log10(v), units.compact(v)) for v in values if self.low <= math.log10(v) <= self.high]
        rough = (self.high - self.low) / 5
        step = next(s for m in (1, 2, 5, 10) if (s := m * 10 ** math.floor(math.log10(rough))) >= rough)
        label = units.share if self.kind == "share" else units.compact
        return [
            (n * step, label(n * step)) for n in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        ]


def as_svg(chart: Chart, font: str) -> str:
    bases = _bases(chart)
    xs = [x for series in chart.series for x in series.x] + [rule.x for rule in chart.rules if rule.x is not None]
    ys = [y + base for s, b in zip(chart.series, bases, strict=True) for y, base in zip(s.y, b, strict=True) if y]
    ys += [rule.y for rule in chart.rules if rule.y is not None] + [y for s in chart.series for y in s.low if y]
    x_axis = _axis(xs, chart.x_kind, LEFT, RIGHT, headroom=0)
    y_axis = _axis(ys if chart.y_kind == "log" else [0, *ys], chart.y_kind, BOTTOM, TOP, headroom=0.06)

    parts = [_text(2, 11, chart.y_label), _text((LEFT + RIGHT) / 2, BOTTOM + 30, chart.x_label, "middle")]
    for at, label in y_axis.ticks():
        y = y_axis.px_at(at)
        parts += [f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="#e3e8ec"/>', _text(LEFT - 6, y + 4, label, "end")]
    parts += [_text(x_axis.px_at(at), BOTTOM + 15, label, "middle") for at, label in x_axis.ticks()]
    for index, series in enumerate(chart.series):
        if series.style == "bars":
            parts += _bars(chart, index, bases[index], x_axis, y_axis)
        else:
            parts += _marks(series, _colour(series, index), x_axis, y_axis)
    parts += [_rule(rule, index, x_axis, y_axis) for index, rule in enumerate(chart.rules)]
    legend, height = _legend(chart.series, BOTTOM + (48 if chart.x_label else 34))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-size="11" '
        f'font-family="{escape(font)}">{"".join(parts)}{legend}</svg>'
    )


def _position(value: Any, kind: str, categories: list[Any]) -> float:
    if kind == "category":
        return categories.index(value)
    if kind == "time":
        return datetime.fromisoformat(str(value)).replace(tzinfo=UTC).timestamp()
    return math.log10(max(value, 1e-12)) if kind == "log" else float(value)


def _axis(values: Sequence[Any], kind: str, from_px: float, to_px: float, headroom: float) -> Axis:
    categories = list(dict.fromkeys(values)) if kind == "category" else []
    places = [_position(value, kind, categories) for value in values if kind != "log" or value > 0] or [0.0]
    low, high = (min(places) - 0.5, max(places) + 0.5) if categories else (min(places), max(places))
    high = high if high > low else low + 1
    return Axis(kind, low, high + (high - low) * headroom, from_px, to_px, categories)


def _bases(chart: Chart) -> list[list[float]]:
    """Where each point starts: on top of the bars before it in a stacked chart, and otherwise at 0."""
    heights: dict[Any, float] = {}
    bases = []
    for series in chart.series:
        stacks = chart.stacked and series.style == "bars"
        bases.append([heights.get(x, 0.0) if stacks else 0.0 for x in series.x])
        if stacks:
            heights |= {x: heights.get(x, 0.0) + (y or 0) for x, y in zip(series.x, series.y, strict=True)}
    return bases


def _colour(series: Series, index: int) -> str:
    return PALETTE[(index if series.colour is None else series.colour) % len(PALETTE)]


def _bars(chart: Chart, index: int, bases: list[float], x_axis: Axis, y_axis: Axis) -> Iterator[str]:
    series = chart.series[index]
    beside = [index] if chart.stacked else [i for i, other in enumerate(chart.series) if other.style == "bars"]
    slot = min(70.0, 0.75 * (RIGHT - LEFT) / max(1, len(x_axis.categories), len(series.x)))
    width = slot / len(beside)
    for x, y, base in zip(series.x, series.y, bases, strict=True):
        if y is not None:
            top, bottom = sorted((y_axis.px(base + y), min(BOTTOM, y_axis.px(base))))
            left = x_axis.px(x) - slot / 2 + beside.index(index) * width
            outline = f"M{left:.1f} {top:.1f}h{width:.1f}V{bottom:.1f}H{left:.1f}Z"
            yield f'<path d="{outline}" fill="{_colour(series, index)}"/>'


def _marks(series: Series, colour: str, x_axis: Axis, y_axis: Axis) -> Iterator[str]:
    def is_drawn(at: int) -> bool:
        y = series.y[at]
        return y is not None and (y_axis.kind != "log" or y > 0) and (x_axis.kind != "log" or series.x[at] > 0)

    for drawn, group in groupby(range(len(series.x)), is_drawn):
        run = list(group) if drawn else []
        points = [(x_axis.px(series.x[at]), y_axis.px(series.y[at])) for at in run]
        if not points:
            continue
        pattern = "H{:.1f}V{:.1f}" if series.style == "step" else "L{:.1f} {:.1f}"
        path = "M{:.1f} {:.1f}".format(*points[0]) + "".join(pattern.format(*point) for point in points[1:])
        if series.style == "band":
            lows = [(x_axis.px(series.x[at]), min(BOTTOM, y_axis.px(series.low[at] or 0))) for at in reversed(run)]
            yield f'<path d="{path}{"".join(pattern.format(*low) for low in lows)}Z" fill="{colour}" opacity=".14"/>'
        elif series.style != "points":
            dashes = ' stroke-dasharray="5 3"' if series.style == "dashed" else ""
            yield f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="1.5"{dashes}/>'
        if series.style in ("points", "line_points") or len(points) == 1:
            yield from (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2.5" fill="{colour}"/>' for x, y in points)


def _rule(rule: Rule, index: int, x_axis: Axis, y_axis: Axis) -> str:
    colour = TONES.get(rule.tone, GREY)
    if rule.y is not None:
        y = y_axis.px(rule.y)
        line, label = f"M{LEFT} {y:.1f}H{RIGHT}", _text(LEFT + 4 + index % 3 * 130, y - 4, rule.label, fill=colour)
    else:
        x = x_axis.px(rule.x)
        anchor = "end" if x > (LEFT + RIGHT) / 2 else "start"
        line = f"M{x:.1f} {TOP}V{BOTTOM}"
        label = _text(x + (-4 if anchor == "end" else 4), TOP + 8 + index % 3 * 12, rule.label, anchor, colour)
    return f'<path d="{line}" stroke="{colour}" stroke-dasharray="3 3"/>{label}'


def _legend(all_series: list[Series], y: float) -> tuple[str, float]:
    parts, x = [], float(LEFT)
    for index, series in enumerate(all_series):
        width = 30 + 6.2 * len(series.name)
        if x + width > RIGHT and x > LEFT:
            x, y = LEFT, y + 15
        opacity = 0.25 if series.style == "band" else 1
        parts.append(f'<path d="M{x} {y - 8}h10v8h-10Z" fill="{_colour(series, index)}" opacity="{opacity}"/>')
        parts.append(_text(x + 14, y, series.name))
        x += width
    return "".join(parts), y + 6


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = GREY) -> str:
    content = escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{fill}">{content}</text>'
