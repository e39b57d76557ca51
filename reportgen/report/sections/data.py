"""The rows, their classes or values, and the baseline that follows from them."""

from collections.abc import Iterator

from reportgen.charts.axis import Axis
from reportgen.charts.counts import class_bars
from reportgen.charts.plots import bars, plot
from reportgen.evaluation.details import RegressionDetail
from reportgen.report.blocks import Block, Facts, Pair, Text
from reportgen.report.report import Report

_MOST_BARS = 12


def blocks(report: Report) -> Iterator[Block]:
    evaluation, say, config = report.evaluation, report.say, report.evaluation.config
    about = config.about
    described = {"Owner": about.owner, "Intended use": about.intended_use, "Limitations": about.limitations}
    if items := [(label, text) for label, text in described.items() if text]:
        yield Facts(items)
    rows = Text(say("data.rows", rows=evaluation.facts.rows, weight=config.weight, count=config.count))
    model = evaluation.model
    if isinstance(model, RegressionDetail):
        curve = model.curve("truth")
        assert curve
        x = Axis(config.truth + f" ({config.unit})" * bool(config.unit), curve.x[0], curve.x[-1])
        chart = plot(
            x,
            Axis("Share of rows", 0, 1.05 * curve.y[:-1].max(), True),
            [bars(curve.x, curve.y, report.accent)],
            height=115,
        )
        baseline = say(
            "data.mean",
            rmse=evaluation.estimate("rmse"),
            mae=evaluation.estimate("mae"),
            median=model.truth_quantiles[2],
        )
        yield Pair([rows, Text(baseline)], [report.figure("truth", chart, quantiles=model.truth_quantiles)])
        return
    null, shares = evaluation.estimate("null_error_rate"), report.review.class_shares
    ordered = sorted(shares, key=lambda label: -shares[label])
    names = dict(zip(evaluation.facts.classes, say.classes, strict=True))
    shown = list(shares) if len(shares) <= _MOST_BARS else ordered[: _MOST_BARS - 1]
    labels, masses = (
        [names[label] for label in shown],
        [shares[label] * (null.denominator or 0) for label in shown],
    )
    if rest := len(shares) - len(shown):
        labels, masses = [*labels, f"{rest} others"], [*masses, (null.denominator or 0) - sum(masses)]
    figure = report.figure(
        "classes",
        class_bars(labels, masses, report.accent),
        largest=ordered[0],
        smallest=ordered[-1],
        shares=shares,
    )
    yield Pair([rows, Text(say("data.null_error_rate", largest=ordered[0], null=null))], [figure])
