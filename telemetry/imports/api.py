from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from capacity.jobs.api import JobSerializer
from capacity.jobs.models import Job
from capacity.results import plain
from capacity.web.api import ERROR
from capacity.web.pages import valid
from telemetry.imports.batch import Imported
from telemetry.imports.forms import ImportForm
from telemetry.imports.receiving import receive
from telemetry.models import Upload

BODY: dict[str, Any] = {
    "type": "object",
    "required": ["file"],
    "properties": {
        name: {"type": "string", "description": str(field.help_text)} for name, field in ImportForm().fields.items()
    }
    | {"file": {"type": "string", "format": "binary"}},
}


class UploadSerializer(serializers.ModelSerializer):
    class Meta:
        model = Upload
        fields = ["id", "name", "kind", "format", "report", "imported_by", "created_at"]


class Imports(generics.ListAPIView):
    """Imported files, newest first."""

    queryset = Upload.objects.filter(published=True).order_by("-pk")
    serializer_class = UploadSerializer
    parser_classes = [MultiPartParser]
    accepts_ingest = ("POST",)

    @extend_schema(request={"multipart/form-data": BODY}, responses={201: Imported, 202: JobSerializer, 400: ERROR})
    def post(self, request: Request) -> Response:
        """Imports files. Over 16 MB the answer is a job to follow at /api/v1/jobs/{id}/."""
        form = ImportForm(request.POST, request.FILES)
        valid(form)
        outcome = receive(form, by=str(request.user))
        if isinstance(outcome, Job):
            return Response(JobSerializer(outcome).data, status=202)
        return Response(plain(outcome), status=201)
