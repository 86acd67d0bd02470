"""Placement, and the triggers of classes on CPU, as sections."""

from collections.abc import Sequence

from capacity.display.blocks import Block, Cell, Section, Table, estimate, table
from capacity.display.units import about, listed, money, plural
from capacity.display.wording import some
from planning.cost.placement import ClassPlacement, Placement, RankedPlace
from planning.cost.present.compare import verdict_cell
from planning.cost.triggers import GpuTrigger

METHOD = [
    "A class runs where the plan has it, and its pool gains the machines that the plan decides. Classes that share a "
    "pool each show all that it gains. Work that the plan sends to an API has the plan's price, which is the mean of "
    "the next half year.",
    "The alternatives are sized for the demand of the last 28 days. A fixed pool is already paid for, so its spare "
    "hours add nothing. Its reserve is never lent, and what one move takes is not free for another.",
    "The plan moves work to another pool only if that is verified to hold it, in the high case too, and costs a tenth "
    "less. A class with no pool gets an unverified place, or spot machines while a person waits, only if nothing else "
    "fits.",
    "Model size decides what it fits on. Many sessions at once suit a GPU, which batches them. When no person waits, "
    "slow and idle hardware will do.",
]


def placement_sections(result: Placement, ranked_for: str = "") -> list[Section]:
    """It ranks the places of one class, or else of all."""
    if not result.classes:
        return [Section(answer="There is no class with demand to place yet.", warnings=result.warnings)]
    columns = ["Class", "Runs on", "Now in", ("Model (GB)", "number"), ("Peak sessions", "number")]
    columns += [("A person waits", "yes_no"), ("Adds a month", "money")]
    rows = [
        [
            *(c.name, _place(c.chosen) if c.chosen else Cell("no room", tone="bad"), c.pool_now),
            *(c.weights_gb, c.peak_sessions, c.person_waits, c.chosen and _added_cost(c.chosen, result.currency)),
        ]
        for c in result.classes
    ]
    blocks: list[Block] = [table("Where each class runs", columns, rows, currency=result.currency), _capacity(result)]
    if result.releases:
        rows = [[each.pool, each.class_, each.to, estimate(each.saving, result.currency)] for each in result.releases]
        heads = ["Pool", "Its work", "Moves to", ("Saves a month", "money")]
        blocks.append(table("Pools to give up", heads, rows, currency=result.currency))
    is_stuck = any(each.chosen is None for each in result.classes)
    lead = Section(
        "", _answer(result), "bad" if is_stuck else "", blocks=blocks, warnings=result.warnings, method=METHOD
    )
    triggers = [each.trigger for each in result.classes if each.trigger]
    shown = [each for each in result.classes if ranked_for in ("", each.class_)]
    ranked = Section("The alternatives", blocks=[_ranking(each, result.currency) for each in shown])
    return [lead, *([triggers_section(triggers, "When to move to GPU")] if triggers else []), ranked]


def triggers_section(triggers: Sequence[GpuTrigger], title: str = "") -> Section:
    if not triggers:
        return Section(title, "No class runs on CPU.")
    first = min(triggers, key=lambda t: (not t.reached, t.high_on is None, t.high_on, t.rate is None))
    columns = ["Class", "On", "Move to", ("Mean now", "rate"), ("Move at", "rate"), ("Peak sessions then", "number")]
    columns += [("Normal case", "date"), ("High case", "date")]
    rows = [
        [t.class_, t.cpu_offer, t.gpu_offer, t.rate_now, t.rate, t.sessions, t.normal_on, t.high_on] for t in triggers
    ]
    return Section(
        title,
        first.sentence,
        "warn" if first.reached else "",
        blocks=[table("Triggers", columns, rows)],
        method=[
            "The trigger is the mean rate above which a GPU option stays no dearer, each with the pool's reserve, "
            "or else the rate at which the CPUs on hand run out.",
            *(each.sentence for each in triggers if each is not first),
        ],
    )


def _answer(result: Placement) -> str:
    if stuck := [each.name for each in result.classes if each.chosen is None]:
        return f"There is no place for {listed(stuck)}. The alternatives below say why."
    moves = [
        f"{each.name} on {each.chosen.name}"
        for each in result.classes
        if each.chosen and (each.chosen.how, each.chosen.name) != ("pool", each.pool_now)
        if each.pool_now or each.chosen.how != "api" or each.chosen.added_cost
    ]
    machines = sum(each.added for each in result.capacity)
    subject = f"With the plan's {plural(machines, 'more machine')}, that" if machines else "That"
    added = f"{money(result.added_cost, result.currency)} a month" if result.added_cost else "no cost"
    cost = f"{subject} adds {added}"
    if unpriced := [each.name for each in result.classes if each.chosen and each.chosen.added_cost is None]:
        unknown = f"The cost for {some(unpriced)} is unknown"
        cost = f"{subject} adds at least {added}. {unknown}" if result.added_cost else unknown
    if len(moves) > 3:
        moves = [*moves[:2], f"{plural(len(moves) - 2, 'other')} as below"]
    if best := next(iter(result.releases), None):
        saving = about(best.saving, result.currency)
        cost += f". Giving up the pool {best.pool} saves {saving} a month"
    return f"Run {listed(moves)}. {cost}." if moves else f"Every class can stay in its pool. {cost}."


def _place(place: RankedPlace) -> Cell:
    how = (
        f"{place.kind.upper()} pool"
        if place.how == "pool"
        else "API"
        if place.kind == "api"
        else f"{place.kind.upper()}, {place.how}"
    )
    return Cell(place.name, note=f"{how}, at the site" if place.at_site else how)


def _capacity(result: Placement) -> Table:
    rows = []
    for each in result.capacity:
        hour = max(range(24), key=lambda at, each=each: (each.promised[at] > 0, each.promised[at] - each.on_hand[at]))  # type: ignore[misc]
        rows.append([each.name, f"{hour:02}:00", each.on_hand[hour], each.added, each.promised[hour]])
    columns = ["Capacity", "Tightest hour", ("On hand", "number"), ("To add", "count"), ("Promised", "number")]
    note = "In machines, without the reserve, unless it says watts."
    return table("What is promised", columns, rows, empty="Nothing on hand is used.", note=note)


def _ranking(each: ClassPlacement, currency: str) -> Table:
    rows = [
        [_place(p), verdict_cell(p.feasible, p.verified), p.machines, p.added_cost, p.reason or ""] for p in each.places
    ]
    columns = ["Place", "Verdict", ("Machines to add", "count"), ("Adds a month", "money"), "Reason"]
    empty = "Add a profile of its model, and an offer."
    return table(f"Places for {each.name}", columns, rows, empty=empty, currency=currency)


def _added_cost(place: RankedPlace, currency: str) -> Cell:
    """As the plan has it: machines have a price, and an API's bill rests on a forecast."""
    return estimate(place.added_cost, currency) if place.how == "api" else Cell(place.added_cost)
