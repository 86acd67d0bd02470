from collections.abc import Iterator, Mapping
from typing import Any

from django import forms

from capacity.errors import InputError
from capacity.web.pages import valid
from planning.whatif import fields
from planning.whatif.servers import untested_reasons
from telemetry.fleet.models import Offer, Pool, Profile, Workload

Options = dict[str, str]  # a trial as it was asked for: only what was stated, as text
CLASS_OPTIONS = tuple(fields.class_fields({}))
STRETCH_OF = {"from": "range", "to": "range", "month": "month"}
# An option, and the one without which it does nothing.
NEEDS = {
    "smaller_model": "smaller_share",
    "smaller_share": "smaller_model",
    **dict.fromkeys(("burst_startup_s", "burst_price", "burst_when", "burst_idle_s"), "burst_replicas"),
}


class PoolOptionsForm(forms.Form):
    """The options that do not name a class, as the API describes them."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for group in fields.groups({}).values():
            self.fields.update(group)


class TrialForm(forms.Form):
    name = forms.CharField(max_length=200, required=False, help_text="What it changes, if empty.")

    def __init__(self, pool: Pool, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.pool, self.workloads = pool, classes_of(pool)
        others = list(Profile.active().exclude(pk=pool.profile_id))
        untested = untested_reasons(others, self.workloads)
        profiles = {each.name: f"{each} (untested)" if untested[each] else each.name for each in others}
        self.groups = fields.groups(profiles)
        for group in self.groups.values():
            self.fields.update(group)
        destinations = {
            **{f"pool:{each}": f"Pool {each}" for each in Pool.active().exclude(pk=pool.pk)},
            **{f"model:{name}": f"Model {label}" for name, label in profiles.items()},
            **{f"api:{each}": f"API {each}" for each in Offer.active().filter(hardware=None)},
        }
        for workload in self.workloads:
            for option, field in fields.class_fields(destinations).items():
                field.widget.attrs["aria-label"] = f"{field.label}: {workload}"
                self.fields[f"{option}.{workload}"] = field
            self.fields[f"priority.{workload}"].widget.attrs["placeholder"] = f"{workload.priority:g}"

    def clean(self) -> None:
        data = self.cleaned_data
        self._clean_stretch(data)
        for option, needed in NEEDS.items():
            is_ranked = data.get("rank") == "levers" and option.startswith("smaller")
            if data.get(option) not in (None, "", {}) and needed in data and not data[needed] and not is_ranked:
                self.add_error(needed, f"State this too, or leave out {option}.")
        if data.get("skip_sizing") and data.get("rank"):
            self.add_error("skip_sizing", "A ranking needs the fewest replicas of each option.")

    def _clean_stretch(self, data: dict[str, Any]) -> None:
        """Times imply a range, and a month a forecast."""
        given = {name: stretch for name, stretch in STRETCH_OF.items() if data.get(name)}
        stretch = data["stretch"] = data.get("stretch") or next(iter(given.values()), "busiest-hour")
        for name, own in STRETCH_OF.items():
            if name in given and own != stretch:
                self.add_error(name, f"Leave this out, or choose the stretch '{own}'.")
            elif name not in given and own == stretch and name not in self.errors:
                self.add_error(name, f"The stretch '{stretch}' needs this.")

    def options(self) -> Options:
        """What differs from the defaults."""
        stated = {"stretch": self.cleaned_data["stretch"]} if "stretch" in self.cleaned_data else {}
        for name, field in self.fields.items():
            default = field.widget.choices[0][0] if isinstance(field, forms.ChoiceField) else ""
            if name != "name" and (value := str(self[name].data or "").strip()) not in ("", default):
                stated[name] = value
        return stated

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField], bool]]:
        """Each heading with its fields, and whether any of them is in use."""
        in_use = {*self.errors, *self.options()} if self.is_bound else set(self.initial)
        for heading, group in self.groups.items():
            bound = [self[name] for name in group]
            names = [*group, *(name for name in self.fields if name.startswith("in_") and heading == "Capacity states")]
            yield heading, bound, any(name in in_use for name in names)

    def class_rows(self, *options: str) -> list[tuple[str, list[forms.BoundField]]]:
        return [(workload.name, [self[f"{option}.{workload}"] for option in options]) for workload in self.workloads]

    def limit_rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return self.class_rows(*(option for option in CLASS_OPTIONS if not option.startswith("in_")))

    def rule_rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        return self.class_rows(*(option for option in CLASS_OPTIONS if option.startswith("in_")))


def classes_of(pool: Pool) -> list[Workload]:
    return list(pool.workloads.filter(archived=False).prefetch_related("target_sets", "pool").order_by("pk"))


def checked(pool: Pool, given: Mapping[str, Any]) -> TrialForm:
    """A valid form from the command line or the API, where a class's option without a class is for all of them."""
    data = {name: str(value) for name, value in given.items() if value is not None and value is not False}
    names = [workload.name for workload in classes_of(pool)]
    for option in CLASS_OPTIONS:
        if option in data:
            data = dict.fromkeys((f"{option}.{name}" for name in names), data.pop(option)) | data
    form = TrialForm(pool, data)
    for name in data.keys() - form.fields.keys():
        option, _, class_name = name.partition(".")
        if option in CLASS_OPTIONS:
            raise InputError(f"{option}: {pool} has no class named {class_name!r}. Choose from: {', '.join(names)}.")
        raise InputError(f"{name!r} is not an option of a trial.")
    valid(form)
    return form
