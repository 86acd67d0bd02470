from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import named_or_404, returns
from planning.performance.profiles import ProfileCurves, profile_curves
from telemetry.fleet.models import Profile


class Curves(APIView):
    @returns(ProfileCurves)
    def get(self, request: Request, name: str) -> Response:
        """A profile's service curves, with their last stable points and failure modes."""
        return Response(plain(profile_curves(named_or_404(Profile, name))))
