"""A process that is told to end leaves no rows in the temporary folder."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.sources.support import CSV, TABLE, opening, read

# Two sources are open, as when a model has data of its own.
HOLD = """
import os, signal, sys, time
from tests.sources.support import opening

with opening(url=sys.argv[1], query="select * from p"), opening(url=sys.argv[1], query="select * from p"):
    if (child := os.fork()) == 0:
        signal.raise_signal(signal.SIGTERM)
    print(os.waitpid(child, 0)[1], flush=True)
    time.sleep(60)
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_removes_the_copies_and_still_ends_the_process(sqlite, scratch, pytestconfig, number):
    default_hangup = "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)"  # also under nohup
    with subprocess.Popen(
        [sys.executable, "-c", default_hangup + HOLD, sqlite],
        cwd=pytestconfig.rootpath,
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
    ) as process:
        status_of_child = int(process.stdout.readline())
        copies = list(scratch.glob("*/*"))
        process.send_signal(number)
    assert (status_of_child, len(copies)) == (signal.SIGTERM, 2)
    assert process.returncode == -number
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_programs_own_handling_stays(csv_file, handler):
    before = signal.signal(signal.SIGTERM, handler)
    try:
        with opening(csv_file(CSV)):
            during = signal.getsignal(signal.SIGTERM)
        assert signal.getsignal(signal.SIGTERM) is handler
        assert during is handler or handler is signal.SIG_DFL
    finally:
        signal.signal(signal.SIGTERM, before)


def test_a_source_opens_on_any_thread(csv_file):
    with ThreadPoolExecutor() as pool:
        assert pool.submit(read, csv_file(CSV)).result() == TABLE
