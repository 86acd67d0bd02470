from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import named_or_404, returns
from capacity.web.pages import valid
from planning.cost.compare import Comparison, compare
from planning.cost.forms import CompareForm
from telemetry.fleet.models import Workload


class CompareView(APIView):
    @returns(Comparison, CompareForm)
    def get(self, request: Request, name: str) -> Response:
        """Every GPU, CPU and API option for a class, and their breakevens."""
        return Response(plain(compare(named_or_404(Workload, name), valid(CompareForm(request.query_params))["rate"])))
