import tempfile

import pytest

from reportgen.sources.formats import lines
from tests.s3 import bucket, s3_server  # noqa: F401
from tests.sources.databases import database, duckdb, mariadb, postgres, sqlite  # noqa: F401
from tests.sources.support import write


@pytest.fixture
def csv_file(tmp_path):
    return lambda content, name="p.csv": write(tmp_path / name, content)


@pytest.fixture
def short_runs(monkeypatch):
    """Makes a small file cross as many borders between blocks as a large one."""
    monkeypatch.setattr(lines, "RUN_BYTES", 23)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder that temporary copies go to."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"
