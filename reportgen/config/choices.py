"""What `reportgen init` could not tell, and left for the user as `key: {CHOOSE: [this, that]}`."""

from itertools import takewhile

import yaml

from reportgen.config.origin import Key
from reportgen.config.tree import Node, fault
from reportgen.messages import without_secrets

CHOOSE = "CHOOSE"


class OpenChoice(str):
    """Stands in the tree until `--set` has had its turn. Its text is the message that refuses it."""

    __slots__ = ()


def open_choice(text: str, node: yaml.Node, name: yaml.Node) -> OpenChoice | None:
    """The choice that a value of the YAML text leaves open, with the comment above its key."""
    match node.value:
        case [(yaml.ScalarNode(value=word), yaml.SequenceNode(value=options))] if word == CHOOSE:
            lines_above = reversed(text[: name.start_mark.index].split("\n")[:-1])
            comment = list(takewhile(lambda line: line.lstrip().startswith("#"), lines_above))
            seen = [line.strip("# \r") for line in reversed(comment)]
            opening = " ".join(["is still to be chosen.", *seen, "In place of this line, write one of:"])
            key = "-" if name is node else f"{_as_typed(text, name)}:"
            lines = [f"  {key} {_as_typed(text, option)}" for option in options]
            return OpenChoice(without_secrets("\n".join([opening, *lines])))
    return None


def refuse_open_choices(node: Node, key: Key = ()) -> None:
    if isinstance(node.value, OpenChoice):
        raise fault(node.place, key, node.value)
    if isinstance(node.value, dict):
        for name, child in node.value.items():
            refuse_open_choices(child, (*key, name))
    elif isinstance(node.value, list):
        for index, child in enumerate(node.value):
            refuse_open_choices(child, (*key, index))


def _as_typed(text: str, node: yaml.Node) -> str:
    return text[node.start_mark.index : node.end_mark.index]
