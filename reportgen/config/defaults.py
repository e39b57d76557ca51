"""The settings that follow from others when they are left out."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count

from reportgen.config.settings import Config, Model


def name_models(config: Config) -> Config:
    taken = {model.name for model in config.models}
    models = []
    for model in config.models:
        name = model.name or next(n for n in _names(model, config) if n not in {*taken, "previous"})
        taken.add(name)
        models.append(model.model_copy(update={"name": name}))
    return config.model_copy(update={"models": tuple(models)})


def _names(model: Model, config: Config) -> Iterator[str]:
    fitted = "Linear regression" if config.task == "regression" else "Logistic regression"
    name = model.score or model.prediction or (fitted if model.fit else "Model")
    return chain([name], (f"{name} ({number})" for number in count(2)))


def add_gated_slices(config: Config) -> Config:
    """A gate judges groups that the report shows, so its slice becomes one of `slices`, spelled alike."""
    slices, gates, places = list(config.slices), list(config.gates), dict(config.origin.places)
    periods = {config.time.column} if config.time else None
    for i, gate in enumerate(config.gates):
        if gate.slice is None or (columns := set(gate.slice.columns)) == periods:
            continue
        if listed := next((s for s in [*slices, config.folds] if s and set(s.columns) == columns), None):
            gates[i] = gate.model_copy(update={"slice": listed})
        else:
            places["slices", len(slices)] = config.origin.place(("gates", i, "slice"))
            slices.append(gate.slice)
    completed = config.model_copy(update={"slices": tuple(slices), "gates": tuple(gates)})
    completed._origin = replace(config.origin, places=places)
    return completed
