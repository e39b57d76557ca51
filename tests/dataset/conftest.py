import csv
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from tests.opening import open_data

DEFAULTS = {
    "binary": {"labels": {"positive": "yes"}, "models": [{"score": "p"}]},
    "multiclass": {"models": [{"prediction": "p"}]},
    "regression": {"models": [{"prediction": "p"}]},
}


@pytest.fixture
def write_columns(tmp_path):
    """Writes a CSV file from columns: lists, or words in a string, where _ is a blank."""

    def write(columns, name="d.csv"):
        lists = [
            [word.replace("_", " ").strip() for word in values.split()] if isinstance(values, str) else values
            for values in columns.values()
        ]
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *zip(*lists, strict=True)])
        return str(tmp_path / name)

    return write


@pytest.fixture
def configure():
    """A config in which the truth is "y" and the model's column is "p", unless the settings say otherwise."""
    return lambda task="binary", **settings: load_config(
        {"task": task, "truth": "y", **DEFAULTS[task], **settings}
    )


@pytest.fixture
def opened(write_columns, configure):
    """The facts and the rows of some columns."""

    def open_columns(columns, task="binary", source=None, **settings):
        config = configure(task, data={"path": write_columns(columns), **(source or {})}, **settings)
        with open_data(config) as dataset:
            return dataset.facts, dataset.aggregate(lambda rows: rows)

    return open_columns


@pytest.fixture
def refusal(opened):
    def message(*args, **settings):
        with pytest.raises(ReportgenError) as caught:
            opened(*args, **settings)
        return str(caught.value)

    return message


@contextmanager
def process(*arguments):
    paths = os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "distributed.cli." + arguments[0], *map(str, arguments[1:])]
    started = subprocess.Popen(command, env={**os.environ, "PYTHONPATH": paths}, stderr=subprocess.DEVNULL)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


@pytest.fixture(scope="module")
def dask_cluster(tmp_path_factory):
    """A scheduler and two worker processes on loopback."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("dask")
    common = ["--scheduler-file", folder / "scheduler.json", "--host", "127.0.0.1"]
    common += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = ["dask_worker", *common, "--no-nanny", "--nthreads", 1, "--local-directory", folder]
    with ExitStack() as stack:
        scheduler = stack.enter_context(process("dask_scheduler", *common, "--port", 0))
        workers = [stack.enter_context(process(*worker)) for _ in range(2)]
        deadline = time.monotonic() + 120
        while not (folder / "scheduler.json").exists():
            assert scheduler.poll() is None and time.monotonic() < deadline, "the scheduler did not start"
            time.sleep(0.05)
        with distributed.Client(
            scheduler_file=str(folder / "scheduler.json"), set_as_default=False
        ) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield SimpleNamespace(address=address, workers=workers)
