"""What the pages with a form share."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.http import HttpRequest, HttpResponse

from capacity.errors import InputError
from capacity.web.pages import page
from planning.review.forms.base import MetricForm, VersionedForm

T = TypeVar("T")


def metric_form_page(request: HttpRequest, title: str, form: MetricForm, **context: Any) -> HttpResponse:
    return page(request, title, template="review/metric_form.html", form=form, **context)


def saved(form: VersionedForm, save: Callable[[], T]) -> T | None:
    """What `save` returns, or None when the form has errors to show."""
    if not form.is_valid():
        return None
    try:
        return save()
    except InputError as error:
        form.refuse(error)
        return None
