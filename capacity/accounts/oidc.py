"""Single sign-on. allauth speaks the protocol; who gets in, and with which role, is decided here.

Sign-up is closed: only a member of a mapped group gets an account. A person is known by the provider's subject alone,
never by a name or an address, so a provider's account cannot take over a local one.
"""

import logging
import secrets
from datetime import timedelta
from typing import Any, NoReturn

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.providers.openid_connect import views
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import re_path
from django.views.decorators.http import require_POST

from capacity.accounts.models import Role, User

log = logging.getLogger(__name__)
SESSION = timedelta(hours=12)  # groups are read at sign-in, so this is how long a removal can take
FAILED = "Single sign-on did not work. The server's log has the cause."


class Adapter(DefaultSocialAccountAdapter):
    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        given = sociallogin.account.extra_data
        claims = given.get("id_token", {}) | given.get("userinfo", {})
        user = User.objects.filter(oidc_subject=sociallogin.account.uid).first()
        if (role := role_of(claims)) is None or (user and not user.is_active):
            log.warning("Single sign-on turned away %r: %s", sociallogin.account.uid, _why_not(claims, role))
            if user:  # a new hash ends the sessions that they still have
                User.objects.filter(pk=user.pk).update(password=make_password(None))
            raise ImmediateHttpResponse(_turned_away(request, "You have no access to Loadline. Ask an admin."))
        user = user or _new_user(sociallogin.account.uid, claims)
        user.role, user.email = role, str(claims.get("email") or "")[:254]
        user.first_name = str(claims.get("name") or "")[:150]
        user.save()
        login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        request.session.set_expiry(SESSION)
        raise ImmediateHttpResponse(redirect(sociallogin.get_redirect_url(request) or "overview"))

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, error: Any = None, exception: Any = None, extra_context: Any = None
    ) -> NoReturn:
        said = " ".join(request.GET.get(name, "")[:300] for name in ("error", "error_description")).strip()
        log.warning("Single sign-on failed: %r", str(exception or said or error))
        raise ImmediateHttpResponse(_turned_away(request, FAILED))


def role_of(claims: dict[str, Any]) -> str | None:
    """The highest role that any of the person's groups maps to."""
    groups = claims.get(settings.OIDC_GROUPS_CLAIM) or []
    mapped = {settings.OIDC_ROLES.get(str(group)) for group in (groups if isinstance(groups, list) else [groups])}
    return next((role for role in reversed(Role.values) if role in mapped), None)


def _why_not(claims: dict[str, Any], role: str | None) -> str:
    name = settings.OIDC_GROUPS_CLAIM
    if role:
        return "the account is inactive."
    if name not in claims:
        return f"the provider sent no {name!r} claim, only {sorted(claims)}."
    return f"LOADLINE_OIDC_ROLES gives no role to {claims[name]!r}."


def _new_user(subject: str, claims: dict[str, Any]) -> User:
    name = str(claims.get("preferred_username") or claims.get("email") or subject)[:140]
    if User.objects.filter(username=name).exists():
        name = f"{name}-{secrets.token_hex(3)}"
    return User(username=name, oidc_subject=subject, password=make_password(None))


def _turned_away(request: HttpRequest, message: str) -> HttpResponse:
    messages.error(request, message)
    return redirect("sign-in")


@login_not_required
@require_POST
def start(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        response: HttpResponse = views.login(request, provider_id)
    except requests.RequestException as error:
        log.warning("The identity provider could not be reached: %s", error)
        return _turned_away(request, FAILED)
    return response


urlpatterns = [
    re_path(r"^(?P<provider_id>oidc)/start/$", start, name="openid_connect_login"),
    re_path(r"^(?P<provider_id>oidc)/callback/$", views.callback, name="openid_connect_callback"),
]
