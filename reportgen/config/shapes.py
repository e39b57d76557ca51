"""Fitting a tree to the settings' types: shorthands are written out, and unknown keys refused."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, TypeGuard, Union, get_args, get_origin

from reportgen.config.origin import Key, Place
from reportgen.config.settings import Config, Settings
from reportgen.config.tree import Node, fault, shown_key
from reportgen.messages import quote, suggest


def shape_of(annotation: Any) -> Any:
    """The type without its constraints and its `| None`."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return shape_of(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def is_settings(shape: Any) -> TypeGuard[type[Settings]]:
    return get_origin(shape) is None and isinstance(shape, type) and issubclass(shape, Settings)


def item_shape(shape: Any) -> Any:
    """What a list or a free mapping holds."""
    return shape_of(get_args(shape)[get_origin(shape) is dict])


@cache
def field_shapes(settings: type[Settings]) -> dict[str, Any]:
    return {field.alias or name: shape_of(field.annotation) for name, field in settings.model_fields.items()}


def known_key(typed: str, settings: type[Settings], place: Place, key: Key) -> str:
    name = settings.synonyms.get(typed, typed)
    if name in field_shapes(settings):
        return name
    if homes := [home for home in _homes(Config, "") if home.rpartition(".")[2] == name]:
        fix = f"Did you mean {' or '.join(map(quote, homes))}?"
    else:
        fix = suggest(name, [*field_shapes(settings), *["extends"] * (settings is Config)])
    if name == "extends" and settings is Config:
        fix = "It is read only from the top of a config."
    raise fault(place, key, f"unknown key {quote(shown_key(name))}. {fix}")


def _homes(shape: Any, path: str) -> list[str]:
    """Every key's full path, to point out where a misplaced one belongs."""
    if get_origin(shape) is tuple:
        return _homes(item_shape(shape), f"{path}[0]")
    if not is_settings(shape):
        return []
    paths = {f"{path}.{name}".removeprefix("."): inner for name, inner in field_shapes(shape).items()}
    return [*paths, *(home for inner_path, inner in paths.items() for home in _homes(inner, inner_path))]


def spell_out(node: Node, shape: Any = Config, key: Key = ()) -> Node:
    value, place = node.value, node.place
    if value is None:
        return node
    if get_origin(shape) is tuple:
        items = value if isinstance(value, list) else [node]
        return Node([spell_out(item, item_shape(shape), (*key, i)) for i, item in enumerate(items)], place)
    if not is_settings(shape):
        return node
    if not isinstance(value, dict):
        return spell_out(Node({shape.shorthand: node}, place), shape, key) if shape.shorthand else node
    entries: dict[str, Node] = {}
    for typed, child in value.items():
        name = known_key(typed, shape, child.place, key)
        if name in entries:
            raise fault(child.place, key, f'"{name}" is given twice, in two spellings. Keep one.')
        entries[name] = spell_out(child, field_shapes(shape)[name], (*key, name))
    return Node(entries, place)
