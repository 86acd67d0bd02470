from collections.abc import Callable
from typing import TypeVar

from capacity.errors import InputError
from planning.review.forms.base import VersionedForm

T = TypeVar("T")


def saved(form: VersionedForm, save: Callable[[], T]) -> T | None:
    """What `save` returns, or None when the form has errors to show."""
    if not form.is_valid():
        return None
    try:
        return save()
    except InputError as error:
        form.refuse(error)
        return None
