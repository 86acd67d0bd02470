from collections.abc import Callable

from django.db import Error
from django.http import HttpRequest, HttpResponse

from capacity.models import Installation


def answer_health_checks(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Ahead of all other middleware, since a probe has no session, comes without TLS and names any host."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/healthz":
            return get_response(request)
        try:
            Installation.objects.exists()
        except Error:
            return HttpResponse("The database is not ready.\n", content_type="text/plain", status=503)
        return HttpResponse("ok\n", content_type="text/plain")

    return middleware
