from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from capacity.accounts.models import Role, Token, User
from capacity.errors import InputError
from tests.support.product import loadline

pytestmark = pytest.mark.django_db


def test_only_the_health_check_answers_a_stranger(client):
    assert client.get("/healthz").status_code == 200
    assert client.get("/plan/").url == "/sign-in/?next=/plan/"
    assert client.get("/api/v1/schema/").status_code == 401


def test_someone_whom_the_provider_signs_in_gets_no_link():
    User.objects.create(username="lead", role=Role.ADMIN, oidc_subject="1")
    assert loadline("login-link")["user"] == "admin"
    with pytest.raises(InputError, match="through the identity provider"):
        loadline("login-link", "lead")


def test_a_link_signs_in_once(client):
    link = loadline("login-link")["link"]
    assert client.get(link, follow=True).context["user"].role == "admin"
    assert Client().get(link).status_code == 403
    assert not User.objects.get().has_usable_password()


def test_a_link_ends_after_a_day(client):
    link = loadline("login-link")["link"]
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        assert client.get(link).status_code == 403


def test_a_token_is_stored_hashed_and_stops_when_revoked(signed_in):
    secret = loadline("token", "create", "grafana", "--scope", "read")["token"]
    caller = Client(headers={"Authorization": f"Bearer {secret}"})
    assert secret not in str(Token.objects.values().get())
    assert caller.get("/api/v1/reviews/").json()["results"] == []
    signed_in().post(f"/tokens/{Token.objects.get().pk}/revoke/")
    assert caller.get("/api/v1/reviews/").status_code == 401


def test_a_token_does_only_what_its_scope_allows(api):
    assert api("ingest").get("/api/v1/plan/").status_code == 403
    assert api("read").post("/api/v1/imports/").status_code == 403


def test_the_last_admin_cannot_step_down(signed_in):
    admin = signed_in()
    answer = admin.post(f"/people/{User.objects.get().pk}/", {"username": "admin", "role": "viewer", "is_active": "on"})
    assert "no active admin" in answer.text
    assert User.objects.get().role == "admin"


def test_pages_allow_only_their_own_scripts(signed_in):
    assert signed_in("viewer").get("/").headers["Content-Security-Policy"].startswith("default-src 'self';")
