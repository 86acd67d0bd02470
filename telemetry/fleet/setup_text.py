"""The set-up file's YAML, read so that every value is the text that was typed."""

from decimal import Decimal
from typing import Any

import yaml

from capacity.errors import InputError
from capacity.results import plain

MAX_CHARS = 2_000_000


class Entry(dict[str, Any]):
    """A mapping that knows its line."""

    line = 0


class _Loader(yaml.BaseLoader):
    """YAML's own typing would turn the label value 1.10 into 1.1, and a price into a float. The forms do the typing."""

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        entry = Entry()
        entry.line = node.start_mark.line + 1
        merged: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, value = str(self.construct_object(key_node, deep=True)), self.construct_object(value_node, deep=True)
            if key in entry:
                raise yaml.MarkedYAMLError(problem=f"{key} is given twice", problem_mark=key_node.start_mark)
            if key == "<<" and isinstance(value, dict):
                merged = value
            else:
                entry[key] = value
        entry.update({key: value for key, value in merged.items() if key not in entry})
        return entry


def parse(name: str, text: str) -> Entry:
    if len(text) > MAX_CHARS:
        raise InputError(f"{name}: a set-up file can have at most {MAX_CHARS:,} characters.")
    try:
        setup = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{name}: this is not valid YAML.") from None
    if not isinstance(setup, Entry):
        raise InputError(f"{name}: a set-up file is a mapping with keys such as sources, pools and classes.")
    if _size(setup, {}) > MAX_CHARS:
        raise InputError(f"{name}: its aliases expand to more than {MAX_CHARS:,} values.")
    return setup


def _size(value: Any, known: dict[int, int]) -> int:
    if isinstance(value, dict | list) and id(value) not in known:
        known[id(value)] = 1 + sum(
            _size(item, known) for item in (value.values() if isinstance(value, dict) else value)
        )
    return known.get(id(value), 1)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


_Dumper.add_representer(
    Decimal,
    lambda dumper, value: dumper.represent_scalar(
        f"tag:yaml.org,2002:{'float' if '.' in f'{value:f}' else 'int'}", f"{value:f}"
    ),
)


def dump(setup: dict[str, Any]) -> str:
    return yaml.dump(setup, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)


def as_text(setup: dict[str, Any]) -> str:
    """For set-ups that are built in code."""
    return dump(plain(setup))
