"""How often page one says the right thing of data whose truth is known.

python benchmarks/situations.py [SEEDS] [NAME...]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.situations import further_cases  # noqa: F401 (adds its situations)
from tests.situations.cases import SITUATIONS, trials

if __name__ == "__main__":
    seeds = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    for name in sys.argv[2:] or SITUATIONS:
        failed = trials(SITUATIONS[name], range(seeds))
        status = "ok  " if len(failed) <= seeds / 10 else "FAIL"
        print(
            status,
            f"{seeds - len(failed)}/{seeds}",
            name,
            *(failed[0] if failed else ()),
            sep="  ",
            flush=True,
        )
