"""The binary task's part of the comparison of models."""

from collections.abc import Iterator

from reportgen.record.estimates import Key
from reportgen.record.use_cases import Choice
from reportgen.report.blocks import Cell, Figure, Table
from reportgen.report.report import Report, Row
from reportgen.report.sections.plots import precision_recall_plot, roc_plot

_MOST_CURVES = 10


def curves(report: Report) -> Iterator[Figure]:
    """The models' ROC and precision-recall curves, where two or more have scores."""
    models = report.evaluation.models[:_MOST_CURVES]
    roc = report.lines((model.name, model.curve("roc")) for model in models)
    precision_recall = report.lines((model.name, model.curve("precision_recall")) for model in models)
    if len(roc) > 1:
        yield report.figure(
            "model_curves",
            roc_plot(roc, name="roc_by_model"),
            precision_recall_plot(precision_recall, name="precision_recall_by_model"),
            shown=len(roc),
            total=len(report.evaluation.models),
        )


def use_cases(report: Report) -> Iterator[Table]:
    """How each model serves each use case, where more than one has a threshold for it."""
    cases, choices = report.evaluation.config.use_cases, report.evaluation.choices
    rows = [_row(report, choice) for case in cases for choice in choices if choice.name == case.name]
    if len(rows) > len(cases):
        columns = ["Use case", "Model", "Threshold", "Recall", "Precision", "False alarms"]
        yield report.estimate_table(report.say("tables.use_cases_by_model"), columns, rows, text_columns=2)


def _row(report: Report, choice: Choice) -> Row:
    remark = "" if choice.is_met else "not met"
    threshold = Cell(report.say.threshold(choice.nearest, choice.model), detail=remark)
    keys = [Key(metric, choice.nearest) for metric in ("recall", "precision", "fp")]
    return [
        choice.name,
        choice.model,
        threshold,
        *(report.evaluation.estimates[choice.model, key] for key in keys),
    ]
