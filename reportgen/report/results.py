"""results.json: its shape, which is also its JSON Schema, and its content."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Literal

from pydantic import TypeAdapter

from reportgen.config import Task
from reportgen.dataset.rows import Fit
from reportgen.evaluation.changes import Drift
from reportgen.evaluation.details import MulticlassDetail
from reportgen.record.estimates import (
    Agreement,
    Choice,
    Comparison,
    Estimate,
    FoldMean,
    Gaps,
    GroupTest,
    Profile,
)
from reportgen.report.blocks import Remark
from reportgen.report.provenance import Provenance, provenance
from reportgen.report.report import Report
from reportgen.review.gates import GateResult


@dataclass(frozen=True)
class RowTotals:
    read: int
    used: int
    excluded: int
    training: int
    filtered: int
    reasons: dict[str, int]


@dataclass(frozen=True)
class Results:
    """What reportgen found. A later release may add keys, and keeps the meaning of these."""

    format: Literal[1]
    title: str
    task: Task
    truth: str
    positive: str | None
    classes: Sequence[str]
    passed: bool
    rows: RowTotals
    models: Sequence[Profile]
    metrics: Sequence[Estimate]
    comparisons: Sequence[Comparison]
    agreements: Sequence[Agreement]
    use_cases: Sequence[Choice]
    gates: Sequence[GateResult]
    findings: Sequence[Remark]
    group_tests: Sequence[GroupTest]
    gaps: Sequence[Gaps]
    folds: Sequence[FoldMean]
    confusion_matrices: dict[str, list[list[float]]]  # multiclass, by model: the truth in rows
    fits: dict[str, Fit]
    drift: Drift | None
    provenance: Provenance


@cache
def _adapter() -> TypeAdapter[Results]:
    return TypeAdapter(Results)


def results_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **_adapter().json_schema(mode="serialization"),
    }


def results(report: Report) -> dict[str, Any]:
    """As plain data."""
    evaluation, config, facts = report.evaluation, report.evaluation.config, report.evaluation.facts
    record = Results(
        1,
        report.title,
        config.task,
        config.truth,
        config.labels.positive and facts.classes[1],
        facts.classes,
        report.review.passed,
        RowTotals(**asdict(facts.rows), excluded=facts.rows.excluded),
        evaluation.profiles,
        list(evaluation.estimates),
        evaluation.comparisons,
        evaluation.agreements,
        evaluation.choices,
        report.review.gates,
        report.remarks,
        evaluation.group_tests,
        evaluation.gaps,
        evaluation.fold_means,
        {
            model.name: model.matrix.tolist()
            for model in evaluation.models
            if isinstance(model, MulticlassDetail)
        },
        {model.name: model.fit for model in facts.models if model.fit},
        evaluation.drift,
        provenance(report),
    )
    plain: dict[str, Any] = _adapter().dump_python(record, mode="json", by_alias=True)
    return plain
