"""The models fitted from a formula in the config."""

import re
from collections.abc import Iterator

from reportgen import formatting
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.report import Report

_MOST_TERMS = 60
_LEVEL = re.compile(r"(?:C\((?P<category>\w+)\)|(?P<column>\w+))\[(?:T\.)?(?P<level>[^\]]*)\]")  # C(a)[T.b]


def blocks(report: Report) -> Iterator[Block]:
    facts, config, say = report.evaluation.facts, report.evaluation.config, report.say
    fits = {model.name: model.fit for model in facts.models if model.fit}
    if not fits:
        return
    if config.samples:
        first, judged = config.samples[0].name, config.samples[-1].name
        fitting = say("reference_models.by_sample", first=first, judged=judged)
    else:
        strata = config.split.strata or config.truth
        fitting = say("reference_models.split", rows=facts.rows, strata=strata, seed=config.seed)
    yield Text(f"{_conclusion(report)} {fitting}".strip())
    for name, fit in fits.items():
        yield Text(say("reference_models.fit", fit=fit), lead=f"{name}.")
        rows = [
            [
                Cell(_term(report, found.term)),
                Cell(
                    formatting.amount(found.estimate),
                    detail=say.ends(found.lower, found.upper, "amount"),
                    numbers=(found.estimate, found.lower, found.upper),
                ),
                Cell(say.p_value(found.p_value)),
            ]
            for found in fit.coefficients[:_MOST_TERMS]
        ]
        caption = say("tables.coefficients", name=name, fit=fit, shown=len(rows))
        columns = [say("labels.term"), say("tables.estimate"), say("labels.p")]
        yield Table(caption=caption, columns=columns, rows=rows)


def _conclusion(report: Report) -> str:
    """How each fitted model does on the foremost metric, beside the model under review."""
    reviewed = report.evaluation.model
    lead = reviewed.watched[0]
    fitted = [model for model in report.evaluation.models if model.facts.fit]
    return report.say(
        "reference_models.conclusion",
        fitted=[estimate for model in fitted for estimate in report.estimates_of(model, [lead])],
        reviewed=[] if reviewed.facts.fit else report.estimates_of(reviewed, [lead]),
    )


def _term(report: Report, term: str) -> str:
    """A term of the formula, with the reader's word for its column."""
    if found := _LEVEL.fullmatch(term):
        return f"{report.say.column(found['category'] or found['column'])}: {found['level']}"
    return report.say.phrase(term) if term == "Intercept" else report.say.with_columns_worded(term)
