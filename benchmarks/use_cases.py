"""What costs by row and a daily queue add to the full report of a million rows.

python benchmarks/use_cases.py
"""

import inputs
import numpy as np
from processes import measure
from run import BINARY, MILLION, run

BY_WEEK = {**BINARY, "time": {"column": "day", "every": "week"}}
FIXED_COSTS = {"name": "A", "costs": {"fp": 1, "fn": 5}}
ROW_COSTS = {"name": "A", "costs": {"fp": 1, "fn": {"column": "amount", "times": 0.1}}}
QUEUE = {"name": "A", "top": 200, "per": "day", "value": "amount"}

# What is added, the config without it, and the use case.
CASES = [
    ("Costs by row, against no use case", BINARY, ROW_COSTS),
    ("Costs by row, against fixed costs", {**BINARY, "use_cases": [FIXED_COSTS]}, ROW_COSTS),
    ("A daily queue with its value", BINARY, QUEUE),
    ("The same, with 26 weeks in both", BY_WEEK, QUEUE),
]


def payments(rng: np.random.Generator, rows: int) -> dict[str, object]:
    return {**inputs.wide(rng, rows), "amount": rng.lognormal(3.5, 1.2, rows).round(2)}


def main() -> None:
    data = inputs.made(payments, MILLION, "parquet")
    print("| Added | Without | With | Ratio |\n|---|---|---|---|")
    for name, plain, use_case in CASES:
        without, added = measure(run(plain, data, "plain"), run({**plain, "use_cases": [use_case]}, data))
        print(f"| {name} | {without} | {added} | {added.seconds / without.seconds:.2f} |")


if __name__ == "__main__":
    main()
