from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from capacity.web.api import returns
from capacity.web.pages import valid
from telemetry.fleet.models import Profile
from telemetry.quality.forms import ComparisonForm
from telemetry.quality.results import QualityOverview, ReleaseComparison, compare_releases, quality_of


class QualityView(APIView):
    @returns(QualityOverview)
    def get(self, request: Request) -> Response:
        """Each profile's scores, and how it stands against the floors of the classes that run its model."""
        return Response(plain(quality_of(list(Profile.active()))))


class ComparisonView(APIView):
    @returns(ReleaseComparison, ComparisonForm)
    def get(self, request: Request) -> Response:
        """Two releases, score by score, with the standard error of each difference."""
        return Response(plain(compare_releases(**valid(ComparisonForm(request.query_params)))))
