from django.db import models

from telemetry.fleet.models.base import Named


class Source(Named):
    key = "sources"

    url = models.CharField("address", max_length=500, help_text="Prometheus's address, such as http://127.0.0.1:9090.")
