from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from capacity.results import plain
from telemetry.fleet.setup_file import export


class Setup(APIView):
    @extend_schema(responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The whole set-up, with the keys of the set-up file."""
        return Response(plain(export()))
