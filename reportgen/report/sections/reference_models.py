"""The models fitted from a formula in the config."""

from collections.abc import Iterator

from reportgen import formatting
from reportgen.report import wording as voice
from reportgen.report.blocks import Block, Cell, Table, Text
from reportgen.report.report import Story

_MOST_TERMS = 60


def blocks(story: Story) -> Iterator[Block]:
    facts, config, say = story.evaluation.facts, story.evaluation.config, story.say
    fits = {model.name: model.fit for model in facts.models if model.fit}
    if fits:
        yield Text(
            say(
                "reference_models.split",
                rows=facts.rows,
                strata=config.split.strata or config.truth,
                seed=config.seed,
            )
        )
    for name, fit in fits.items():
        yield Text(say("reference_models.fit", fit=fit), lead=f"{name}.")
        rows = [
            [
                Cell(c.term),
                Cell(formatting.amount(c.estimate), voice.ends(c.lower, c.upper, "amount")),
                Cell(formatting.p_value(c.p_value)),
            ]
            for c in fit.coefficients[:_MOST_TERMS]
        ]
        caption = say("tables.coefficients", name=name, fit=fit, shown=len(rows))
        yield Table(caption, ["Term", say("tables.estimate"), "p"], rows)
