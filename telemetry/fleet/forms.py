"""One form for each kind of thing. The browser, the set-up file and the API all go through them."""

import re
from datetime import date
from typing import Any, ClassVar
from urllib.parse import urlsplit

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from capacity.models import Installation
from capacity.web.fields import DayField, ZoneField
from telemetry.fleet.fields import LabelsField, NameChoiceField, NamesField, PairsField, TargetsField
from telemetry.fleet.models import Dated, Hardware, Offer, Pool, Price, Profile, Source, Workload, in_effect

MATCH_HELP = "Prometheus labels, matched exactly, one a line: model_name = meta-llama/Llama-3.1-8B-Instruct"


def _field(field: models.Field, **options: Any) -> forms.Field | None:
    if isinstance(field, models.ManyToManyField):
        return field.formfield(form_class=NamesField, to_field_name="name", **options)
    if isinstance(field, models.ForeignKey):
        return field.formfield(form_class=NameChoiceField, to_field_name="name", **options)
    if isinstance(field, models.DateField):
        return field.formfield(form_class=DayField, **options)
    # A dated model's fields are on its owner's form, where no model validation would reach them.
    ranges = [check for check in field.validators if isinstance(check, MinValueValidator | MaxValueValidator)]
    return field.formfield(validators=ranges if issubclass(field.model, Dated) else [], **options)


def _tidy(value: Any) -> Any:
    """A decimal without the zeros that the database pads it with."""
    return type(value)(f"{value.normalize():f}") if hasattr(value, "normalize") else value


class SetupForm(forms.ModelForm):
    """`initial` holds what the set-up file would say: names in place of ids, and the dated fields of today."""

    role = "editor"
    versions: ClassVar[str] = ""  # the relation to its Dated model, if it has one
    dated_fields: ClassVar[tuple[str, ...]] = ()

    class Meta:
        exclude: list[str] = []
        formfield_callback = _field

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.today = Installation.current().today()
        for name, field in self.fields.items():
            if isinstance(field, NamesField):
                self.initial[name] = [item.name for item in self.initial.get(name, [])]
            elif isinstance(field, NameChoiceField) and self.instance.pk:
                self.initial[name] = getattr(getattr(self.instance, name), "name", None)
        if current := in_effect(self.history(), self.today):
            self.initial.update(self.dated_values(current))
        if self.versions:
            self.fields["effective"] = DayField(
                required=False,
                label="A change applies from",
                help_text="Today if empty. The first version applies to all history.",
            )
        self.fields["archived"] = self.fields.pop("archived")

    def history(self) -> list[Any]:
        return list(getattr(self.instance, self.versions).all()) if self.versions and self.instance.pk else []

    def dated_values(self, version: Dated) -> dict[str, Any]:
        return {name: _tidy(getattr(version, name)) for name in self.dated_fields}

    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        for field in self.instance._meta.fields:
            if field.has_default() and field.name in data and data[field.name] in (None, ""):
                data[field.name] = field.get_default()
        if not self.errors:
            self.check(data)
        return data

    def check(self, data: dict[str, Any]) -> None:
        """Checks that span fields, made once each field is valid."""

    def save(self, commit: bool = True) -> Any:
        instance = super().save()
        if self.versions:
            self._save_version(
                {name: self.cleaned_data[name] for name in self.dated_fields}, self.cleaned_data["effective"]
            )
        return instance

    def _save_version(self, values: dict[str, Any], effective: date | None) -> None:
        versions, history = getattr(self.instance, self.versions), self.history()
        current = in_effect(history, effective or self.today)
        if current is None:
            if any(value not in (None, [], "") for value in values.values()):
                versions.create(**values)
        elif self.dated_values(current) != values:
            versions.update_or_create(effective=effective or self.today, defaults=values)


class InstallationForm(forms.ModelForm):
    class Meta:
        model = Installation
        fields = ["currency", "timezone"]
        field_classes = {"timezone": ZoneField}

    def clean_currency(self) -> str:
        code: str = self.cleaned_data["currency"].upper()
        if not re.fullmatch("[A-Z]{3}", code):
            raise forms.ValidationError("Enter a three-letter code, such as USD.")
        return code


class SourceForm(SetupForm):
    role = "admin"

    class Meta(SetupForm.Meta):
        model = Source

    def clean_url(self) -> str:
        url: str = self.cleaned_data["url"].rstrip("/")
        try:
            parts = urlsplit(url)
            is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_address = False
        if not is_address or parts.query or parts.fragment:
            raise forms.ValidationError("Enter an address that starts with http:// or https://, with no query.")
        if parts.username or parts.password:
            raise forms.ValidationError("Leave credentials out of the address: they would be stored.")
        return url


class HardwareForm(SetupForm):
    class Meta(SetupForm.Meta):
        model = Hardware


PRICE_FIELDS = forms.fields_for_model(Price, exclude=["offer", "effective"], formfield_callback=_field)


class OfferForm(SetupForm):
    versions = "prices"
    dated_fields = tuple(PRICE_FIELDS)

    class Meta(SetupForm.Meta):
        model = Offer

    def check(self, data: dict[str, Any]) -> None:
        token_lines = [name for name in self.dated_fields if name.startswith("per_million") and data[name] is not None]
        machine_lines = [name for name in ("per_hour", "purchase", "watts") if data[name] is not None]
        if not data["hardware"] and not data["model"]:
            self.add_error("hardware", "Name the hardware, or for an API the model.")
        elif data["hardware"] and token_lines:
            self.add_error(token_lines[0], "An offer is for a machine or for tokens, not both.")
        elif not data["hardware"] and machine_lines:
            self.add_error(machine_lines[0], "This is a machine's cost, and the offer names no hardware.")
        if data["purchase"] and not data["life_months"]:
            self.add_error("life_months", "A purchase needs the months over which it is spread.")


OfferForm.base_fields.update(PRICE_FIELDS)


class ProfileForm(SetupForm):
    class Meta(SetupForm.Meta):
        model = Profile


class PoolForm(SetupForm):
    match = LabelsField(required=False, help_text="For hardware metrics, which carry no model label. One label a line.")

    class Meta(SetupForm.Meta):
        model = Pool

    def check(self, data: dict[str, Any]) -> None:
        offer, profile = data["offer"], data["profile"]
        if offer and offer.hardware != profile.hardware:
            paid_for = offer.hardware or "tokens"
            self.add_error("offer", f"{offer} pays for {paid_for}, but {profile} runs on {profile.hardware}.")
        if data["replicas"] is None and data["max_replicas"] is None:
            self.add_error("replicas", "State the replicas, or max_replicas for an autoscaled pool.")
        if data["max_replicas"] and max(data["min_replicas"] or 0, data["replicas"] or 0) > data["max_replicas"]:
            self.add_error("max_replicas", "This is below the pool's replicas or min_replicas.")


class WorkloadForm(SetupForm):
    versions = "target_sets"
    dated_fields = ("targets",)
    field_order = ["name", "targets"]

    targets = TargetsField(required=False, help_text="One a line: ttft p95 <= 800ms, errors <= 1%, or 4000 by 06:00.")
    match = LabelsField(required=False, help_text=MATCH_HELP)
    shares = PairsField(required=False, help_text="For several pools: pool = share, one a line, adding up to 1.")

    class Meta(SetupForm.Meta):
        model = Workload

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        pools = Pool.objects.filter(pk__in=self.instance.shares)
        self.initial["shares"] = {pool.name: self.instance.shares[str(pool.pk)] for pool in pools}

    def check(self, data: dict[str, Any]) -> None:
        if any(" by " in line.lower() for line in data["targets"]):
            data["kind"] = "batch"
        if not data["shares"]:
            return
        ids = {pool.name: str(pool.pk) for pool in data["pool"]}
        shares = {
            name: forms.FloatField(min_value=0, max_value=1).clean(share) for name, share in data["shares"].items()
        }
        if shares.keys() != ids.keys() or abs(sum(shares.values()) - 1) > 0.011:
            self.add_error("shares", "Give each of the class's pools a share, adding up to 1.")
        else:
            data["shares"] = {ids[name]: share for name, share in shares.items()}


# In the order in which they depend on each other.
FORMS: dict[str, type[SetupForm]] = {
    "sources": SourceForm,
    "hardware": HardwareForm,
    "offers": OfferForm,
    "profiles": ProfileForm,
    "pools": PoolForm,
    "classes": WorkloadForm,
}


def model_of(key: str) -> Any:
    return FORMS[key]._meta.model
