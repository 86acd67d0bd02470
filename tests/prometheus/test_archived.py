import pytest
from django.urls import reverse

from telemetry.fleet.models import Source
from tests.support.product import apply


@pytest.mark.django_db
def test_an_archived_source_is_neither_missing_nor_stale(signed_in):
    apply('sources: [{name: old, url: "http://old.example", archived: true}]')
    viewer = signed_in("viewer")

    for url in (reverse("sources"), reverse("source-panel", args=[Source.objects.get().pk])):
        page = viewer.get(url).text
        assert "old is archived, and no longer read." in page
        assert "has not been read yet" not in page
