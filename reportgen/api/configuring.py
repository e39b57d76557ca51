"""From the arguments of `from_predictions` and `from_estimators` to a config and its table."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd

from reportgen.api.arrays import is_table
from reportgen.api.estimators import ask_estimators
from reportgen.api.features import Offered, offer
from reportgen.api.keywords import with_columns
from reportgen.api.outputs import Output, infer_task, model_entry, read_outputs, settle_meaning
from reportgen.api.table import Table
from reportgen.api.truth import Truth, as_list
from reportgen.errors import ReportgenError

Configured: TypeAlias = tuple[dict[str, Any], pd.DataFrame]

_OF_LABELS = ("positive", "map", "missing")
_OF_SCORES = ("direction", "logits", "probability")  # for every model that has scores


def of_predictions(
    truth: object, predictions: object, features: object, keywords: Mapping[str, Any]
) -> Configured:
    table, settings = Table(), _nested(keywords)
    offered = offer(features, table, data=_pop_table(settings))
    known = _read_truth(truth, "truth", table, settings)
    return _configured(known, read_outputs(predictions, table), offered, table, settings)


def of_estimators(
    estimators: object, inputs: object, truth: object, features: object, keywords: Mapping[str, Any]
) -> Configured:
    table, settings = Table(), _nested(keywords)
    offered = offer(features, table, data=_pop_table(settings), inputs=inputs)
    if isinstance(inputs, pd.Series):
        table.check_rows(inputs.index, "X", labelled=True)
    known = _read_truth(truth, "y", table, settings)
    return _configured(known, ask_estimators(estimators, inputs, known, table), offered, table, settings)


def _pop_table(settings: dict[str, Any]) -> object:
    """`data` is a table to look columns up in, or else the config's key, with its `where`."""
    return settings.pop("data") if is_table(settings.get("data")) else None


def _nested(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords with those of `labels` in their place. One that is None counts as left out."""
    settings = {key: value for key, value in keywords.items() if value is not None}
    for key in ("truth", "models"):
        if key in settings:
            raise ReportgenError(f"{key}: follows from the first arguments. Leave this keyword out.")
    data = settings.get("data", {})
    if not (isinstance(data, Mapping) or is_table(data)):
        raise ReportgenError(
            "data: expected a table of columns, as for `features=`. Pass a file to `evaluate`."
        )
    labels = settings.get("labels", {})
    if not isinstance(labels, Mapping):
        raise ReportgenError('labels: expected a dict such as {"map": ...}. List the classes in `classes=`.')
    for key in _OF_LABELS:
        if key in settings and key in labels:
            raise ReportgenError(f"{key}: is also given in `labels`. Keep one.")
    settings["labels"] = {**labels, **{key: settings.pop(key) for key in _OF_LABELS if key in settings}}
    return settings


def _read_truth(values: object, argument: str, table: Table, settings: Mapping[str, Any]) -> Truth:
    return Truth(table.read(values, argument), settings["labels"], as_list(settings.get("classes")))


def _configured(
    truth: Truth, outputs: Sequence[Output], offered: Offered, table: Table, settings: dict[str, Any]
) -> Configured:
    if not outputs:
        raise ReportgenError("The dict of models is empty. Give each model under its name.")
    labels = settings.pop("labels")
    task = settings.pop("task", None) or ("binary" if "positive" in labels else infer_task(truth, outputs))
    if task == "binary":
        labels["positive"] = truth.positive
    if settings.pop("classes", None) is not None:
        labels.setdefault("classes", [truth.spelled(label) for label in truth.classes])

    of_scores = {key: settings.pop(key) for key in _OF_SCORES if key in settings}
    for output in outputs:
        settle_meaning(output, task, truth, of_scores)
    scored = [output for output in outputs if output.has_scores]
    for output in scored or outputs:  # without scores, the config's checks say what is wrong
        output.settings = of_scores | output.settings
    # Beside probabilities, `thresholds` is on their scale, which says nothing of a margin.
    if "thresholds" not in settings or any(output.natural_threshold is None for output in scored):
        for output in scored:
            if output.natural_threshold is not None:
                output.settings["thresholds"] = [output.natural_threshold]

    config = {
        "task": task,
        "truth": table.add(truth.column, truth.name),
        **({"labels": labels} if labels else {}),
        "models": [model_entry(output, truth, table) for output in outputs],
        **with_columns(settings, table),
        **offered.setting(
            table, truth=truth.column, outputs=[one for output in outputs for one in output.arrays]
        ),
    }
    return config, table.frame()
