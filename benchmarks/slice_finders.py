"""The search for weak segments beside the sliceline package, on the same rows.

python benchmarks/slice_finders.py [ROWS]

Both look for segments of up to two conditions on 20 features. sliceline is given the features cut into
ten bins, and each row's log loss. Our time is the whole evaluation of a table in memory, with intervals.
"""

import sys
import time

import numpy as np
import pandas as pd
from sliceline.slicefinder import Slicefinder

import reportgen


def planted(rows):
    """The model is inverted where x0 and x1 are both in their top fifth. x2 only makes rows riskier."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame({f"x{n}": rng.random(rows).round(4) for n in range(20)})
    logit = -3 + 3 * features.x2 + 1.5 * rng.standard_normal(rows)
    truth = rng.random(rows) < 1 / (1 + np.exp(-logit))
    stated = np.where((features.x0 >= 0.8) & (features.x1 >= 0.8), 2 * logit.mean() - logit, logit)
    return features, truth.to_numpy(), 1 / (1 + np.exp(-stated))


def ours(features, truth, risk):
    return reportgen.from_predictions(truth, risk, features=features).to_dict()["segments"][0]["text"]


def theirs(bins, truth, risk):
    finder = Slicefinder(alpha=0.99, k=4, max_l=2, min_sup=30, verbose=False)  # at 0.95 it finds none
    finder.fit(bins, -np.log(np.where(truth, risk, 1 - risk)))
    best = zip(bins.columns, finder.top_slices_[0], strict=True)
    return " and ".join(f"{name} is in tenth {tenth + 1}" for name, tenth in best if tenth is not None)


def timed(find, *arguments):
    began = time.perf_counter()
    found = find(*arguments)
    return time.perf_counter() - began, found


if __name__ == "__main__":
    rows = int(sys.argv[1]) if sys.argv[1:] else 100_000
    for size in (10_000, rows):  # the first round only loads the libraries
        features, truth, risk = planted(size)
        our_time, our_segment = timed(ours, features, truth, risk)
        their_time, their_segment = timed(theirs, (features * 10).astype(int).clip(upper=9), truth, risk)
    print(f"reportgen: {our_time:.2f} s, {our_segment}")
    print(f"sliceline: {their_time:.2f} s, {their_segment}")
    print(f"{rows:,} rows: {their_time / our_time:.1f} times as fast")
