"""Loadline's own requests, in the log and in /metrics."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from prometheus_client import Histogram

log = logging.getLogger(__name__)
DURATIONS = Histogram("loadline_request_duration_seconds", "Time to answer a request.", ["route", "status"])


def observe_requests(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Records the route's pattern and never the path, which can hold a sign-in link."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started_s = time.perf_counter()
        response = get_response(request)
        duration_s, status = time.perf_counter() - started_s, response.status_code
        route = f"/{request.resolver_match.route}" if request.resolver_match else "unknown"
        DURATIONS.labels(route, status).observe(duration_s)
        fields = {"method": request.method, "route": route, "status": status, "duration_s": round(duration_s, 4)}
        log.info("%s %s %s", request.method, route, status, extra={"fields": fields})
        return response

    return middleware
