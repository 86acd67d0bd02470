"""Applying and exporting the set-up. Applying is all or nothing, and leaves alone what a file does not name."""

import re
from copy import copy
from datetime import date
from operator import itemgetter
from typing import Any

from django import forms
from django.db import transaction

from capacity.accounts.models import Role, User
from capacity.display.units import listed
from capacity.errors import InputError
from capacity.models import Installation
from capacity.records.audit import Stamp, locked
from capacity.records.forms import save
from capacity.records.models import Change
from capacity.web.fields import DayField
from capacity.web.pages import valid
from telemetry.fleet import setup_text
from telemetry.fleet.forms import FORMS, InstallationForm, OfferForm, SetupForm, entries_of, model_of
from telemetry.fleet.forms.base import is_first_set_up
from telemetry.fleet.models import EVER, Changing, Named, Profile
from telemetry.fleet.setup_entries import (
    Applied,
    Run,
    check_names,
    entries_in,
    form_values,
    refuse_unknown,
    says_nothing_new,
    stated,
)
from telemetry.fleet.setup_lists import declared_lists
from telemetry.fleet.setup_renames import mark_renames
from telemetry.fleet.setup_text import Entry
from telemetry.models import StoredPoint
from telemetry.readers.document import Document
from telemetry.traffic.refresh import refreshing

INSTALLATION_KEYS = ("currency", "timezone")


class NotAllowedError(InputError):
    """The file changes what only a higher role may."""


def apply(
    name: str, text: str, *, role: str = Role.ADMIN, stamp: Stamp | None = None, is_edited_export: bool = False
) -> Applied:
    setup, lists, run = setup_text.parse(name, text), declared_lists(), Run(name, stamp or Stamp())
    refuse_unknown(setup, [*INSTALLATION_KEYS, *FORMS, *(each.key for each in lists)], name)
    if is_edited_export:
        mark_renames(name, setup, export())
    listed_entries = {each: entries for each in lists if (entries := each.read(name, setup.get(each.key)))}
    with transaction.atomic(), refreshing():
        locked(Installation.current())  # so that two files take turns
        last_change = Change.objects.values_list("pk", flat=True).first() or 0
        tested = list(Profile.objects.filter(pk__in=StoredPoint.objects.values("profile")))
        is_first = is_first_set_up()
        _apply_installation(setup, run)
        for each, entries in listed_entries.items():
            each.prepare(entries, run)
        for key in FORMS:
            _apply_list(key, entries_in(name, key, setup.get(key)), run, is_first, role)
        for each, entries in listed_entries.items():
            changes = run.result.count
            each.apply(entries, run)
            if run.result.count != changes:
                _require(each.role, role, name, each.key)
        run.result.warnings += _outdated_tests(tested)
        trail = Change.objects.filter(pk__gt=last_change, by__in=[run.stamp.name, Stamp().name])
        run.result.changes = list(trail.order_by("pk").values_list("text", flat=True))
    return run.result


def is_set_up(document: Document) -> bool:
    """Whether most of its keys are a set-up file's. One with a fault is too, so that applying it names the fault."""
    known = {*INSTALLATION_KEYS, *FORMS, *(each.key for each in declared_lists())}
    try:
        keys = list(setup_text.parse(document.name, document.text))
    except InputError:
        keys = re.findall(r"^(\w+):(?:\s|$)", document.head, re.MULTILINE)
    return sum(key in known for key in keys) > len(keys) / 2


def export() -> dict[str, Any]:
    installation = Installation.current()
    lists = {key: [describe(item, installation.today()) for item in entries_of(key)] for key in FORMS}
    lists |= {each.key: each.export() for each in declared_lists()}
    return {key: getattr(installation, key) for key in INSTALLATION_KEYS} | stated(lists)


def describe(item: Named, today: date | None = None) -> dict[str, Any]:
    """An entry of the set-up file, without the keys that are empty or at their default."""
    form = FORMS[item.key](instance=item, today=today)
    entry = stated({name: form.initial.get(name) for name in form.fields})
    entry = {name: value for name, value in entry.items() if value != form.fields[name].initial or name == "devices"}
    if len(versions := versions_of(item, form.today)) > 1:
        current = max(day for day in versions if day <= form.today)
        entry |= versions.pop(current)
        entry["history"] = list(versions.values())
    return entry


def versions_of(item: Named, today: date) -> dict[date, dict[str, Any]]:
    """By the day from which each applies: its prices or targets, and each other key that has ever changed."""
    form_class = FORMS[item.key]
    priced = form_class.history_of(item)
    days = {EVER, *(each.effective for each in priced[1:]), *(item.change_days() if isinstance(item, Changing) else [])}
    if len(days) == 1:
        return {}
    values = {day: form_class(instance=item, today=today, on=day).initial for day in sorted(days)}
    own = [name for name in values[EVER] if name not in form_class.dated_fields]
    changing = [name for name in own if any(each[name] != values[EVER][name] for each in values.values())]
    return {
        day: stated({"effective": day if day != EVER else None} | {n: each.get(n) for n in form_class.dated_fields})
        | {name: each[name] for name in changing}
        for day, each in values.items()
    }


def _apply_installation(setup: Entry, run: Run) -> None:
    installation = Installation.current()
    before = {key: getattr(installation, key) for key in INSTALLATION_KEYS}
    form = InstallationForm(
        before | {key: setup[key] for key in INSTALLATION_KEYS if setup.get(key)}, instance=installation
    )
    changed = [key for key, value in valid(form, run.name).items() if value != before[key]]
    if "currency" in changed and model_of("offers").objects.exists():
        run.result.warnings.append(f"Prices that were entered in {before['currency']} are not converted. Restate them.")
    if changed:
        save(form, run.stamp)
        run.result.updated += changed


def _outdated_tests(before: list[Profile]) -> list[str]:
    warnings, now = [], Profile.objects.in_bulk([profile.pk for profile in before])
    for old in before:
        new = now[old.pk]
        if changed := new.differences_from(old.kind):
            warnings.append(
                f"The profile {new} has load tests from before its {listed(changed)} changed, so its rate no "
                "longer rests on them. If they are of what it is now, import them again."
            )
    return warnings


def _apply_list(key: str, entries: list[Entry], run: Run, is_first: bool, role: str) -> None:
    if not entries:
        return
    check_names(run.name, key, entries)
    blank, kind = FORMS[key](), model_of(key)._meta.verbose_name
    unchanged = _plainly_unchanged(key, entries, blank.today)
    for entry in sorted(entries, key=lambda each: bool(each.get("spare_in"))):  # after the pool that it names
        where = run.where(entry, kind)
        refuse_unknown(entry, [*blank.fields, "renamed_from", *(["history"] if blank.is_dated else [])], where)
        if entry["name"] in unchanged:
            run.result.unchanged.append(f"{kind} {entry['name']}")
            continue
        item = _find(key, entry)
        before = describe(item, blank.today) if item else None
        after = describe(_save(blank, item, where, entry, is_first, run), blank.today)
        if after != before:
            _require(blank.role, role, where, key)
        run.note(f"{kind} {entry['name']}", before, after)


def _require(needed: str, role: str, where: str, key: str) -> None:
    if not User(role=role).has_role(needed):
        raise NotAllowedError(f"{where}: only an {needed} can add or change {key}.")


def _plainly_unchanged(key: str, entries: list[Entry], today: date) -> set[str]:
    """The names of those that need not be saved to know it, which in a long file is nearly all."""
    renamed = {str(entry.get("renamed_from")) for entry in entries}
    by_name = {entry["name"]: entry for entry in entries if entry["name"] not in renamed and "\0" not in entry["name"]}
    found = set()
    for item in entries_of(key).filter(name__in=by_name):
        entry, described = by_name[item.name], describe(item, today)
        needed = {"history", "effective", *(FORMS[key].dated_fields if key == "offers" else ())} & described.keys()
        if needed <= entry.keys() and says_nothing_new(entry, described) and not getattr(item, "before_orders", None):
            found.add(item.name)
    return found


def _find(key: str, entry: Entry) -> Named | None:
    names = [name for name in (entry["name"], entry.get("renamed_from")) if isinstance(name, str) and "\0" not in name]
    found = {item.name: item for item in model_of(key).objects.filter(name__in=names)}
    return next((found[name] for name in names if name in found), None)


def _save(blank: SetupForm, item: Named | None, where: str, entry: Entry, is_first: bool, run: Run) -> Named:
    is_kept = False
    for version in _versions(blank, item, where, entry):
        form = _form(blank, item, where, version)
        form.is_first_set_up = is_first
        is_restated = isinstance(item, Changing) and item.has_order_in(form.cleaned_data.get("effective"))
        form.may_take_back_orders = bool(entry.get("effective")) and not entry.get("history") and not is_restated
        item = save(form, run.stamp)
        is_kept |= bool(form.kept)
    assert item is not None
    if is_kept:
        run.result.warnings.append(
            f"An order has changed the {item._meta.verbose_name} {item} since this file was written, and that stands. "
            "Update the file, or give the entry an effective date to undo it."
        )
    elif isinstance(item, Changing) and item.before_orders:
        _forget_what_the_file_knows(item, entry, form.cleaned_data.get("effective") or blank.today, blank.today)
    return item


def _forget_what_the_file_knows(item: Changing, entry: Entry, day: date, today: date) -> None:
    """Once a file has caught up with an order, a later one that states the former value means it."""
    then, now = item.values_on(day), item.values_on(today)
    keys = {name: name.removesuffix("_ids").removesuffix("_id") for name in item.before_orders}
    known = {name for name, key in keys.items() if key in entry and then[name] == now[name]}
    item.before_orders = {name: old for name, old in item.before_orders.items() if name not in known}
    item.save(update_fields=["before_orders"])


def _versions(blank: SetupForm, item: Named | None, where: str, entry: Entry) -> list[dict[str, Any]]:
    """The entry and its history, oldest first."""
    history = entry.get("history") or []
    if not isinstance(history, list) or not all(isinstance(version, dict) for version in history):
        raise InputError(f"{where}: history must be a list of versions.")
    if not history:
        return [entry]
    for version in history:
        refuse_unknown(version, blank.version_keys, f"{where}, history")
    undated = {name: value for name, value in entry.items() if name not in blank.version_keys}
    unstated = dict.fromkeys([*blank.dated_fields, "effective"])
    versions = [_with_day((undated if item else entry) | unstated | version) for version in history]
    own, today = _with_day(entry), str(blank.today)
    if item and _rewrites_the_past(blank, item, where, own):
        if not any(own["effective"] < version["effective"] <= today for version in versions):
            versions.append(own | {"effective": today})
    else:
        versions.insert(0, own)
    return sorted(versions, key=itemgetter("effective"))


def _with_day(version: dict[str, Any]) -> dict[str, Any]:
    return version | {"effective": str(version.get("effective") or EVER)}


def _rewrites_the_past(blank: SetupForm, item: Named, where: str, own: dict[str, Any]) -> bool:
    """An exported entry carries the day of its last change. A new value in it is an edit of today, not of that day."""
    past = {str(day) for day in versions_of(item, blank.today) if day < blank.today}
    if own["effective"] not in past:
        return False
    changed = _form(blank, copy(item), where, own).changed_data
    return any(name in changed for name in blank.version_keys if name != "effective")


def _form(blank: SetupForm, instance: Named | None, where: str, entry: dict[str, Any]) -> SetupForm:
    """A key that is left out keeps its value, except that an offer written in full states its whole price."""
    try:
        day = DayField(required=False).clean(entry.get("effective") and str(entry["effective"]))
    except forms.ValidationError as error:
        raise InputError(f"{where}: effective: {error.messages[0]}") from None
    form_class = type(blank)
    shown = form_class(instance=instance, today=blank.today, on=day) if instance else blank
    data: dict[str, Any] = {name: shown.initial.get(name) for name in shown.fields}
    if form_class is OfferForm and entry.keys() & {"hardware", "model"} and entry.keys() & set(OfferForm.dated_fields):
        data |= dict.fromkeys(OfferForm.dated_fields)
    data |= form_values(entry, blank.fields, where)
    if isinstance(data.get("shares"), list):
        data["shares"] = _by_pool(where, entry.get("pool"), data["shares"])
    form = form_class(data, instance=instance, today=blank.today, on=day)
    valid(form, where)
    return form


def _by_pool(where: str, pools: Any, shares: list[Any]) -> dict[str, Any]:
    """A list of shares is in the order of the entry's pools."""
    names = pools if isinstance(pools, list) else [pools] if pools else []
    if shares and len(names) != len(shares):
        raise InputError(f"{where}: shares: list one for each pool of this entry, or write {{pool: share}}.")
    return dict(zip(map(str, names), shares, strict=False))
