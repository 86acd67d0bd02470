from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import named_or_404, returns
from capacity.web.pages import valid
from planning.diagnosis import forms
from planning.diagnosis.backtest import Backtest, backtest
from planning.diagnosis.calc.results import Diagnosis
from planning.diagnosis.diagnose import diagnose, period_of
from planning.diagnosis.findings import FleetFindings, findings
from planning.diagnosis.growth import GrowthSplit, growth_split
from planning.diagnosis.stages import BeforeAndAfter, TimeSplit, before_and_after, time_split
from telemetry.fleet.models import Workload
from telemetry.traffic.ranges import RangeForm, given_range


def _asked(request: Request, name: str) -> tuple[Workload, int, int]:
    start, end = given_range(request.query_params)
    return named_or_404(Workload, name), int(start.timestamp()), int(end.timestamp())


class FindingsView(APIView):
    @returns(FleetFindings, RangeForm)
    def get(self, request: Request) -> Response:
        """Why classes missed their targets, as proposed actions."""
        times = given_range(request.query_params)
        return Response(plain(FleetFindings(*times, findings(*times))))


class DiagnosisView(APIView):
    @returns(Diagnosis, RangeForm)
    def get(self, request: Request, name: str) -> Response:
        """A class's episodes of missed targets with their causes, and the signals that follow them."""
        return Response(plain(diagnose(period_of(named_or_404(Workload, name), *given_range(request.query_params)))))


class GrowthView(APIView):
    @returns(GrowthSplit, forms.GrowthForm)
    def get(self, request: Request, name: str) -> Response:
        """The change in capacity used since an earlier period, in parts that add up."""
        return Response(plain(growth_split(*_asked(request, name), forms.time_s(request.query_params, "against"))))


class TimeView(APIView):
    @returns(TimeSplit, RangeForm)
    def get(self, request: Request, name: str) -> Response:
        """The stages of a request and of a task, and the CPU cores that each GPU needs."""
        return Response(plain(time_split(*_asked(request, name))))


class ChangeView(APIView):
    @returns(BeforeAndAfter, forms.ChangeForm)
    def get(self, request: Request, name: str) -> Response:
        """The days before and after a change of settings, at like load."""
        at_s = forms.time_s(valid(forms.ChangeForm(request.query_params)), "at") or 0
        return Response(plain(before_and_after(named_or_404(Workload, name), at_s)))


class BacktestView(APIView):
    @returns(Backtest, forms.BacktestForm)
    def get(self, request: Request, name: str) -> Response:
        """A class's demand replayed under scaling rules, with the best as a KEDA ScaledObject."""
        return Response(plain(backtest(*_asked(request, name), forms.backtest_options(request.query_params))))
