"""A trial's findings as sentences."""

from decimal import Decimal

from capacity.display.units import count, day, duration, listed, money, plural, share, show
from planning.ledger.calc.money import ZERO
from planning.whatif.calc.results import (
    TrialFailure,
    TrialHarm,
    TrialOption,
    TrialSizing,
    TrialStates,
    TrialTenant,
    WhatIf,
)


def lead(result: WhatIf) -> str:
    if result.ranking:
        return ranking(result)
    return failure(result, result.failure) if result.failure else comparison(result)


def comparison(result: WhatIf) -> str:
    missing = [each.name for each in result.classes if each.misses]
    verb = "misses its" if len(missing) == 1 else "miss their"
    held = f"{listed(missing)} {verb} targets" if missing else "every class holds its targets"
    state = f"on {plural(result.replicas, 'replica')}, {held}."
    changes = result.changes if result.replicas == result.baseline.replicas else []

    def opened(text: str) -> str:
        return f"With {listed(changes)}, {text}" if changes else _sentence(text)

    if (sizing := result.sizing) is None:
        return opened(state)
    if sizing.fewest_replicas is None:
        return opened(f"no number of replicas holds every target. {sizing.reason}")
    needs = f"the {result.pool} pool needs {plural(sizing.fewest_replicas, 'replica')}"
    needs += " to ride through the failure" if result.failure else ""
    needs += _against_baseline(result) if changes else ""
    return " ".join(filter(None, [opened(f"{needs}."), _cost(result, sizing), _sentence(state), _plan(result)]))


def _plan(result: WhatIf) -> str:
    """Where the simulation of the baseline and the plan's replica rate part."""
    simulated = result.baseline.sizing
    if result.failure and result.failure.surge > 1:
        return ""  # the plan is for the demand without it
    if not result.plan or not simulated or result.plan.sizing.replicas_needed == simulated.replicas_needed:
        return ""
    planned, found = result.plan.sizing.replicas_needed or 0, show(simulated.replicas_needed, "count")
    side = "the simulated baseline" if result.changes else "this simulation"
    against = f", where {side} has {found}" if simulated.replicas_needed else ""
    has = f"{plural(planned, 'replica')}, reserve included{against}"
    return f"Orders follow the plan, which for this demand has {has}."


def _money(amount: Decimal, result: WhatIf) -> str:
    return money(amount, result.currency, whole_from=100)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _against_baseline(result: WhatIf) -> str:
    difference = next((each for each in result.differences if each.class_ is None), None)
    if difference is None or difference.changed is None:
        return ""
    if difference.baseline is None:
        return ", where no number is enough at the baseline"
    if not (fewer := difference.baseline - difference.changed):
        return ", the same as the baseline"
    noise = " (within the noise)" if difference.verdict == "noise" else ""
    return f", {count(abs(fewer))} {'fewer' if fewer > 0 else 'more'} than the baseline{noise}"


def _cost(result: WhatIf, sizing: TrialSizing) -> str:
    reserve = f"with a reserve of {sizing.reserve}, " if sizing.reserve else ""
    if sizing.monthly_cost is None:
        return reserve and _sentence(f"{reserve}that is {sizing.replicas_needed}.")
    text = f"{reserve}that costs {_money(sizing.monthly_cost, result)} a month"
    before = result.baseline.sizing
    if before and before.monthly_cost is not None:
        saved = sizing.saving(before) or ZERO
        change = f"{_money(abs(saved), result)} {'less' if saved > 0 else 'more'}" if saved else "the same"
        if abs(before.monthly_cost - sizing.monthly_cost - saved) >= 1:
            text += f". It shares machines with other pools, so the fleet pays {change}"
        elif saved:
            text += f", {change}"
    return _sentence(f"{text}.")


def ranking(result: WhatIf) -> str:
    best, furthest = result.ranking[1], max(result.ranking[1:], key=lambda option: option.order_by_moves_days or 0)
    if (days := furthest.order_by_moves_days or 0) <= max(0, best.order_by_moves_days or 0) or not best.order_by:
        return _best(result)
    return f"{_best(result)} {_quoted(result, furthest)} moves the order-by date furthest, by {plural(days, 'day')}."


def _quoted(result: WhatIf, option: TrialOption) -> str:
    return f"“{option.name if result.ranked == 'levers' else option.name.partition(':')[0]}”"


def _best(result: WhatIf) -> str:
    reference, *options = result.ranking
    kind = "lever" if result.ranked == "levers" else "policy"
    sized = [option for option in options if option.sizing and option.sizing.fewest_replicas]
    if not sized:
        return f"No other {kind} holds every target. {(reference.sizing and reference.sizing.reason) or ''}".strip()
    best = sized[0]
    assert best.sizing and best.sizing.fewest_replicas
    name, replicas = _quoted(result, best), best.sizing.fewest_replicas
    moves = ""
    if best.order_by and (best.order_by_moves_days or 0) > 0:
        later = plural(best.order_by_moves_days or 0, "day")
        moves = f". The next order can then wait {later}, until {day(best.order_by)}"
    if best.monthly_saving and best.monthly_saving > 0:
        saved = f"{_money(best.monthly_saving, result)} a month{' (within the noise)' if best.is_noise else ''}"
        return f"The {kind} that saves most is {name}: on {plural(replicas, 'replica')}, it saves {saved}{moves}."
    if best.capacity_factor is None:
        return f"The best {kind} is {name}, which holds every target on {plural(replicas, 'replica')}."
    if best.is_noise or best.capacity_factor < 1 or (best.monthly_saving or 0) < 0:
        return f"No other {kind} saves money, or adds capacity for the same money, beyond the noise."
    unsaved = "" if best.monthly_saving is None else f"No {kind} saves a whole machine. "
    gain = share(round(best.capacity_factor - 1, 2))
    return f"{unsaved}The best {kind} is {name}: the same replicas hold {gain} more traffic{moves}."


def failure(result: WhatIf, found: TrialFailure) -> str:
    events = [f"losing {found.lost} of {plural(result.replicas, 'replica')}"] if found.lost else []
    events += [f"a surge of {found.surge:g} times"] if found.surge > 1 else []
    opening = f"After {listed(events)} for {duration(found.duration_s)} at the peak"
    first = next((harm for harm in found.classes if harm.name == found.first_to_miss), None)
    if first:
        when = f"{duration(round(first.first_miss_s or 0) or 1)} in, for {duration(first.missed_s)}"
        text = f"{opening}, {first.name} misses its targets first: {when}."
    else:
        text = f"{opening}, no class misses a target that it would otherwise hold."
    if found.baseline is not None:
        spared = _missed(found.baseline) - _missed(found.classes)
        more = f"{count(abs(spared))} {'fewer' if spared > 0 else 'more'} than" if spared else "as many as"
        missed = plural(_missed(found.classes), "request")
        text += f" With {listed(result.changes)}, the failure puts {missed} out of target, {more} at the baseline."
    if found.without_reserve is None:
        return f"{text} The pool has no reserve." if not found.reserve else text
    spared = _missed(found.without_reserve) - _missed(found.classes)
    kept = f"keeps {plural(spared, 'more request')} in target" if spared > 0 else "makes no difference to this"
    return f"{text} The reserve of {plural(found.reserve, 'replica')} {kept}."


def _missed(harms: list[TrialHarm]) -> int:
    return sum(harm.requests_missed for harm in harms)


def states(found: TrialStates) -> str:
    total_s = sum(state.seconds for state in found.states)
    text = f"The pool is in the normal state {share(found.states[0].seconds / total_s)} of the time"
    if not found.largest_backlog:
        return f"{text}, and no backlog builds up."
    backlog = f"{text}. A backlog of {plural(found.largest_backlog, 'request')}"
    if not found.drains:
        return f"{backlog} does not drain while traffic is still arriving."
    if found.crowded_out:
        return f"{backlog} drains, but crowds out {listed(found.crowded_out)} as it does."
    return f"{backlog} drains without crowding out interactive work."


def tenants(found: list[TrialTenant]) -> str:
    noisiest, suffering = found[0], [tenant.name for tenant in found if tenant.suffers]
    names = listed(suffering if len(suffering) <= 4 else [*suffering[:3], "others"])
    harm = f"{names} would have more requests in target without it" if suffering else "no other tenant suffers from it"
    work = share(noisiest.work_share)
    return f"{noisiest.name} is the noisiest tenant, with {work} of the work. At the baseline, {harm}."
