"""Faults in the models."""

from reportgen.config.checks.common import Faults, given_keys, repeated_names, repeats
from reportgen.config.settings import Config
from reportgen.messages import quote


def models_faults(config: Config) -> Faults:
    for i, model in enumerate(config.models):
        key, given = ("models", i), given_keys(model)
        if not (model.has_scores or model.prediction):
            yield key, f"names no column. Give it {config.task_keys.model_columns}, or a formula to `fit`."
        for name in ("score", "scores", "prediction", "data"):
            if model.fit and name in given:
                yield (*key, name), "does not go with `fit`, which makes its own predictions. Keep one."
        for name in ("probability", "thresholds"):
            if getattr(model, name) and not model.has_scores:
                yield (*key, name), "is about scores, and this model has none. Add them, or remove it."
        by_class = model.scores if isinstance(model.scores, dict) else {}
        if len(by_class) == 1:
            yield (*key, "scores"), "names one class. Give the column of every class."
        columns = list(by_class.values())
        for j in repeats(columns):
            yield (
                (*key, "scores"),
                f"gives the column {quote(columns[j])} to two classes. Each needs its own.",
            )
        if model.name == "previous":
            yield (*key, "name"), '"previous" means the last good run in a gate. Choose another name.'
    yield from repeated_names("models", [model.name for model in config.models])
