"""A config handed over as Python objects, to the tree that the same config in YAML would give."""

import datetime
import enum
import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from reportgen.config.functions import PythonFunction
from reportgen.config.origin import Key, Place
from reportgen.config.tree import Budget, Node, fault, shown_key, storable
from reportgen.messages import quote

_PLACE = Place("config", Path())


def parse_python(value: object, budget: Budget, key: Key = ()) -> Node:
    """The tree of a value that stands at `key` in a config."""
    budget.spend(_PLACE, depth=len(key))
    if value is None:
        return Node(None, _PLACE)
    if isinstance(value, Mapping):
        entries: dict[str, Node] = {}
        for typed, item in value.items():
            name = _text(typed, budget, key)
            if name in entries:
                raise fault(_PLACE, key, f"the key {quote(shown_key(name))} is repeated. Keep one.")
            entries[name] = parse_python(item, budget, (*key, shown_key(name)))
        return Node(entries, _PLACE)
    if callable(value) and key[:1] == ("metrics",) and len(key) == 2:
        return parse_python({"function": value}, budget, key)
    if callable(value) and key[:1] == ("metrics",) and key[2:] == ("function",):
        return Node(PythonFunction.of(value), _PLACE)
    if _is_list(value):
        return Node([parse_python(item, budget, (*key, i)) for i, item in enumerate(value)], _PLACE)
    return Node(_text(value, budget, key), _PLACE)


def _is_list(value: object) -> TypeGuard[Iterable[object]]:
    is_array = getattr(value, "ndim", 0) == 1  # of NumPy or pandas
    return is_array or (isinstance(value, Sequence) and not isinstance(value, str | bytes))


def _text(value: object, budget: Budget, key: Key) -> str:
    text = _spelling(value.value if isinstance(value, enum.Enum) else value)
    if text is None:
        fix = "Pass a table as `data=`." if key[:1] == ("data",) else "Use text, numbers, lists and dicts."
        raise fault(_PLACE, key, f"a config cannot hold this {type(value).__name__}. {fix}")
    budget.spend(_PLACE, depth=len(key), values=0, size=len(text))
    return storable(text)


def _spelling(value: object) -> str | None:
    """A single value as it would be typed in YAML, or None where it has no such form."""
    if type(value).__name__ == "bool":  # NumPy's too, without importing it
        return str(value).lower()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | numbers.Number | datetime.date):
        with suppress(ValueError):  # an integer too long to print
            return str(value)
    return None
