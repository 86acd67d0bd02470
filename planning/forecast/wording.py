"""An assumption as a sentence, and sentences that stay short with fifty classes."""

from capacity.display.units import count, day, share
from planning.forecast.calc import growth
from planning.forecast.models import Assumption
from planning.forecast.outlook import signed

WHAT = {
    growth.USERS: "{name}'s demand changes by {normal}",
    growth.GROWTH: "{name} grows by {normal} a month, in place of its trend",
    growth.LAUNCH: "A launch adds {normal} requests a day to {name}",
    growth.EVENT: "An event changes {name}'s demand by {normal}",
    growth.CONTEXT: "{name}'s input lengths change by {normal}",
    growth.ANSWERS: "{name}'s output lengths change by {normal}",
    growth.MOVE: "{normal} of {name} moves to the pool {pool}",
    growth.RETIRE: "{normal} of {name} retires",
}


def sentence(assumption: Assumption) -> str:
    show = {growth.LAUNCH: count, growth.MOVE: share, growth.RETIRE: share}.get(assumption.kind, signed)
    what = WHAT[assumption.kind].format(
        name=assumption.workload, normal=show(assumption.normal), pool=assumption.to_pool
    )
    high = f" ({show(assumption.high)} in the high case)" if assumption.high != assumption.normal else ""
    when = f"from {day(assumption.starts_on)}"
    if assumption.ends_on:
        until = " to" if assumption.kind in (growth.GROWTH, growth.EVENT) else ", in full by"
        when += f"{until} {day(assumption.ends_on)}"
    return f"{what}{high}, {when}{', and every year after' if assumption.yearly else ''}."
