"""API tokens: shown once, stored hashed."""

import secrets
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from capacity.accounts.links import digest
from capacity.accounts.models import Token


def create_token(*, name: str, scope: str) -> str:
    secret = f"ll_{secrets.token_urlsafe(32)}"
    Token.objects.create(name=name, scope=scope, digest=digest(secret))
    return secret


class BearerAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        token = Token.objects.filter(digest=digest(secret.strip()), revoked_at=None).first()
        if token is None:
            raise AuthenticationFailed("This token is unknown or revoked.")
        return token, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
