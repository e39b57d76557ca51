"""How often a planted segment is the first one reported, and how often a healthy model has one.

python benchmarks/weak_segments.py [TRIALS]

A segment is the planted one when it has the same columns, and two thirds of the rows in either are in both.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.situations import planted
from tests.support import results


def is_reported(task, situation, seed):
    config, columns = planted.data(task, situation, seed=seed)
    segments = results({**config, "intervals": {"replicates": 0}}, columns)["segments"]
    if situation in planted.HEALTHY:
        return bool(segments)
    return bool(segments) and planted.is_the_planted(segments[0], columns, situation)


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 100
    with ProcessPoolExecutor() as pool:
        for task in planted.TASKS:
            for situation in (*planted.FAULTS, *planted.HEALTHY):
                reported = sum(pool.map(partial(is_reported, task, situation), range(trials)))
                outcome = "found first" if situation in planted.FAULTS else "with a segment"
                print(f"{task}, {situation}: {reported} of {trials} {outcome}", flush=True)
