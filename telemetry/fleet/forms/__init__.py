"""One form for each kind of thing. The browser, the set-up file and the API all go through them."""

from typing import Any

from telemetry.fleet.forms.base import SetupForm
from telemetry.fleet.forms.installation import InstallationForm
from telemetry.fleet.forms.offers import OfferForm
from telemetry.fleet.forms.pools import PoolForm
from telemetry.fleet.forms.profiles import HardwareForm, ProfileForm
from telemetry.fleet.forms.sources import SourceForm
from telemetry.fleet.forms.workloads import WorkloadForm

__all__ = ["FORMS", "InstallationForm", "OfferForm", "SetupForm", "entries_of", "model_of"]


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


def entries_of(key: str) -> Any:
    """Every entry of a kind, with what it points to, in a fixed number of queries."""
    meta = model_of(key)._meta
    related = [field.name for field in [*meta.fields, *meta.many_to_many] if field.is_relation]
    related += [*filter(None, [FORMS[key].versions]), *(["profile__hardware"] if key == "pools" else [])]
    return model_of(key).objects.prefetch_related(*related)
