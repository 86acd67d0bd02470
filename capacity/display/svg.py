"""Charts as SVG, for the PDF. Pages draw the same Chart with Plotly, in static/charts.js."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from itertools import groupby
from typing import Any
from unicodedata import east_asian_width

from capacity.display import units
from capacity.display.blocks import Chart, Rule, Series
from capacity.times import add_months, moment_at, months_between

PALETTE = ("#1f6f8b", "#d9822b", "#7a5cc6", "#2e9469", "#c2477c", "#8a7a1e", "#4a7fe0", "#6b7a86")
TONES = {"bad": "#c0392b", "warn": "#a86400", "good": "#1e7a4c"}
GREY = "#5b6b78"
LEFT, MARGIN, TOP, BOTTOM = 42, 20, 22, 176
TICK_PX, LETTER_PX, LONGEST_NAME = 64, 5.8, 32
HOUR_S, DAY_S = 3600, 86400


@dataclass(frozen=True)
class Axis:
    kind: str
    low: float
    high: float
    from_px: float
    to_px: float
    categories: list[Any]
    is_daily: bool = False  # of time, with no value inside a day

    def px(self, value: Any) -> float:
        return self.px_at(_position(value, self.kind, self.categories))

    def px_at(self, position: float) -> float:
        return self.from_px + (position - self.low) / (self.high - self.low) * (self.to_px - self.from_px)

    def ticks(self) -> list[tuple[float, str]]:
        most = max(2, int(abs(self.to_px - self.from_px) // TICK_PX))
        if self.kind == "category":
            every = math.ceil(len(self.categories) / most) or 1
            return [(at, _short(str(name), 14)) for at, name in list(enumerate(self.categories))[::every]]
        if self.kind == "time":
            return _time_ticks(self.low, self.high, most, self.is_daily)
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


def as_svg(chart: Chart, font: str, width: int = 720) -> str:
    bases, right = _bases(chart), width - MARGIN
    xs = [x for series in chart.series for x in series.x] + [rule.x for rule in chart.rules if rule.x is not None]
    ys = [y + base for s, b in zip(chart.series, bases, strict=True) for y, base in zip(s.y, b, strict=True) if y]
    ys += [rule.y for rule in chart.rules if rule.y is not None] + [y for s in chart.series for y in s.low if y]
    bars = max((len(series.x) for series in chart.series if series.style == "bars"), default=0)
    inset = (right - LEFT) / bars / 2 if bars and chart.x_kind != "category" else 0  # so that the end bars fit
    x_axis = _axis(xs, chart.x_kind, LEFT + min(inset, 40), right - min(inset, 40), headroom=0)
    y_axis = _axis(ys if chart.y_kind == "log" else [0, *ys], chart.y_kind, BOTTOM, TOP, headroom=0.06)

    parts = [_text(2, 11, chart.y_label), _text((LEFT + right) / 2, BOTTOM + 30, chart.x_label, "middle")]
    for at, label in y_axis.ticks():
        y = y_axis.px_at(at)
        parts += [f'<path d="M{LEFT} {y:.1f}H{right}" stroke="#e3e8ec"/>', _text(LEFT - 6, y + 4, label, "end")]
    parts += [_text(x_axis.px_at(at), BOTTOM + 15, label, "middle") for at, label in x_axis.ticks()]
    for index, series in sorted(enumerate(chart.series), key=lambda pair: pair[1].style != "bars"):  # lines on top
        if series.style == "bars":
            parts += _bars(chart, index, bases[index], x_axis, y_axis)
        else:
            parts += _marks(series, _colour(series, index), x_axis, y_axis)
    parts += [_rule(rule, index, x_axis, y_axis) for index, rule in enumerate(chart.rules)]
    legend, height = _legend(chart.series, BOTTOM + (48 if chart.x_label else 34), right)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-size="10" '
        f'font-family="{escape(font)}">{"".join(parts)}{legend}</svg>'
    )


def _time_ticks(low: float, high: float, most: int, is_daily: bool) -> list[tuple[float, str]]:
    """On the first of a month, at midnight, on the hour or on the minute, as the span allows."""
    if high - low > 75 * DAY_S:
        first, last = (moment_at(at).date() for at in (low - 1, high))
        count = months_between(first, last)
        months = [add_months(first, ahead) for ahead in range(1, count + 1, math.ceil(count / most))]
        return [(_position(month, "time", []), f"{month:%b %Y}") for month in months]
    unit = DAY_S if is_daily or high - low >= 2 * DAY_S else HOUR_S if high - low >= 2 * HOUR_S else 60
    places = range(math.ceil(low / unit) * unit, int(high) + 1, unit * math.ceil((high - low) / unit / most))
    moments = [(at, moment_at(at)) for at in places]
    return [(at, f"{when.day} {when:%b}" if unit == DAY_S else f"{when:%H:%M}") for at, when in moments]


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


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
    is_daily = kind == "time" and not any(place % DAY_S for place in places)
    if kind == "time" and high - low < 120:
        low, high = (low - DAY_S, high + DAY_S) if is_daily else (low - 60, high + 60)
    high = high if high > low else low + 1
    return Axis(kind, low, high + (high - low) * headroom, from_px, to_px, categories, is_daily)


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
    slot = min(70.0, 0.75 * (x_axis.to_px - x_axis.from_px) / max(1, len(x_axis.categories), len(series.x)))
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
        line, label = (
            f"M{LEFT} {y:.1f}H{x_axis.to_px:.1f}",
            _text(LEFT + 4 + index % 3 * 50, y - 4, rule.label, fill=colour),
        )
    else:
        x = x_axis.px(rule.x)
        anchor = "end" if x > (LEFT + x_axis.to_px) / 2 else "start"
        line = f"M{x:.1f} {TOP}V{BOTTOM}"
        label = _text(x + (-4 if anchor == "end" else 4), BOTTOM - 5 - index % 2 * 12, rule.label, anchor, colour)
    return f'<path d="{line}" stroke="{colour}" stroke-dasharray="3 3"/>{label}'


def _legend(all_series: list[Series], y: float, right: float) -> tuple[str, float]:
    parts, x = [], float(LEFT)
    for index, series in enumerate(all_series):
        name = _short(series.name, LONGEST_NAME)
        width = 23 + LETTER_PX * sum(1.8 if east_asian_width(letter) in "WF" else 1 for letter in name)
        if x + width > right + MARGIN and x > LEFT:
            x, y = LEFT, y + 15
        opacity = 0.25 if series.style == "band" else 1
        parts.append(f'<path d="M{x} {y - 8}h10v8h-10Z" fill="{_colour(series, index)}" opacity="{opacity}"/>')
        parts.append(_text(x + 14, y, name))
        x += width
    return "".join(parts), y + 6


def _text(x: float, y: float, text: str, anchor: str = "start", fill: str = GREY) -> str:
    content = escape(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text))
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{fill}">{content}</text>'
