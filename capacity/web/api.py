"""What API views share: error answers, and OpenAPI schemas made from result dataclasses and forms."""

from dataclasses import is_dataclass
from typing import Any, TypeVar

from django import forms
from django.conf import settings
from django.db.models import Model
from django.shortcuts import get_object_or_404
from drf_spectacular.extensions import OpenApiSerializerExtension
from drf_spectacular.plumbing import ResolvedComponent
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from pydantic import TypeAdapter
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import SimpleRateThrottle
from rest_framework.views import exception_handler

from capacity.errors import ConflictError, InputError, LoadlineError
from capacity.results import public_name

M = TypeVar("M", bound=Model)
ERROR = {"type": "object", "properties": {"detail": {"type": "string"}}}
FIELD_TYPES = (
    (forms.FloatField, float),
    (forms.DecimalField, float),
    (forms.IntegerField, int),
    (forms.BooleanField, bool),
)


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ConflictError):
        return Response({"detail": str(error), "version": error.version}, status=409)
    if isinstance(error, ValidationError) and isinstance(error.detail, dict):  # each field keeps its own key too
        problems = " ".join(f"{name}: {' '.join(map(str, why))}" for name, why in error.detail.items())
        problems = problems.replace("non_field_errors: ", "")
        return Response({**error.detail, "detail": problems}, status=400)
    if isinstance(error, LoadlineError):
        return Response({"detail": str(error)}, status=400 if isinstance(error, InputError) else 503)
    return exception_handler(error, context)


class AnyAccept(BaseContentNegotiation):
    """For a view that answers with a file or plain text, whose own type a client may ask for. Errors are still JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


class CallerThrottle(SimpleRateThrottle):
    """Counts the calls of each token and each person, in each web process."""

    def get_rate(self) -> str:
        return f"{settings.API_CALLS_PER_MINUTE}/minute"

    def get_cache_key(self, request: Request, view: Any) -> str:
        return f"calls:{type(request.user).__name__}:{request.user.pk}"


def stored_json(result: type) -> serializers.Field:
    """A serializer's field for a JSON column that holds a result dataclass."""

    @extend_schema_field(result)
    class Stored(serializers.JSONField):
        pass

    return Stored(read_only=True)


def returns(result: type, query: type[forms.BaseForm] | None = None, **options: Any) -> Any:
    """Describes a view that answers with a result dataclass, and whose query string a form checks."""
    parameters = [
        OpenApiParameter(
            name,
            next((kind for cls, kind in FIELD_TYPES if isinstance(field, cls)), str),
            required=field.required,
            description=str(field.help_text),
        )
        for name, field in (query().fields if query else {}).items()
    ]
    return extend_schema(parameters=parameters, responses={200: result, 400: ERROR, 404: ERROR}, **options)


class DataclassSchema(OpenApiSerializerExtension):
    target_class = object

    @classmethod
    def _matches(cls, instance: Any) -> bool:
        return is_dataclass(instance)

    def get_name(self, auto_schema: Any, direction: Any) -> str:
        return str(self.target.__name__)

    def map_serializer(self, auto_schema: Any, direction: Any) -> dict[str, Any]:
        schema = TypeAdapter(self.target).json_schema(ref_template="#/components/schemas/{model}", mode="serialization")
        for name, part in schema.pop("$defs", {}).items():
            component = ResolvedComponent(name, ResolvedComponent.SCHEMA, schema=_public(part), object=name)
            if component.key not in auto_schema.registry._components:
                auto_schema.registry.register(component)
            elif _keys(auto_schema.registry[component].schema) not in (set(), _keys(component.schema)):
                raise TypeError(f"Two results are named {name}, so the API's schema would describe one as the other.")
        return _public(schema)

    def get_identity(self, auto_schema: Any, direction: Any) -> Any:
        return self.target.__name__


def _keys(schema: dict[str, Any] | None) -> set[str]:
    return set((schema or {}).get("properties", {}))


def _public(schema: dict[str, Any]) -> dict[str, Any]:
    if "properties" in schema:
        schema["properties"] = {public_name(name): value for name, value in schema["properties"].items()}
        schema["required"] = [public_name(name) for name in schema.get("required", [])]
    return schema


def named_or_404(model: type[M], name: str) -> M:
    return get_object_or_404(model, name=name.replace("\0", ""))
