"""Typed results to strict JSON and back."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")


def plain(result: Any) -> Any:
    """Dataclasses as dicts, money as decimal strings, times as ISO 8601, and NaN or infinity as null.

    A field that ends in an underscore, because its name is a keyword (`class_`), loses it.
    """
    return _keys(to_jsonable_python(result, inf_nan_mode="null", fallback=_numpy))


def load(kind: type[T], value: Any) -> T:
    """The reverse of `plain`. A field added to a stored result needs a default, so that old ones still load."""
    result: T = _adapter(kind).validate_python(_keys(value, restore=True))  # type: ignore[arg-type]
    return result


KEYWORDS = {"class_": "class", "from_": "from"}
RESTORED = {public: field for field, public in KEYWORDS.items()}


def _keys(value: Any, restore: bool = False) -> Any:
    if isinstance(value, dict):
        names = RESTORED if restore else KEYWORDS
        return {names.get(key, key): _keys(item, restore) for key, item in value.items()}
    if isinstance(value, list):
        return [_keys(item, restore) for item in value]
    if isinstance(value, float) and value - value != 0:
        return None
    return value


def _numpy(value: Any) -> Any:
    return value.tolist()


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
