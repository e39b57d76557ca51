import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# With so many libraries loaded, Python's frequent searches for cycles would take a sixth of the time.
gc.set_threshold(100_000, 10, 10)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(scope="session")
def reference():
    folder = os.environ.get("REPORTGEN_REFERENCE_DIR")
    if not folder or not Path(folder).is_dir():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("REPORTGEN_REFERENCE_DIR does not name the folder of reference data")
    return Path(folder).resolve()
