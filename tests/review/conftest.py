import itertools

import pytest

import reportgen
from tests.support import evaluate


@pytest.fixture
def nightly(tmp_path, monkeypatch):
    """Runs a config a day after the last, keeps the run in the history, and returns its results."""
    days = itertools.count(20_000)

    def run(config, rows):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * next(days)))
        result = evaluate({"history": str(tmp_path / "history"), **config}, rows)
        reportgen.write(result, tmp_path / "out", formats=[])
        return result.to_dict()

    return run
