"""The models fitted from a formula in the config."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.notation import ends
from reportgen.report.report import Report

_MOST_TERMS = 60


def blocks(report: Report) -> Iterator[Block]:
    facts, config, say = report.evaluation.facts, report.evaluation.config, report.say
    fits = {model.name: model.fit for model in facts.models if model.fit}
    if not fits:
        return
    if config.samples:
        yield Text(
            say("reference_models.by_sample", first=config.samples[0].name, judged=config.samples[-1].name)
        )
    else:
        strata = config.split.strata or config.truth
        yield Text(say("reference_models.split", rows=facts.rows, strata=strata, seed=config.seed))
    for name, fit in fits.items():
        yield Text(say("reference_models.fit", fit=fit), lead=f"{name}.")
        rows = [
            [
                Cell(found.term),
                Cell(formatting.amount(found.estimate), detail=ends(found.lower, found.upper, "amount")),
                Cell(formatting.p_value(found.p_value)),
            ]
            for found in fit.coefficients[:_MOST_TERMS]
        ]
        caption = say("tables.coefficients", name=name, fit=fit, shown=len(rows))
        yield Table(caption=caption, columns=["Term", say("tables.estimate"), "p"], rows=rows)
