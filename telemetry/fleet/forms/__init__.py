"""One form for each kind of thing. The browser, the set-up file and the API all go through them."""

from typing import Any

from telemetry.fleet.forms.base import SetupForm
from telemetry.fleet.forms.installation import InstallationForm
from telemetry.fleet.forms.offers import OfferForm
from telemetry.fleet.forms.pools import PoolForm
from telemetry.fleet.forms.profiles import HardwareForm, ProfileForm
from telemetry.fleet.forms.sources import SourceForm
from telemetry.fleet.forms.workloads import WorkloadForm

__all__ = ["FORMS", "InstallationForm", "OfferForm", "SetupForm", "model_of"]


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
