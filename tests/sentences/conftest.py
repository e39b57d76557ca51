import itertools

import pytest

import reportgen
from tests.sentences.known import run


@pytest.fixture
def tonight(tmp_path, monkeypatch):
    """Runs a case a day after the last, from 1 January 2026, and keeps it in the history."""
    days = itertools.count(20_454)

    def run_and_keep(case, *sections):
        config, columns = case
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * next(days)))
        result = run(({"history": str(tmp_path / "history"), **config}, columns), *sections)
        reportgen.write(result, tmp_path / "out", formats=[])
        return result

    return run_and_keep
