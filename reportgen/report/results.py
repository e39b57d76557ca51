"""A report's results, as results.json stores them."""

from dataclasses import asdict

from reportgen.record.estimates import WHOLE
from reportgen.record.provenance import config_hash, software_versions
from reportgen.record.results import Provenance, Results, Verdict, WordedFinding
from reportgen.record.samples import RowTotals
from reportgen.report.report import Report
from reportgen.report.verdict import verdict_sentences


def results(report: Report) -> Results:
    evaluation, review = report.evaluation, report.review
    config, facts = evaluation.config, evaluation.facts
    return Results(
        format=1,
        title=report.title,
        task=config.task,
        truth=config.truth,
        positive=facts.classes[-1] if config.labels.positive else None,
        classes=facts.classes,
        passed=review.passed,
        verdict=Verdict(
            skill=review.skill.verdict,
            calibration=review.calibration.verdict if review.calibration else None,
            comparison=review.comparison.verdict,
            best=review.comparison.best,
            text=" ".join(verdict_sentences(report)),
        ),
        accepted=review.accepted,
        series=config.series_name,
        rows=RowTotals(**asdict(facts.rows), excluded=facts.rows.excluded),
        clusters=evaluation.sizes[WHOLE].clusters,
        models=evaluation.profiles,
        groupings=facts.groupings,
        metrics=list(evaluation.estimates),
        comparisons=evaluation.comparisons,
        agreements=evaluation.agreements,
        use_cases=evaluation.choices,
        at_prevalence=evaluation.at_prevalence,
        gates=review.gates,
        fail_on=review.fail_on,
        findings=[
            WordedFinding(
                code=r.code,
                severity=r.severity,
                text=r.text,
                about=r.about,
                action=r.action or None,
                section=r.section,
            )
            for r in report.remarks
        ],
        group_tests=evaluation.group_tests,
        gaps=evaluation.gaps,
        folds=evaluation.fold_means,
        confusion_matrices={
            model.name: model.confusion_matrix.tolist()
            for model in evaluation.models
            if model.confusion_matrix is not None
        },
        fits={model.name: model.fit for model in facts.models if model.fit},
        drift=evaluation.drift,
        provenance=provenance(report),
    )


def provenance(report: Report) -> Provenance:
    evaluation = report.evaluation
    config, history = evaluation.config, evaluation.history
    return Provenance(
        created=report.created,
        data=list(evaluation.facts.sources),
        config_name=config.origin.name,
        config_sha256=config_hash(config.origin.document),
        config=dict(config.origin.document),
        overrides=list(config.origin.overrides),
        seed=config.seed,
        level=config.intervals.level,
        replicates=config.intervals.replicates,
        bounded=evaluation.bounded,
        history_through=history.through,
        previous=history.previous.name if history.previous else None,
        versions=software_versions(),
    )
