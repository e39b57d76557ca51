"""Names for what lies inside a column of lists or objects, as in `judge.score` and `probability[1]`."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TypeAlias

Step: TypeAlias = int | str  # a position in a list, or a key

_STEP = re.compile(
    r"""\.(?P<field>[^.\[\]]+)
    | \[(?:(?P<position>[0-9]+) | (?P<json>"(?:[^"\\]|\\["\\])*") | '?(?P<key>[^\[\]']+)'?)\]""",
    re.VERBOSE,
)


@lru_cache(maxsize=2**12)
def readings(name: str) -> tuple[tuple[str, tuple[Step, ...]], ...]:
    """Each column that a name may mean, with the steps into it: the whole name first, then ever less."""
    found: list[tuple[str, tuple[Step, ...]]] = [(name, ())]
    for cut in reversed([mark.start() for mark in re.finditer(r"[.\[]", name)]):
        column, path = name[:cut], name[cut:]
        if column.strip() and not _STEP.sub("", path):
            found.append((column, tuple(_steps(path))))
    return tuple(found)


def _steps(path: str) -> Iterator[Step]:
    for step in _STEP.finditer(path):
        if step["position"]:
            yield int(step["position"])
        elif step["json"]:
            yield json.loads(step["json"], strict=False)
        else:
            yield step["field"] or step["key"]


def inner_name(name: str, step: Step) -> str:
    """The name of one entry of a column."""
    if isinstance(step, int):
        return f"{name}[{step}]"
    if re.fullmatch(r"[^.\[\]]+", step):
        return f"{name}.{step}"
    return f"{name}[{json.dumps(step, ensure_ascii=False)}]"
