"""Commitments as sections."""

from capacity.display.blocks import Block, Chart, Figure, Rule, Section, Series, Table, table
from capacity.display.units import count, day, listed, money, plural, show
from planning.cost.commitment import Commitment, Commitments, TermOption

METHOD = [
    "Each pool's need is worked out for every hour of the term, with its reserve: the forecast of each month's mean, "
    "in the weekly pattern of the last 28 days, with bursts. Pools are taken to follow that need hour by hour.",
    "What is already held counts until its end date. The rest of each hour goes on demand in whole machines, or to an "
    "API of the same model if that is cheaper.",
    "The number of machines is the one that costs least in the normal case. Demand falls below the low case about one "
    "time in ten. Past 18 months demand is held level, and prices stay as they are today.",
]
AGAINST = (
    "A saving is over the whole term, against paying on demand for only the hours that are needed. This is about "
    "paying less: the plan says how many machines the peak needs, and by when."
)


def commitments_section(result: Commitments, title: str = "") -> Section:
    if not result.groups:
        return Section(title, "There is no GPU pool to commit for. Add one to the set-up.")
    advised = [(group, group.best) for group in result.groups if group.best]
    advised.sort(key=lambda each: -each[1].normal_saving)
    if advised:
        answer = _advice(advised[0][0], result.currency)
    elif any(group.options for group in result.groups):
        answer = "Commit to nothing more: no further machine would pay for itself."
    else:
        answer = f"No commitment can be worked out yet. {result.groups[0].reason}"
    rows = [
        [_name(group), sum(held.devices for held in group.held), *_cells(group.best, group)] for group in result.groups
    ]
    columns = ["GPU type", ("Devices held", "count"), ("Devices to add", "count"), "Offer", ("Months", "count")]
    columns += [("Cost over the term", "money"), ("Saving, normal case", "money"), ("Saving, low case", "money")]
    summary = table("What to sign", columns, rows, note=AGAINST, currency=result.currency)
    blocks: list[Block] = [summary] if any(group.options or group.held for group in result.groups) else []
    return Section(title, answer, blocks=blocks, warnings=result.warnings, method=METHOD)


def commitment_sections(result: Commitments) -> list[Section]:
    lead = commitments_section(result)
    groups = (_group_section(group, result.currency, lead.answer) for group in result.groups)
    return [lead, *(each for each in groups if each.answer or each.figures or each.blocks)]


def _name(group: Commitment) -> str:
    return f"{group.device} in {group.region}" if group.region else group.device


def _cells(best: TermOption | None, group: Commitment) -> list[object]:
    if best is None:
        return [0 if group.options else None, *[None] * 5]
    return [best.devices, best.offer, best.term_months, best.committed_cost, best.normal_saving, best.low_saving]


def _advice(group: Commitment, currency: str) -> str:
    best = group.best
    if best is None:
        return group.reason or f"Commit to no more {_name(group)}: no further machine would pay for itself."
    low = f"{'loses' if best.low_saving < 0 else 'still saves'} {money(abs(best.low_saving), currency)}"
    cash = f" It takes {money(best.upfront, currency)} up front." if best.upfront else ""
    return (
        f"{'Buy' if best.pricing == 'owned' else 'Commit to'} {count(best.devices)} {_name(group)} "
        f"({plural(best.machines, 'machine')} of {best.offer}) for {plural(best.term_months, 'month')}, at "
        f"{money(best.committed_cost, currency)} in all: it saves {money(best.normal_saving, currency)} in the normal "
        f"case, and {low} in the low case.{cash}"
    )


def _group_section(group: Commitment, currency: str, said: str) -> Section:
    figures = [
        Figure(
            "Held",
            plural(held.devices, "device"),
            f"{held.offer}, " + (f"until {day(held.ends_on)}" if held.ends_on else "no end date"),
        )
        for held in group.held
    ]
    if best := group.best:
        use = f"{show(best.low_use, 'share')} in the low case"
        figures.append(Figure("Use of the new devices", show(best.normal_use, "share"), f"of their hours; {use}"))
    blocks: list[Block] = [_options_table(group, currency), _chart(group)] if group.options else []
    method = [f"It covers the pools {listed(group.pools)}."]
    method += [f"The rest goes to {listed(group.overflow)}."] if group.overflow else []
    answer = _advice(group, currency)
    return Section(_name(group), "" if said.endswith(answer) else answer, figures=figures, blocks=blocks, method=method)


def _options_table(group: Commitment, currency: str) -> Table:
    columns = ["Offer", ("From", "date"), ("Months", "count"), ("Machines", "count"), ("Devices", "count")]
    columns += [("Cost over the term", "money"), ("Saving, normal case", "money"), ("Saving, low case", "money")]
    rows = [
        [o.offer, o.starts_on, o.term_months, o.machines, o.devices, o.committed_cost, o.normal_saving, o.low_saving]
        for o in group.options
    ]
    if any(option.upfront for option in group.options):
        columns.append(("Cash up front", "money"))
        rows = [[*row, option.upfront] for row, option in zip(rows, group.options, strict=True)]
    note = "These are alternatives: sign one. The greatest saving a month comes first, and a loss is negative."
    return table(f"Terms for {_name(group)}", columns, rows, note=note, currency=currency)


def _chart(group: Commitment) -> Chart:
    series = [Series(f"{case} case", list(range(101)), list(devices), "step") for case, devices in group.needed.items()]
    held = sum(each.devices for each in group.held)
    rules = [Rule("held today", y=held)] if held else []
    title = f"{_name(group)} needed in the next year"
    return Chart(title, series, "% of hours that need at least this many", "devices", "linear", rules=rules)
