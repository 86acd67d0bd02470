from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse

from capacity.models import Installation


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Installation.objects.exists()
    except Error:
        return HttpResponse("The database is not ready.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
