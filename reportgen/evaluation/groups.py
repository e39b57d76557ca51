"""What is said across the groups of a grouping: who does worse, the gaps, and the mean of folds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, stdev

import numpy as np

from reportgen.dataset.rows import OTHER, Grouping
from reportgen.evaluation.details import BinaryDetail, Detail
from reportgen.metrics import METRICS, significance
from reportgen.record.estimates import Estimate, FoldMean, Gaps, GroupTest, Key, Scope, known
from reportgen.record.lookup import Estimates, standard_error
from reportgen.summaries.weights import Size

FEWEST_ROWS = 30  # effective rows, below which a group is too few to judge
# By binary metric: each class that it rests on (1 is positive), with the effective rows needed of it.
_FEWEST_IN_CLASS = {"recall": [(1, 10)], "false_positive_rate": [(0, 10)], "roc_auc": [(0, 5), (1, 5)]}


def judged(estimate: Estimate, size: Size) -> bool:
    """Whether enough rows stand behind a group's figure: for a rate, in its denominator."""
    if estimate.value is None or size.rows < FEWEST_ROWS:
        return False
    return all(size.by_class[side] >= fewest for side, fewest in _FEWEST_IN_CLASS.get(estimate.metric, ()))


def group_tests(
    groupings: Sequence[Grouping],
    model: Detail,
    estimates: Estimates,
    sizes: Mapping[Scope, Size],
    level: float,
) -> list[GroupTest]:
    """Each group against the mean of the others, with Holm's adjustment over all the tests."""
    # A macro average changes with the classes that a group happens to hold.
    keys = [key for key in model.watched if METRICS[key.metric].better and key.average is None]
    tests = [
        test
        for grouping in groupings
        if grouping.kind != "folds"
        for key in keys
        for test in _tests(estimates.by_group(model.name, key, grouping), estimates, sizes, level)
    ]
    adjusted = significance.holm([test.p_value for test in tests])
    return [replace(test, p_adjusted=known(p)) for test, p in zip(tests, adjusted, strict=True)]


def _tests(
    groups: list[Estimate], estimates: Estimates, sizes: Mapping[Scope, Size], level: float
) -> Iterator[GroupTest]:
    groups = [group for group in groups if group.value is not None and sizes[group.scope].rows]
    if len(groups) < 2:
        return
    whole = estimates[groups[0].model, groups[0].key]
    values = np.array([group.value for group in groups])
    rows = np.array([sizes[group.scope].rows for group in groups])
    weights = np.array([group.denominator or size for group, size in zip(groups, rows, strict=True)])
    # A group without an interval borrows the whole's, widened for its size.
    borrowed = standard_error(whole, level) * np.sqrt(rows.sum() / rows)
    errors = np.array([[standard_error(group, level, side) for group in groups] for side in (-1, 1)])
    # So does one whose bootstrap gives a narrower one, as it does by chance from a handful of clusters.
    resampled = np.array([group.method == "bootstrap" for group in groups])
    errors = np.where(np.isnan(errors) | (resampled & (errors < borrowed)), borrowed, errors)
    for index, group in enumerate(groups):
        if judged(group, sizes[group.scope]):
            shares = np.where(np.arange(len(groups)) == index, 0, weights)
            shares = shares / shares.sum()
            others = float(shares @ values)
            # Intervals are lopsided near a limit, so each side uses the half that faces the other.
            ours, theirs = errors if values[index] > others else errors[::-1]
            error = math.hypot(ours[index], np.linalg.norm(shares * theirs))
            p_value = known(significance.two_sided(values[index] - others, error))
            yield GroupTest(group.model, *group.key, *group.scope, float(values[index]), others, p_value)


def gaps(
    grouping: Grouping, model: BinaryDetail, estimates: Estimates, sizes: Mapping[Scope, Size]
) -> Iterator[Gaps]:
    def extremes(key: Key) -> tuple[float, float]:
        groups = estimates.by_group(model.name, key, grouping)
        values = [group.value or 0 for group in groups if judged(group, sizes[group.scope])]
        return (min(values), max(values)) if len(values) > 1 else (math.nan, math.nan)

    for threshold in model.points:
        recall, alarms, flagged = (
            extremes(Key(n, threshold)) for n in ("recall", "false_positive_rate", "flagged_rate")
        )
        ratio = flagged[0] / flagged[1] if flagged[1] else None
        yield Gaps(
            model.name,
            grouping.name,
            threshold,
            known(recall[1] - recall[0]),
            known(alarms[1] - alarms[0]),
            known(ratio),
        )


def fold_means(grouping: Grouping, estimates: Estimates) -> Iterator[FoldMean]:
    by_figure, folds = defaultdict(list), {Scope(grouping.name, g) for g in grouping.groups if g != OTHER}
    for estimate in estimates:
        if estimate.scope in folds and estimate.value is not None:
            by_figure[estimate.model, estimate.key].append(estimate.value)
    for (model, key), values in by_figure.items():
        error = stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
        yield FoldMean(model, *key, grouping.name, None, fmean(values), error, len(values))
