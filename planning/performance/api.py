from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import named_or_404, returns
from capacity.web.pages import valid
from planning.performance.forms import CurveForm, OverlayForm, asked_overlay
from planning.performance.overlay import CurveOverlay
from planning.performance.profiles import ProfileCurves, profile_curves
from telemetry.fleet.models import Profile


class Curves(APIView):
    @returns(ProfileCurves, CurveForm)
    def get(self, request: Request, name: str) -> Response:
        """A profile's service curves, with their last stable points, failure modes and flags."""
        workload = valid(CurveForm(request.query_params))["class"]
        return Response(plain(profile_curves(named_or_404(Profile, name), workload)))


class Overlay(APIView):
    @returns(CurveOverlay, OverlayForm)
    def get(self, request: Request) -> Response:
        """Several profiles' curves at one request shape and the same targets, with their quality scores."""
        return Response(plain(asked_overlay(valid(OverlayForm(request.query_params)))))
