"""Times `from_predictions` on 10,000 rows against the hand-written script without its PDF, in one run.

Both are timed in this process, after a first call that pays for the imports. The script is also timed as a
process of its own, as it is usually run.
"""

import runpy
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import pandas as pd
from inputs import WORK, binary, made

import reportgen

ROWS, REPEATS = 10_000, 5
SCRIPT = Path(__file__).with_name("handwritten.py")


def median_seconds(work: Callable[[], object]) -> float:
    work()
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def main() -> None:
    path = made(binary, ROWS, "csv")
    frame = pd.read_csv(path)
    line = [str(SCRIPT), str(path), str(WORK / "handwritten.html")]

    def evaluate() -> reportgen.Result:
        return reportgen.from_predictions(frame["sex"], frame[".pred_female"], positive="female")

    as_process = median_seconds(lambda: subprocess.run([sys.executable, *line], check=True))
    with mock.patch.object(sys, "argv", line):
        imported = median_seconds(lambda: runpy.run_path(str(SCRIPT)))
    print(f"The script: {as_process:.3f} s as a process, and {imported:.3f} s with its imports done\n")
    print("| Call | Seconds | Of the script as a process | Of the script with its imports done |")
    print("|---|---|---|---|")
    calls = {
        "from_predictions": evaluate,
        "and flat_metrics": lambda: evaluate().flat_metrics(),
        "and writing the HTML": lambda: evaluate().write(WORK / "from_python", ["html"]),
    }
    for name, call in calls.items():
        seconds = median_seconds(call)
        print(f"| {name} | {seconds:.3f} | {seconds / as_process:.2f} | {seconds / imported:.2f} |")


if __name__ == "__main__":
    main()
