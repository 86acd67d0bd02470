from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from capacity.accounts.access import check_page
from capacity.display.blocks import Section
from capacity.errors import InputError, LoadlineError
from capacity.models import Installation
from capacity.web.pages import page

Handler = Callable[[HttpRequest], HttpResponse]

# Plotly needs inline styles, and data: and blob: images.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware


class PageMiddleware:
    """Checks the role, shows times in the installation's zone, and turns Loadline's errors into pages."""

    def __init__(self, get_response: Handler) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        if request.path == "/healthz":
            return self.get_response(request)
        with timezone.override(Installation.current().zone):
            return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> None:
        check_page(request, view)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, LoadlineError):
            return None
        response = page(request, "That did not work", [Section(answer=str(error), tone="bad")])
        response.status_code = 400 if isinstance(error, InputError) else 503
        return response
