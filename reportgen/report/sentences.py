"""Reading wording.toml: our entries, and the user's, which are checked and laid over ours."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import get_args

from jinja2 import DictLoader, Environment, TemplateSyntaxError, meta, nodes

from reportgen.config import Config, Task
from reportgen.messages import quote, suggest
from reportgen.report import templating
from reportgen.report.filters import FILTERS

FILE = "wording.toml"
_TASKS: tuple[str, ...] = get_args(Task)


@dataclass(frozen=True, kw_only=True)
class _Entry:
    """One sentence. `rows` under [binary.summary] has the task "binary" and the key "summary.rows"."""

    task: str | None  # None where it is for every task
    group: str
    name: str
    template: str

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}"


class _WordingError(Exception):
    """What is wrong with a wording file, and how to mend it."""


def load_sentences(config: Config) -> Environment:
    """This run's sentences, as templates named by their keys. A fault in the user's is a config error."""
    try:
        return _environment(config.task, templating.user_text(config, FILE) or "")
    except tomllib.TOMLDecodeError as error:
        raise templating.fault(config, f"{FILE} is not valid TOML: {error}.") from None
    except _WordingError as error:
        raise templating.fault(config, f"{FILE}: {error}") from None


@lru_cache(maxsize=16)  # compiling the sentences takes far longer than filling them in
def _environment(task: str, user_file: str) -> Environment:
    theirs = list(_entries(tomllib.loads(user_file), known_groups={entry.group for entry in _own_entries()}))
    templates = _for_task(_own_entries(), task) | _for_task(theirs, task)
    jinja = templating.sandbox(DictLoader(templates), FILTERS)
    for entry in theirs:
        _check_key(entry)
        _check_template(entry, jinja)
    return jinja


@cache
def _own_entries() -> list[_Entry]:
    parts = sorted(file.name for file in files("reportgen.templates").iterdir() if "wording-" in file.name)
    texts = [templating.own_text(name) for name in (FILE, *parts)]
    return [entry for text in texts for entry in _entries(tomllib.loads(text), known_groups=None)]


def own_keys() -> set[str]:
    """The key of every sentence, of whichever task."""
    return {entry.key for entry in _own_entries()}


def _for_task(entries: list[_Entry], task: str) -> dict[str, str]:
    shared = {entry.key: entry.template for entry in entries if entry.task is None}
    own = {entry.key: entry.template for entry in entries if entry.task == task}
    return shared | own


def _entries(
    tables: Mapping[str, object], known_groups: set[str] | None, task: str | None = None
) -> Iterator[_Entry]:
    """The entries of a file, or of one task's part of it."""
    for group, table in tables.items():
        heading = f"{task}.{group}" if task else group
        if not isinstance(table, dict):
            raise _WordingError(f"{quote(heading)} is not in a group. {_where_it_belongs(group)}")
        if task is None and group in _TASKS:
            yield from _entries(table, known_groups, task=group)
            continue
        if known_groups is not None and group not in known_groups:
            choices = sorted(known_groups) if task else [*sorted(known_groups), *_TASKS]
            raise _WordingError(f"unknown group {quote(heading)}. {suggest(group, choices)}")
        for name, template in table.items():
            if not isinstance(template, str):
                raise _WordingError(f'{quote(f"{heading}.{name}")} is not text. Write it as name = "Words".')
            yield _Entry(task=task, group=group, name=name, template=template)


def _groups_with(name: str) -> list[str]:
    return sorted({entry.group for entry in _own_entries() if entry.name == name})


def _where_it_belongs(name: str) -> str:
    groups = _groups_with(name)
    if not groups:
        return "Put it under a heading such as [findings]."
    return f"Put it under {' or '.join(f'[{group}]' for group in groups)}."


def _check_key(entry: _Entry) -> None:
    if entry.key in own_keys():
        return
    if _groups_with(entry.name):
        fix = _where_it_belongs(entry.name)
    else:
        fix = suggest(entry.name, dict.fromkeys(e.name for e in _own_entries() if e.group == entry.group))
    raise _WordingError(f"unknown key {quote(entry.name)} in [{entry.group}]. {fix}")


def _check_template(entry: _Entry, jinja: Environment) -> None:
    try:
        tree = jinja.parse(entry.template)
        # Jinja itself notices an unknown name within an `if` only when the data leads there.
        _check_names(entry, "filter", (node.name for node in tree.find_all(nodes.Filter)), jinja.filters)
        _check_names(entry, "test", (node.name for node in tree.find_all(nodes.Test)), jinja.tests)
        _check_names(entry, "entry", filter(None, meta.find_referenced_templates(tree)), sorted(own_keys()))
        jinja.compile(tree)
    except TemplateSyntaxError as error:
        raise _WordingError(f"{entry.key} is not a valid template: {error.message}") from None


def _check_names(entry: _Entry, kind: str, used: Iterable[str], known: Iterable[str]) -> None:
    choices = list(known)
    for name in used:
        if name not in choices:
            raise _WordingError(f"{entry.key} uses an unknown {kind} {quote(name)}. {suggest(name, choices)}")
