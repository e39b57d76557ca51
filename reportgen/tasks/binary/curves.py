"""The curves and tables drawn from a score table. Every point is an exact count."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from reportgen import formatting
from reportgen.arrays import Floats
from reportgen.config import Config
from reportgen.dataset.rows import ModelFacts
from reportgen.evaluation.details import Curve, Decile, Explorer
from reportgen.evaluation.measurements import Resampled
from reportgen.metrics import METRICS, family, intervals, search
from reportgen.metrics.calibration import reliability
from reportgen.metrics.metric import evaluated
from reportgen.record.estimates import known
from reportgen.summaries.counts import Confusion
from reportgen.summaries.edges import HUNDREDTHS, union
from reportgen.summaries.scores import ScoreTable
from reportgen.tasks.binary.thresholds import ModelThresholds, confusion_at, cuts, printable

_BAND_REPLICATES = 500
_SWEPT = ("recall", "precision", "specificity", "f1")


def describe(
    view: Resampled[ScoreTable], model: ModelFacts, points: ModelThresholds, config: Config
) -> tuple[tuple[Curve, ...], tuple[Decile, ...], Explorer]:
    exact, level = view.exact, config.intervals.level
    cells = np.searchsorted(exact.scores, view.coarse.scores)
    named = set(np.searchsorted(exact.scores, cuts(points.thresholds, model)))
    observed = [printable(exact, cell, model) for cell in cells if cell not in named]
    thresholds = union(observed, points.thresholds, HUNDREDTHS if model.probability else [])
    swept = confusion_at(exact, thresholds, model)
    costs = {case.name: search.cost(swept, case.costs) for case in config.use_cases if case.costs}
    explorer = Explorer(
        tuple(points.shown.get(threshold) or formatting.exact(threshold) for threshold in thresholds),
        int(np.searchsorted(thresholds, points.headline or 0)),
        {metric.name: metric(swept) for metric in family(Confusion)},
        costs,
    )
    curves = [
        *_ranking_curves(view.coarse),
        *_roc_band(view, level),
        *histograms(view, model.probability, points.thresholds),
        *(Curve("threshold", thresholds, explorer.metrics[name], name, thresholds) for name in _SWEPT),
        *(Curve("cost", thresholds, cost, name, thresholds) for name, cost in costs.items()),
    ]
    if model.probability:
        curves += [reliability_curve(view, level), *_decision_curves(exact, model)]
    return tuple(curves), tuple(_deciles(exact, model)), explorer


def _descending(table: ScoreTable) -> tuple[Floats, Confusion]:
    """From flagging nothing to flagging everything."""
    return np.append(table.scores, np.inf)[::-1], table.confusion(slice(None, None, -1))


def roc_curve(table: ScoreTable, series: str | None = None) -> Iterator[Curve]:
    thresholds, counts = _descending(table)
    if table.classes.mass.all():
        yield Curve(
            "roc", METRICS["false_positive_rate"](counts), METRICS["recall"](counts), series, thresholds
        )


def _ranking_curves(table: ScoreTable) -> Iterator[Curve]:
    yield from roc_curve(table)
    if table.classes.mass.all():
        thresholds, counts = _descending(table)
        recall, precision, flagged = (
            METRICS[name](counts) for name in ("recall", "precision", "flagged_rate")
        )
        yield Curve("precision_recall", recall[1:], precision[1:], thresholds=thresholds[1:])
        yield Curve("gains", flagged, recall, thresholds=thresholds)
        yield Curve("lift", flagged[1:], recall[1:] / flagged[1:], thresholds=thresholds[1:])


def _roc_band(view: Resampled[ScoreTable], level: float) -> Iterator[Curve]:
    if view.own is None or not view.coarse.classes.mass.all():
        return
    grid = np.linspace(0, 1, 61) ** 2  # finer where the curve is steep

    def height(flagged: Floats) -> Floats:
        return np.interp(grid, *(flagged / flagged[:, :1])[:, ::-1])

    draws = [height(flagged) for flagged in view.own.flagged[:_BAND_REPLICATES] if flagged[:, 0].all()]
    if draws:
        yield Curve(
            "roc_band", grid, height(view.coarse.flagged), None, None, *intervals.band(np.array(draws), level)
        )


def reliability_curve(view: Resampled[ScoreTable], level: float) -> Curve:
    table = view.coarse
    mean = (table.forecasts().probability * table.mass).sum(0) / table.mass.sum(0)
    lower = upper = None
    if view.own is not None:
        lower, upper = intervals.band(reliability(view.own.mass[:_BAND_REPLICATES]), level)
    return Curve("calibration", mean, reliability(table.mass[None])[0], lower=lower, upper=upper)


def histograms(view: Resampled[ScoreTable], probability: bool, thresholds: list[float]) -> Iterator[Curve]:
    """Each bin's left edge and its share of the class, then the last edge. The end bins take the tails."""
    table = view.exact
    if probability:
        top = max([table.highest[-1], *thresholds])
        low, high = 0.0, next(end for end in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0) if top <= end or end == 1)
    else:
        low, high = view.coarse.distribution().quantiles(np.array([0.005, 0.995]))
        low, high = min([low, *thresholds]), max([high, *thresholds])
        low, high = (low, high) if high > low else (low - max(abs(low), 1) / 2, high + max(abs(low), 1) / 2)
    bins = 20 if len(table) < 1000 else 50
    edges = low + (high - low) * np.arange(bins + 1) / bins
    cells = np.concatenate([[0], np.searchsorted(table.scores, edges[1:-1]), [len(table)]])
    mass = -np.diff(table.flagged[:, cells])
    for series, counts in (("negative", mass[0]), ("positive", mass[1]), ("all", mass.sum(0))):
        if counts.any():
            yield Curve("scores", edges, np.append(counts / counts.sum(), np.nan), series)


def _decision_curves(table: ScoreTable, model: ModelFacts) -> Iterator[Curve]:
    by_model = confusion_at(table, HUNDREDTHS, model)
    everybody = replace(table.at(np.array([-np.inf])), odds=by_model.odds)
    for series, counts in ((None, by_model), ("flag everybody", everybody)):
        yield Curve("decision", HUNDREDTHS, METRICS["net_benefit"](counts), series, HUNDREDTHS)


def _deciles(table: ScoreTable, model: ModelFacts) -> Iterator[Decile]:
    """Tied scores stay together, so the tenths can be unequal or fewer."""
    total, positives = float(table.classes.total), table.flagged[1, 0]
    descending = range(len(table) - 1, -1, -1)
    places = {
        bisect_left(
            descending, total * tenths / 10 * (1 - 1e-9), key=lambda cell: table.flagged[:, cell].sum()
        )
        for tenths in range(1, 11)
    }
    before: Floats = np.zeros(2)
    for cell in (descending[place] for place in sorted(places)):
        flagged = table.flagged[:, cell]
        rows, found, share = (flagged - before).sum(), (flagged - before)[1], flagged.sum() / total
        recall = evaluated(lambda tp: tp / positives, flagged[1])
        lowest = formatting.exact(printable(table, cell, model))
        yield Decile(lowest, rows, found, found / rows, share, known(recall), known(recall / share))
        before = flagged
