"""What changed since the last review.

A review keeps a few facts for the next one. They were stored by whatever version drafted it, so any may be absent.
"""

from datetime import date
from typing import Any

from capacity.display.blocks import Cell, Section, Tone, table
from capacity.display.units import day, plural, share, show
from capacity.display.wording import some
from capacity.results import plain
from planning.review.evidence.finance import per_thousand_units
from planning.review.evidence.gathering import Evidence
from planning.review.evidence.service import in_requests, in_target_share
from planning.review.evidence.totals import total
from planning.review.present import signed_share

Facts = dict[str, Any]
FIGURES = {
    "requests_per_day": ("Requests a day", "compact"),
    "in_target_share": ("Work in target", "share"),
    "spend": ("Spend", "money"),
    "per_thousand_units": ("Cost of 1,000 service units", "money"),
    "replicas": ("Replicas", "count"),
}
RATE_MOVED = 0.05


def facts_of(evidence: Evidence) -> Facts:
    classes, pools = in_requests(evidence), evidence.plan.pools
    observed = [each for each in classes if each.arrived is not None and each.coverage and evidence.days]
    return {
        "month": f"{evidence.month:%Y-%m}",
        "currency": evidence.plan.currency,
        "requests_per_day": total((each.arrived or 0) / (each.coverage * evidence.days) for each in observed),
        "in_target_share": in_target_share(classes),
        "spend": None if evidence.spend.total is None else float(evidence.spend.total),
        "days": evidence.days,
        "per_thousand_units": per_thousand_units(evidence.spend, {each.name for each in classes}),
        "replicas": total(pool.replicas for pool in pools),
        "meets_targets": {each.name: each.meets_targets for each in evidence.summary.classes},
        "pools": {
            pool.name: {"order_by": plain(pool.order_by), "replicas": pool.replicas, "rate": pool.replica_rate}
            for pool in pools
            if pool.is_sized
        },
    }


def moved(now: Facts, last: Facts | None, name: str) -> str:
    """How a figure compares with the last review's, or nothing if either lacks it."""
    new, old = _pair(now, last or {}, name)
    if new is None or not old:
        return ""
    if FIGURES[name][1] == "share":
        points = round(new - old, 3)
        return f"{signed_share(points).removesuffix('%')} points" if points else "level"
    days, days_before = now.get("days"), (last or {}).get("days")
    if name == "spend" and days and days_before and days != days_before:  # a shorter month is not a saving
        return f"{_change(new / days, old / days_before)} a day"
    return _change(new, old)


def _change(new: float, old: float) -> str:
    return signed_share(change) if (change := round(new / old - 1, 3)) else "level"


def changes_section(now: Facts, last: Facts | None) -> Section:
    if last is None:
        return Section(answer="This is the first review, so there is nothing to compare it with.", tone="quiet")
    rows = [
        [label, *(Cell(value, show(value, unit, now["currency"])) for value in (old, new)), moved(now, last, name)]
        for name, (label, unit) in FIGURES.items()
        for new, old in [_pair(now, last, name)]
        if new is not None or old is not None
    ]
    months = [(show(facts.get("month"), "month"), "number") for facts in (last, now)]
    listing = table("Against the last review", ["Figure", *months, "Change"], [*rows, *_pool_rows(now, last)])
    return Section("", *_answer(now, last), blocks=[listing] if listing.rows else [])


def _pair(now: Facts, last: Facts, name: str) -> tuple[float | None, float | None]:
    is_comparable = FIGURES[name][1] != "money" or last.get("currency") == now["currency"]
    return now.get(name), last.get(name) if is_comparable else None


def _answer(now: Facts, last: Facts) -> tuple[str, Tone]:
    sentences = []
    new, old = _pair(now, last, "requests_per_day")
    if new is not None and old:
        change = round(new / old - 1, 3)
        verb = f"{'rose' if change > 0 else 'fell'} by {share(abs(change))}" if change else "is unchanged"
        sentences.append(f"Demand {verb} since the review of {show(last.get('month'), 'month')}.")
    was = last.get("meets_targets", {})
    worse = [name for name, met in now["meets_targets"].items() if met is False and was.get(name) is True]
    better = [name for name, met in now["meets_targets"].items() if met is True and was.get(name) is False]
    added = [name for name in now["meets_targets"] if name not in was]
    for names, what in ((worse, "Newly missing targets"), (better, "Back in target"), (added, "New")):
        sentences += [f"{what}: {some(names)}."] if names else []
    return " ".join(
        sentences
    ) or "Too little is known of one of the two months to compare them.", "warn" if worse else ""


def _pool_rows(now: Facts, last: Facts) -> list[list[Any]]:
    rows: list[list[Any]] = []
    for name, new in now["pools"].items():
        if (old := last.get("pools", {}).get(name)) is None:
            continue
        was, due = (date.fromisoformat(text) if text else None for text in (old.get("order_by"), new["order_by"]))
        if was != due:
            shift = (
                f"{plural(abs((due - was).days), 'day')} {'later' if due > was else 'sooner'}" if was and due else ""
            )
            rows.append([f"{name}: order by", *(Cell(d, day(d) if d else "no order") for d in (was, due)), shift])
        for key, label, unit, least in (
            ("replicas", "replicas", "count", 0),
            ("rate", "one replica holds", "rate", RATE_MOVED),
        ):
            if old.get(key) and abs(change := new[key] / old[key] - 1) > least:
                cells = [Cell(facts[key], show(facts[key], unit)) for facts in (old, new)]
                rows.append([f"{name}: {label}", *cells, signed_share(change)])
    return rows
