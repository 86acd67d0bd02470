"""/metrics, for Prometheus with a read token."""

import os
from collections.abc import Iterator

from django.db.models import Count, Min
from django.http import HttpResponse
from django.utils import timezone
from django.utils.module_loading import import_string
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from rest_framework.request import Request
from rest_framework.views import APIView

from capacity.jobs.models import Job
from capacity.models import Installation
from capacity.parts import parts
from capacity.web.api import AnyAccept


class Metrics(APIView):
    schema = None
    content_negotiation_class = AnyAccept

    def get(self, request: Request) -> HttpResponse:
        return HttpResponse(generate_latest(self), content_type=CONTENT_TYPE_PLAIN_0_0_4)

    def collect(self) -> Iterator[Metric]:
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            yield from MultiProcessCollector(None).collect()
        yield from _job_gauges()
        for name in (name for part in parts() for name in part.gauges):
            yield from import_string(name)()


def _job_gauges() -> Iterator[Metric]:
    counts = dict(Job.objects.values_list("status").annotate(Count("pk")))
    jobs = GaugeMetricFamily("loadline_jobs", "Jobs on record.", labels=["status"])
    for status in Job.Status.values:
        jobs.add_metric([status], counts.get(status, 0))
    yield jobs
    oldest = Job.objects.filter(status=Job.Status.QUEUED).aggregate(at=Min("created_at"))["at"]
    waited_s = (timezone.now() - oldest).total_seconds() if oldest else 0
    yield GaugeMetricFamily("loadline_job_wait_seconds", "How long the oldest queued job has waited.", waited_s)
    if ticked_at := Installation.current().ticked_at:
        meaning = "When a worker last ran the scheduler's tick."
        yield GaugeMetricFamily("loadline_last_tick_timestamp_seconds", meaning, ticked_at.timestamp())
