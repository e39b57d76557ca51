"""The faults in a config that lie between keys, and that show without the data."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

from reportgen.config.origin import Key
from reportgen.config.settings import Config, Model, Settings, Source
from reportgen.config.tasks import TASK_KEYS
from reportgen.messages import quote, suggest

Faults: TypeAlias = Iterator[tuple[Key, str]]


def find_faults(config: Config) -> Faults:
    """Only the first is meant to be shown: each check relies on those before it."""
    for check in (_task, _sources, _labels, _models, _use_cases, _slices, _gates, _scheduler):
        yield from check(config)


def _task(config: Config) -> Faults:
    parts: list[tuple[Key, Settings]] = [((), config), (("labels",), config.labels)]
    parts += [(("models", i), model) for i, model in enumerate(config.models)]
    parts += [(("gates", i), gate) for i, gate in enumerate(config.gates)]
    for key, part in parts:
        for name in _given(part):
            tasks = [task for task, keys in TASK_KEYS.items() if name in keys.own]
            if tasks and name not in config.task_keys.own:
                fix = f"Use {config.task_keys.model_columns}" if name.startswith("score") else "Remove it"
                problem = f"is for {' and '.join(tasks)} tasks, and this one is {config.task}"
                yield (*key, name), f"{problem}. {fix}, or change `task`."


def _sources(config: Config) -> Faults:
    if config.data:
        yield from _source(("data",), config.data)
    for i, model in enumerate(config.models):
        if model.data:
            yield from _source(key := ("models", i, "data"), model.data)
            if not (model.data.path or model.data.url):
                yield key, "needs a `path`, or a `url` and a `query`."
            if not config.id:
                yield key, "is joined to the main data on `id`. Name that column, as in `id: row_id`."


def _source(key: Key, source: Source) -> Faults:
    if source.url and "://" not in source.url and "${" not in source.url:
        # Its value is not shown: a password cannot be told from the rest.
        yield (*key, "url"), "is not a URL. Write it as in postgresql://user:${PASSWORD}@host/database."
    if source.url and not source.query:
        yield (*key, "url"), "is for a database, and needs a `query`. Give the URL of a file as `path`."
    if source.query and not source.url:
        yield (*key, "query"), "needs the database's `url` beside it."
    for name in ("path", "sheet", "delimiter"):
        if source.url and getattr(source, name):
            yield (*key, name), "is for a file, and `url` is for a database. Keep one."


def _labels(config: Config) -> Faults:
    labels = config.labels
    for i in _repeats(labels.classes):
        yield ("labels", "classes", i), f"{quote(labels.classes[i])} is listed twice. Keep one."
    count = len(labels.classes)
    if count == 1 or (count > 2 and config.task_keys.has_positive_class):
        wanted = "2. Join classes with `map`, or use `task: multiclass`" if count > 2 else "at least 2"
        yield ("labels", "classes"), f"lists {count}, and a {config.task} task has {wanted}."
    if config.task_keys.has_positive_class and labels.positive is None:
        yield ("labels", "positive"), "is required. Name the class to find, as in `labels: {positive: yes}`."
    named: list[tuple[Key, str | None]] = [(("labels", "positive"), labels.positive)]
    named += [(("labels", "map", value), label) for value, label in labels.map.items()]
    named += [(("gates", i, "class"), gate.label) for i, gate in enumerate(config.gates)]
    allowed = {_folded(label) for label in labels.classes}
    for key, label in named:
        if allowed and label is not None and _folded(label) not in allowed:
            fix = suggest(labels.map.get(label, label), labels.classes)
            yield key, f"{quote(label)} is not among `labels.classes`. {fix}"
    if labels.positive is not None:
        yield from _binary_map(labels.positive, labels.map)


def _binary_map(positive: str, mapping: dict[str, str]) -> Faults:
    classes = {_folded(label): label for label in [*mapping.values(), positive]}
    if positive in mapping and _folded(positive) not in map(_folded, mapping.values()):
        problem = f"{quote(positive)} is a value in the file, which `map` turns into a class"
        yield ("labels", "positive"), f"{problem}. Did you mean {quote(mapping[positive])}?"
    if len(classes) > 2:
        found = ", ".join(map(quote, list(classes.values())[:5]))
        problem = f"gives {len(classes)} classes together with `positive` ({found})"
        yield ("labels", "map"), f"{problem}. A binary task has 2: map each value to one of them."


def _models(config: Config) -> Faults:
    for i, model in enumerate(config.models):
        key, given = ("models", i), _given(model)
        if not (model.has_scores or model.prediction):
            yield key, f"names no column. Give it {config.task_keys.model_columns}, or a formula to `fit`."
        for name in ("score", "scores", "prediction", "data"):
            if model.fit and name in given:
                yield (*key, name), "does not go with `fit`, which makes its own predictions. Keep one."
        for name in ("probability", "thresholds"):
            if getattr(model, name) and not model.has_scores:
                yield (*key, name), "is about scores, and this model has none. Add them, or remove it."
        if len(model.scores) == 1:
            yield (*key, "scores"), "names one class. Give the column of every class."
        columns = list(model.scores.values())
        for j in _repeats(columns):
            yield (
                (*key, "scores"),
                f"gives the column {quote(columns[j])} to two classes. Each needs its own.",
            )
        if model.name == "previous":
            yield (*key, "name"), '"previous" means the last good run in a gate. Choose another name.'
    yield from _unique_names("models", [model.name for model in config.models])


def _use_cases(config: Config) -> Faults:
    if config.use_cases and not any(model.has_scores for model in config.models):
        yield ("use_cases",), "a use case chooses a threshold, so it needs a model with a `score`. Add one."
    for i, use_case in enumerate(config.use_cases):
        key, goals = (
            ("use_cases", i),
            [name for name in _given(use_case) if name not in ("name", "note", "confident")],
        )
        if not goals:
            yield key, "has no goal. Add `threshold`, `at_least`, `at_most`, `costs` or `maximize`."
        if len(goals) > 1 and goals != ["at_least", "at_most"]:
            yield key, f"has more than one goal ({', '.join(goals)}). Keep one, or make a use case of each."
        if use_case.confident and not (use_case.at_least or use_case.at_most):
            yield (*key, "confident"), "is for a use case with `at_least` or `at_most`. Remove it."
        for metric, lowest in use_case.at_least.items():
            yield from _range((*key, "at_least", metric), lowest, use_case.at_most.get(metric))
    yield from _unique_names("use_cases", [use_case.name for use_case in config.use_cases])


def _slices(config: Config) -> Faults:
    groupings = {("slices", i): grouping for i, grouping in enumerate(config.slices)}
    for key, grouping in [*groupings.items(), (("folds",), config.folds)]:
        if grouping:
            for i in _repeats(grouping.columns):
                yield key, f"names the column {quote(grouping.columns[i])} twice. Keep one."
    for i in _repeats([frozenset(grouping.columns) for grouping in config.slices]):
        yield ("slices", i), f"{quote(' × '.join(config.slices[i].columns))} is listed twice. Keep one."


def _gates(config: Config) -> Faults:
    models = {model.name: model for model in config.models}
    use_cases = [use_case.name for use_case in config.use_cases]
    for i, gate in enumerate(config.gates):
        key, given = ("gates", i), _given(gate)
        if gate.at_least is None and gate.at_most is None:
            yield key, "has no limit. Add `at_least` or `at_most`."
        yield from _range((*key, "at_least"), gate.at_least, gate.at_most)
        for one, other in [("threshold", "use_case"), ("class", "average")]:
            if one in given and other in given:
                yield key, f"has both `{one}` and `{other}`. Keep one."
        if gate.model and gate.model not in models:
            yield (*key, "model"), f"no model {quote(gate.model)}. {suggest(gate.model, models)}"
        if gate.use_case and gate.use_case not in use_cases:
            fix = suggest(gate.use_case, use_cases) if use_cases else "Add it under `use_cases`."
            yield (*key, "use_case"), f"no use case {quote(gate.use_case)}. {fix}"
        model = config.judged_by(gate)
        for name in ("threshold", "use_case"):
            if name in given and not model.has_scores:
                yield (*key, name), f"needs a `score`, and {quote(model.name)} has none. Remove it."
        if gate.versus:
            yield from _versus((*key, "versus"), gate.versus, model, config)
        if gate.slice and gate.slice.bands is not None:
            for listed in config.slices:
                if set(listed.columns) == set(gate.slice.columns) and listed.bands != gate.slice.bands:
                    yield (*key, "slice", "bands"), "differs from that in `slices`. Set it there alone."


def _versus(key: Key, versus: str, model: Model, config: Config) -> Faults:
    others = [other.name for other in config.models if other is not model]
    if versus == model.name:
        yield key, f"compares {quote(versus)} with itself. Name another model, here or in `model`."
    if versus == "previous" and not config.history:
        yield key, '"previous" needs earlier runs. Add a folder for them, as in `history: history/`.'
    if versus not in [*others, "previous"] and not versus.lower().endswith(".json"):
        fix = suggest(versus, [*others, "previous"])
        yield key, f"{quote(versus)} is neither a model nor the path of a results.json. {fix}"


def _scheduler(config: Config) -> Faults:
    reasons = {"fit": "a fit needs all rows on one machine", "data": "a join needs all rows on one machine"}
    for i, model in enumerate(config.models):
        for name, reason in reasons.items():
            if config.scheduler and getattr(model, name):
                yield ("models", i, name), f"does not work with `scheduler`: {reason}. Remove one of them."


def _range(key: Key, lowest: float | None, highest: float | None) -> Faults:
    if lowest is not None and highest is not None and lowest > highest:
        yield key, f"{lowest:g} is above `at_most` ({highest:g}), so nothing can meet both. Swap them."


def _unique_names(section: str, names: Sequence[str]) -> Faults:
    for i in _repeats(names):
        yield (section, i, "name"), f"{quote(names[i])} is taken by an earlier one. Choose another name."


def _repeats(items: Iterable[Hashable]) -> Iterator[int]:
    first: dict[Hashable, int] = {}
    return (i for i, item in enumerate(items) if first.setdefault(item, i) != i)


def _given(settings: Settings) -> list[str]:
    """The keys, as typed, that hold something."""
    fields = type(settings).model_fields
    return [fields[name].alias or name for name, value in settings if value not in (None, (), {})]


def _folded(label: str) -> str:
    """Equal for labels that the data would match: in any case or Unicode form, and 1.0 as 1."""
    return re.sub(r"^([+-]?\d+)\.0*$", r"\1", unicodedata.normalize("NFKC", label).strip().casefold())
