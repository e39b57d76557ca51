"""The JSON Schema of a config as it is typed, for editors."""

from typing import Any

from reportgen.config.base import Settings
from reportgen.config.settings import Config

EXTENDS = "A config whose settings this one starts from. Mappings are merged, and this file's keys win."


def config_schema() -> dict[str, Any]:
    """Pydantic's strict schema, loosened to allow the shorthands, synonyms and nulls that a user may type."""
    strict = Config.model_json_schema()
    classes = {settings.__name__: settings for settings in Settings.__subclasses__()}
    definitions = {name: _mapping(part, classes[name]) for name, part in strict.pop("$defs").items()}
    required = strict.pop("required")
    root = _mapping(strict, Config)
    root["properties"] = {"extends": {"type": "string", "description": EXTENDS}, **root["properties"]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **root,
        "title": "reportgen config",
        "if": {"required": ["extends"]},
        "else": {"required": required},
        "$defs": definitions,
    }


def _mapping(strict: dict[str, Any], settings: type[Settings]) -> dict[str, Any]:
    """The schema of one Settings class, with its synonyms and its shorthand."""
    properties = {name: _property(part) for name, part in strict["properties"].items()}
    properties |= {synonym: properties[name] for synonym, name in settings.synonyms.items()}
    mapping = strict | {"properties": properties}
    if settings.shorthand is None:
        return mapping
    mapping.pop("required", None)  # a synonym or a base config may give it
    return {"anyOf": [mapping, properties[settings.shorthand]]}


def _property(strict: dict[str, Any]) -> dict[str, Any]:
    """The schema of one key. Any key may be null, which unsets it."""
    notes = {name: strict[name] for name in ("description", "default") if strict.get(name) not in (None, "")}
    rules = {name: rule for name, rule in strict.items() if name not in ("title", "description", "default")}
    forms = [_as_typed(form) for form in rules.get("anyOf", [rules]) if form != {"type": "null"}]
    return {**notes, "anyOf": [*forms, {"type": "null"}]}


def _as_typed(strict: dict[str, Any]) -> dict[str, Any]:
    """The schema of one value, where text needs no quotes and a list of one needs no brackets."""
    match strict:
        case {"oneOf": forms}:  # where the form matters, a list of one keeps its brackets
            return {"anyOf": [_in_brackets(form) if "items" in form else _as_typed(form) for form in forms]}
        case {"type": "string"} if not {"enum", "pattern"} & strict.keys():
            return strict | {"type": ["string", "number", "boolean"]}  # an editor reads `1` as a number
        case {"type": "array", "items": items}:
            return {"anyOf": [_in_brackets(strict), _as_typed(items)]}
        case {"type": "object", "additionalProperties": values}:
            loose = {name: rule for name, rule in strict.items() if name != "propertyNames"}
            return loose | {"additionalProperties": _property(values)}
    return strict


def _in_brackets(strict: dict[str, Any]) -> dict[str, Any]:
    return strict | {"items": _as_typed(strict["items"])}
