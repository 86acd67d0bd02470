import re

import pytest

from telemetry.fleet.forms import FORMS
from telemetry.fleet.models import Offer
from tests.support.product import apply

pytestmark = pytest.mark.django_db


def open_groups(page):
    return re.findall(r"<details [^>]* open>\s*<summary>(.*?)</summary>", page.text)


@pytest.mark.parametrize("key", FORMS)
def test_grouping_shows_every_field_of_an_entry_once(key):
    form = FORMS[key]()
    form.instance.pk = 1
    folded = [field for _, fields, _ in form.folds() for field in fields]
    assert sorted(field.name for field in [*form.leading_fields(), *folded, *form.change_fields()]) == sorted(
        form.fields
    )


def test_a_group_opens_for_a_value_or_an_error(signed_in):
    apply("offers: [{name: hosted, model: llama, per_million_input: 0.2}]")
    editor = signed_in("editor")
    assert open_groups(editor.get(f"/setup/offers/{Offer.named('hosted').pk}/edit/")) == ["API, paid by the token"]
    assert open_groups(editor.post("/setup/offers/add/", {"name": "x", "spares": "7"})) == [
        "Rent",
        "Own: itemised costs",
    ]


def test_a_foreign_price_is_listed_in_its_own_currency(signed_in):
    apply("offers: [{name: hosted, model: llama, per_million_input: 2, currency: EUR, exchange_rate: 1.1}]")
    assert "€2.00 a million in" in signed_in("viewer").get("/setup/").text
