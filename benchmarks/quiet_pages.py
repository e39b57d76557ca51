"""How often a healthy model's report has a warning.

python benchmarks/quiet_pages.py [ROWS:REPORTS...]
"""

import sys
from collections import Counter
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.situations.cases import trials
from tests.situations.healthy import HEALTHY

if __name__ == "__main__":
    for size in sys.argv[1:] or ["200:40", "5000:40", "1000000:10"]:
        rows, reports = map(int, size.split(":"))
        for task, make in HEALTHY.items():
            warned = trials(partial(make, rows=rows), range(reports))
            causes = Counter(fault for faults in warned for fault in faults)
            print(f"{task}, {rows:,} rows: {len(warned)} of {reports}", *causes.items(), sep="  ", flush=True)
