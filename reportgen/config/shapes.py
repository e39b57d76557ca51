"""Fitting a tree to the settings' types: shorthands are written out, and unknown keys refused."""

from functools import cache
from types import NoneType, UnionType
from typing import Annotated, TypeAlias, TypeGuard, Union, get_args, get_origin

from reportgen.config.base import Settings
from reportgen.config.origin import Key, Place
from reportgen.config.settings import Config
from reportgen.config.tree import Node, fault, shown_key
from reportgen.messages import quote, suggest

# A setting's type without its constraints: a Settings class, `tuple[X, ...]`, `dict[K, X]` or a scalar.
Shape: TypeAlias = object


def shape_of(annotation: object) -> Shape:
    """The type without its constraints and its `| None`. Of several forms, the first."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return shape_of(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def is_settings(shape: Shape) -> TypeGuard[type[Settings]]:
    return get_origin(shape) is None and isinstance(shape, type) and issubclass(shape, Settings)


def item_shape(shape: Shape) -> Shape:
    """What a list or a free mapping holds."""
    if get_origin(shape) is dict:
        _, item = get_args(shape)
    else:
        item, _ = get_args(shape)
    return shape_of(item)


@cache
def field_shapes(settings: type[Settings]) -> dict[str, Shape]:
    """The shape of each key of a mapping, by the name that users type."""
    return {field.alias or name: shape_of(field.annotation) for name, field in settings.model_fields.items()}


def known_key(typed: str, settings: type[Settings], place: Place, key: Key) -> str:
    """The proper name of a typed key. An unknown one is refused, with the likeliest fix."""
    name = settings.synonyms.get(typed, typed)
    if name in field_shapes(settings):
        return name
    raise fault(place, key, f"unknown key {quote(shown_key(name))}. {_fix_for_unknown(name, settings)}")


def _fix_for_unknown(name: str, settings: type[Settings]) -> str:
    choices = list(field_shapes(settings))
    if settings is Config:
        if name == "extends":
            return "It is read only from the top of a config."
        choices.append("extends")
    elsewhere = [path for path in _key_paths(Config) if path.rpartition(".")[2] == name]
    if elsewhere:
        return f"Did you mean {' or '.join(map(quote, elsewhere))}?"
    return suggest(name, choices)


def _key_paths(shape: Shape, path: str = "") -> list[str]:
    """Every key's full path, to point out where a misplaced one belongs."""
    if get_origin(shape) is tuple:
        return _key_paths(item_shape(shape), f"{path}[0]")
    if not is_settings(shape):
        return []
    fields = {f"{path}.{name}".removeprefix("."): inner for name, inner in field_shapes(shape).items()}
    paths = list(fields)
    for field_path, inner in fields.items():
        paths += _key_paths(inner, field_path)
    return paths


def spell_out(node: Node, shape: Shape = Config, key: Key = ()) -> Node:
    """The tree without shorthands: `slices: age` becomes `slices: [{columns: [age]}]`."""
    value, place = node.value, node.place
    if value is None:
        return node
    if get_origin(shape) is tuple:
        items = value if isinstance(value, list) else [node]
        return Node([spell_out(item, item_shape(shape), (*key, i)) for i, item in enumerate(items)], place)
    if get_origin(shape) is dict and isinstance(value, dict):
        return Node(
            {name: spell_out(item, item_shape(shape), (*key, name)) for name, item in value.items()}, place
        )
    if not is_settings(shape):
        return node
    if not isinstance(value, dict):
        if shape.shorthand is None:
            return node  # validation will refuse it
        return spell_out(Node({shape.shorthand: node}, place), shape, key)
    entries: dict[str, Node] = {}
    for typed, child in value.items():
        name = known_key(typed, shape, child.place, key)
        if name in entries:
            raise fault(child.place, key, f'"{name}" is given twice, in two spellings. Keep one.')
        entries[name] = spell_out(child, field_shapes(shape)[name], (*key, name))
    return Node(entries, place)
