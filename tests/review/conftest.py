import itertools

import pyarrow as pa
import pytest

import reportgen


@pytest.fixture
def nightly(tmp_path, monkeypatch):
    """Runs a config a day after the last, keeps the run in the history, and returns its results."""
    days = itertools.count(20_000)

    def run(config, rows, accept=False):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * next(days)))
        result = reportgen.evaluate(
            {"history": str(tmp_path / "history"), **config}, pa.table(rows), accept=accept
        )
        reportgen.write(result, tmp_path / "out", formats=[])
        return result.to_dict()

    return run
