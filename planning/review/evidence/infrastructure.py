"""The infrastructure section: whether the fleet is what the plan takes it to be."""

from capacity.display.blocks import Block, Cell, Section, Tone, table
from capacity.display.units import long_day, plural
from planning.review.evidence.gathering import Evidence
from telemetry.fleet.models import Pool


def infrastructure_sections(evidence: Evidence) -> list[Section]:
    return [_supply(evidence)]


def _supply(evidence: Evidence) -> Section:
    plans = evidence.plan.pools
    pools = Pool.objects.select_related("offer").in_bulk([plan.name for plan in plans], field_name="name")
    reserves = [
        [
            *(plan.name, plan.replicas, plan.reserve - pools[plan.name].maintenance, pools[plan.name].maintenance),
            *(plan.offer, plan.lead_days if offer else None, offer.ends_on if offer else None),
        ]
        for plan in plans
        for offer in [pools[plan.name].offer]
    ]
    columns = [
        *("Pool", ("Replicas", "count"), ("Held for a failure", "count"), ("Held for maintenance", "count")),
        *("Offer", ("Lead time (days)", "count"), ("Commitment ends", "date")),
    ]
    blocks: list[Block] = [table("Reserves and lead times", columns, reserves, empty="There are no pools yet.")]
    changes = sorted(((each, plan.name) for plan in plans for each in plan.supply), key=lambda pair: pair[0].on)
    rows = [
        [name, each.on, each.replicas, Cell("overdue", tone="bad") if each.is_overdue else each.status, each.note]
        for each, name in changes
    ]
    if rows:
        blocks.insert(0, table("Deliveries", ["Pool", ("Day", "date"), ("Replicas", "count"), "Status", "Note"], rows))
    arriving = [(each, name) for each, name in changes if each.replicas > 0]
    answer: tuple[str, Tone] = ("No capacity is on order.", "")
    if overdue := sum(each.is_overdue for each, _ in arriving):
        answer = f"{plural(overdue, 'delivery is', 'deliveries are')} overdue, and not counted in the plan.", "bad"
    elif arriving:
        first, name = arriving[0]
        on_order = plural(sum(each.replicas for each, _ in arriving), "replica is", "replicas are")
        answer = f"{on_order} on order. The next delivery is for {name}, on {long_day(first.on)}.", ""
    return Section("Deliveries and maintenance", *answer, blocks=blocks)
