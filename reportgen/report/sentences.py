"""The sentences of a run: our entries, and the user's, which are checked and laid over ours."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import get_args

from jinja2 import DictLoader, Environment, TemplateSyntaxError, meta, nodes

from reportgen.config import Config, Task
from reportgen.messages import quote, suggest
from reportgen.metrics import BUILT_IN
from reportgen.report import templating
from reportgen.report.entries import Entry, built_in_entries, entries_of, for_task
from reportgen.report.filters import FILTERS
from reportgen.report.words import Sentences

FILE = templating.WORDING_FILE
_TASKS: tuple[str, ...] = get_args(Task)


class _WordingError(Exception):
    """What is wrong with a wording file, and how to mend it."""


def load_sentences(config: Config) -> Sentences:
    """This run's sentences. A fault in the user's is a config error."""
    try:
        return _sentences(config.task, templating.user_text(config, FILE) or "")
    except tomllib.TOMLDecodeError as error:
        raise templating.fault(config, f"{FILE} is not valid TOML: {error}.") from None
    except _WordingError as error:
        raise templating.fault(config, f"{FILE}: {error}") from None


@lru_cache(maxsize=16)  # compiling the sentences takes far longer than filling them in
def _sentences(task: str, user_file: str) -> Sentences:
    tables = tomllib.loads(user_file)
    _check_layout(tables)
    theirs = list(entries_of(tables))
    templates = for_task(_own_entries(), task) | for_task(theirs, task)
    jinja = templating.sandbox(DictLoader(templates), FILTERS)
    for entry in theirs:
        _check_key(entry)
        if "{" in entry.template:
            _check_template(entry, jinja)
    return Sentences(sources=templates, jinja=jinja)


@cache
def _own_entries() -> list[Entry]:
    return [*_declared_entries(), *built_in_entries()]


def _declared_entries() -> Iterator[Entry]:
    """The words that each metric declares."""
    for metric in BUILT_IN.values():
        declared = [
            ("metrics", metric.name, metric.label),
            ("formulas", metric.name, metric.formula),
            ("meanings", metric.name, metric.meaning),
            *(
                ("phrases", text, text)
                for text in (metric.undefined, metric.baseline_name, metric.hint)
                if text
            ),
        ]
        for group, name, text in declared:
            yield Entry(task=None, group=group, name=name, template=text)


@cache
def own_keys() -> frozenset[str]:
    """The key of every sentence, of whichever task."""
    return frozenset(entry.key for entry in _own_entries())


def _check_layout(tables: Mapping[str, object], task: str | None = None) -> None:
    """That a file, or one task's part of it, has only known groups of texts."""
    known_groups = sorted({entry.group for entry in _own_entries()})
    for group, table in tables.items():
        heading = f"{task}.{group}" if task else group
        if not isinstance(table, dict):
            raise _WordingError(f"{quote(heading)} is not in a group. {_where_it_belongs(group)}")
        if task is None and group in _TASKS:
            _check_layout(table, task=group)
            continue
        if group not in known_groups:
            choices = known_groups if task else [*known_groups, *_TASKS]
            raise _WordingError(f"unknown group {quote(heading)}. {suggest(group, choices)}")
        for name, template in table.items():
            if not isinstance(template, str):
                raise _WordingError(f'{quote(f"{heading}.{name}")} is not text. Write it as name = "Words".')


def _groups_with(name: str) -> list[str]:
    return sorted({entry.group for entry in _own_entries() if entry.name == name})


def _where_it_belongs(name: str) -> str:
    groups = _groups_with(name)
    if not groups:
        return "Put it under a heading such as [findings]."
    return f"Put it under {' or '.join(f'[{group}]' for group in groups)}."


def _check_key(entry: Entry) -> None:
    if entry.key in own_keys():
        return
    if _groups_with(entry.name):
        fix = _where_it_belongs(entry.name)
    else:
        fix = suggest(entry.name, dict.fromkeys(e.name for e in _own_entries() if e.group == entry.group))
    raise _WordingError(f"unknown key {quote(entry.name)} in [{entry.group}]. {fix}")


def _check_template(entry: Entry, jinja: Environment) -> None:
    try:
        tree = jinja.parse(entry.template)
        # Jinja itself notices an unknown name within an `if` only when the data leads there.
        _check_names(entry, "filter", (node.name for node in tree.find_all(nodes.Filter)), jinja.filters)
        _check_names(entry, "test", (node.name for node in tree.find_all(nodes.Test)), jinja.tests)
        _check_names(entry, "entry", filter(None, meta.find_referenced_templates(tree)), sorted(own_keys()))
        jinja.compile(tree)
    except TemplateSyntaxError as error:
        raise _WordingError(f"{entry.key} is not a valid template: {error.message}") from None


def _check_names(entry: Entry, kind: str, used: Iterable[str], known: Iterable[str]) -> None:
    choices = list(known)
    for name in used:
        if name not in choices:
            raise _WordingError(f"{entry.key} uses an unknown {kind} {quote(name)}. {suggest(name, choices)}")
