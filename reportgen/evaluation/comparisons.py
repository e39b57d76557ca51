"""Paired differences between models."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.arrays import Floats
from reportgen.evaluation.evaluator import Pairing, ScopeMeasurements
from reportgen.evaluation.measurements import Measurement, bounded
from reportgen.metrics import intervals, significance
from reportgen.record.estimates import Agreement, Comparison, Scope, known
from reportgen.summaries.counts import Confusion


def compare(
    measured: ScopeMeasurements,
    matches: Mapping[Pairing, str | None],
    names: Sequence[str],
    scope: Scope,
    level: float,
    independent: bool,
) -> Iterator[Comparison]:
    pairs_done = set()
    for match, use_case in matches.items():
        for key, ours in measured.models[match.model].items():
            at_threshold = ours.metric.reads is Confusion
            if key.threshold != match.threshold if at_threshold else match[:2] in pairs_done:
                continue
            their_threshold = match.versus_threshold if at_threshold else None
            theirs = measured.models[match.versus].get(key._replace(threshold=their_threshold))
            if theirs is None:
                continue
            difference = float(_difference(ours.value, theirs.value))
            ends, method, p_value = _paired(ours, theirs, level)
            if ours.metric.per_auc and match[:2] in measured.auc_variances:
                variance = ours.metric.per_auc**2 * measured.auc_variances[match[:2]]
                ends, method = intervals.normal(difference, variance, level), "DeLong"
                p_value = significance.two_sided(difference, math.sqrt(variance))
            elif key.metric == "accuracy" and independent:
                p_value, method = _mcnemar(measured, match), "bootstrap, McNemar"
            lower, upper, method = bounded(ends, method)
            yield Comparison(
                names[match.model],
                *key,
                *scope,
                versus=names[match.versus],
                versus_threshold=their_threshold,
                use_case=use_case if at_threshold else None,
                difference=known(difference),
                lower=lower,
                upper=upper,
                method=method,
                p_value=known(p_value),
            )
        pairs_done.add(match[:2])


def _difference(ours: Floats | float, theirs: Floats | float) -> Floats:
    """The same weights summed in another order differ by rounding, which a test would take for evidence."""
    difference = np.subtract(ours, theirs)
    return np.where(np.abs(difference) <= 1e-12 * np.abs(ours), 0.0, difference)


def _paired(ours: Measurement, theirs: Measurement, level: float) -> tuple[tuple[float, float], str, float]:
    draws = None if ours.paired is None or theirs.paired is None else _difference(ours.paired, theirs.paired)
    difference = float(_difference(ours.value, theirs.value))
    p_value = significance.two_sided(difference, significance.standard_error(draws))
    return intervals.percentile(draws, level), "bootstrap", p_value


def _mcnemar(measured: ScopeMeasurements, match: Pairing) -> float:
    mass, squares = measured.agreements[match][:, 1:3]
    return significance.mcnemar(*(mass * mass.sum() / (squares.sum() or 1)))


def adjusted(comparisons: Sequence[Comparison]) -> list[Comparison]:
    """Holm's adjustment, over the rival models and the groups of a slice."""
    families = defaultdict(list)
    for position, comparison in enumerate(comparisons):
        families[comparison.model, comparison.key, comparison.slice].append(position)
    result = list(comparisons)
    for members in families.values():
        p_values = [comparisons[position].p_value for position in members]
        for position, p_adjusted in zip(members, significance.holm(p_values), strict=True):
            result[position] = replace(comparisons[position], p_adjusted=known(p_adjusted))
    return result


def agreements(measured: ScopeMeasurements, names: Sequence[str]) -> Iterator[Agreement]:
    for match, totals in measured.agreements.items():
        yield Agreement(names[match.model], names[match.versus], *match[2:], *totals[0, ::-1].tolist())
