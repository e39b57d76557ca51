"""Seeded simulations of the designs on which the usual intervals fail."""

import numpy as np
from scipy import stats

from reportgen.metrics import intervals
from reportgen.metrics.bootstrap import BucketDraws
from tests.support import binary, findings, record, regression, results


def test_precision_is_covered_where_the_negatives_were_undersampled():
    """About 900 cases found, and 5 false alarms that stand for 20 each. Kish's size covers about 55%."""
    covered = []
    for found, alarms in np.random.default_rng(0).poisson([900, 5], (1000, 2)):
        size = intervals.proportion_size((found, found + 20 * alarms), (found, found + 400 * alarms))
        lower, upper = intervals.wilson(found / (found + 20 * alarms), size, 0.95)
        covered.append(lower <= 0.9 <= upper)
    assert 0.93 <= np.mean(covered) <= 0.98


def test_heavy_false_alarms_widen_the_interval_of_precision():
    """The variance is (900 × 0.1² + 5 × 400 × 0.9²) / 1000², as from 0.09 / 0.001629 = 55.2 rows."""
    rows = {"y": [1, 0], "p": [0.9, 0.9], "n": [900, 5], "w": [1, 20]}
    precision = record(results(binary(count="n", weight="w"), rows)["metrics"], "precision", threshold=0.5)
    fewer, more = (stats.binomtest(k, n).proportion_ci(method="wilson") for k, n in [(45, 50), (54, 60)])
    assert fewer.low < precision["lower"] < more.low


def test_a_mean_of_ten_clusters_is_covered():
    """Drawing ten of the ten covers about 90%."""
    samples = np.random.default_rng(0).standard_normal((10, 2000))
    means = BucketDraws(np.ones(10), 999, seed=0)(samples) / 10
    lower, upper = np.array([intervals.percentile(draws, 0.95) for draws in means.T]).T
    assert 0.93 <= np.mean((lower <= 0) & (upper >= 0)) <= 0.97


def test_groups_of_three_clusters_are_not_called_worse_by_chance():
    config = regression(cluster="c", slices=["g"], intervals={"replicates": 99})
    cluster, raised = np.arange(600) // 10, 0
    for rng in map(np.random.default_rng, range(20)):
        error = rng.standard_normal(600) + 0.6 * rng.standard_normal(60)[cluster]
        rows = {"y": cluster, "p": cluster + error, "c": cluster, "g": cluster % 20}
        raised += "group_worse" in findings(results(config, rows))
    assert raised <= 2
