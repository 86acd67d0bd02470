"""Typed results to strict JSON and back."""

import json
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter
from pydantic_core import to_jsonable_python

T = TypeVar("T")
KEYWORDS = {"class_": "class", "from_": "from"}


def plain(result: Any) -> Any:
    """Dataclasses as dicts, money as decimal strings, times as ISO 8601, and NaN or infinity as null.

    A field that ends in an underscore, because its name is a keyword (`class_`), loses it.
    """
    text = json.dumps(to_jsonable_python(result, inf_nan_mode="null", fallback=_numpy))  # quicker than walking it
    return json.loads(text, parse_constant=lambda _: None, object_hook=_with_public_names)


def load(kind: type[T], value: Any) -> T:
    """The reverse of `plain`. A field added to a stored result needs a default, so that old ones still load."""
    result: T = _adapter(kind).validate_python([value])[0]  # type: ignore[arg-type]
    return result


def public_name(field: str) -> str:
    return KEYWORDS.get(field, field)


def _with_public_names(values: dict[str, Any]) -> dict[str, Any]:
    return values if KEYWORDS.keys().isdisjoint(values) else {public_name(key): each for key, each in values.items()}


def _numpy(value: Any) -> Any:
    return value.tolist()


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    """Of a list, since pydantic takes no settings for a dataclass itself."""
    return TypeAdapter(list[kind], config=ConfigDict(alias_generator=public_name))  # type: ignore[valid-type]
