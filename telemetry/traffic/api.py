from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import returns
from telemetry.traffic.ranges import RangeForm, given_range
from telemetry.traffic.summary import Summary, summarise


class SummaryView(APIView):
    @returns(Summary, RangeForm)
    def get(self, request: Request) -> Response:
        """Service units and percentiles for each class over a range."""
        return Response(plain(summarise(*given_range(request.query_params))))
