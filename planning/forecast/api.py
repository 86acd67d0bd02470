from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import returns
from planning.forecast.calc.results import Plan
from planning.forecast.forms import PlanForm, asked_plan


class PlanView(APIView):
    @returns(Plan, PlanForm)
    def get(self, request: Request) -> Response:
        """The normal, high and failure cases for each pool, and the machines that they need."""
        return Response(plain(asked_plan(request.query_params)))
