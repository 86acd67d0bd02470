"""The menu, and the panels that apps add to each other's pages."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse

from capacity.accounts.models import Role, User
from capacity.display.blocks import Link
from capacity.parts import parts

GROUPS = ("Decide", "Evidence", "Set-up", "Installation")


def context(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    if not isinstance(user, User):
        return {"demo": settings.DEMO, "has_oidc": bool(settings.OIDC_ISSUER)}
    items = sorted((item for part in parts() for item in part.menu if user.has_role(item.role)), key=lambda i: i.order)
    urls = {item: reverse(item.url_name) for item in items}
    return {
        "demo": settings.DEMO,
        "can": {role: user.has_role(role) for role in Role.values},
        "menu": {group: [Link(item.label, urls[item]) for item in items if item.group == group] for group in GROUPS},
        "menu_url": max((url for url in urls.values() if request.path.startswith(url)), key=len, default=""),
    }


def panels(page: str, pk: int) -> list[Link]:
    found = sorted((panel for part in parts() for panel in part.panels if panel.page == page), key=lambda p: p.order)
    return [Link(panel.label, reverse(panel.url_name, args=[pk])) for panel in found]
