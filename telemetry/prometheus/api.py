from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.jobs.api import JobSerializer
from capacity.results import plain
from capacity.web.api import ERROR, named_or_404, returns
from telemetry.fleet.models import Source
from telemetry.prometheus.discovery import Discovery, last_discovery
from telemetry.prometheus.drift import FleetState, fleet_state
from telemetry.prometheus.starting import start_discovery, start_sync
from telemetry.prometheus.status import SourceStatuses, source_statuses
from telemetry.traffic.ranges import RangeForm, given_range


class Sources(APIView):
    @returns(SourceStatuses)
    def get(self, request: Request) -> Response:
        """How far each source has been read, and how old its newest data is."""
        return Response(plain(source_statuses()))


class SourceDiscovery(APIView):
    @returns(Discovery)
    def get(self, request: Request, name: str) -> Response:
        """The runtimes, labels and proposed classes that were last found in a source."""
        if (discovery := last_discovery(named_or_404(Source, name))) is None:
            raise Http404
        return Response(plain(discovery))

    @extend_schema(request=None, responses={202: JobSerializer, 404: ERROR})
    def post(self, request: Request, name: str) -> Response:
        """Starts a job that looks again."""
        return Response(JobSerializer(start_discovery(named_or_404(Source, name))).data, status=202)


class Sync(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Starts a job that pulls every source."""
        return Response(JobSerializer(start_sync()).data, status=202)


class Running(APIView):
    @returns(FleetState, RangeForm)
    def get(self, request: Request) -> Response:
        """Each pool as it was planned and as it was seen, with its drift and unhealthy devices."""
        start, end = given_range(request.query_params)
        return Response(plain(fleet_state(int(start.timestamp()), int(end.timestamp()))))
