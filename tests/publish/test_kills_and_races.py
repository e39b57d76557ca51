"""Real processes, killed at each step or racing each other."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest

from reportgen.publish import publish
from reportgen.publish.history import archive
from reportgen.record.location import Folder

OLD = {"results.json": b"old", "report.pdf": b"old", "report.html": b"old", "summary.md": b"old"}
NEXT = {"results.json": b"next", "report.html": b"next"}

# Leaves without any cleaning up, as under SIGKILL, just before its nth flush or rename.
KILLED = """
import os, sys
from datetime import datetime
from pathlib import Path
from reportgen.publish import publish

steps = iter(range(int(sys.argv[2]), -1, -1))
def mortal(call):
    return lambda *args: call(*args) if next(steps) else os._exit(9)
os.fsync, Path.replace = mortal(os.fsync), mortal(Path.replace)

files = dict.fromkeys(["results.json", "report.pdf", "report.html", "figures/roc.svg"], b"new")
folder = Path(sys.argv[1])
"""

ARCHIVING = """
from reportgen.publish.history import archive
from reportgen.record.location import Folder
archive(files, Folder(folder), datetime.now())
"""

RACER = """
import sys
from datetime import UTC, datetime
from pathlib import Path
from reportgen.publish import publish
from reportgen.publish.history import archive
from reportgen.record.location import Folder

folder, who = Path(sys.argv[1]), sys.argv[2]
print(flush=True)
sys.stdin.read()
for run in range(10):
    files = dict.fromkeys(["results.json", "report.html", f"{who}.md"], f"{who} {run}".encode())
    assert not publish(files, folder / "out").moved
    archive(files, Folder(folder / "history"), datetime(2027, 1, 2, tzinfo=UTC))
"""


def contents(folder):
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return {name: content for name, content in files.items() if not name.startswith(".")}


def run_until_killed(call, folder, step):
    command = [sys.executable, "-c", KILLED + call, folder, str(step)]
    assert subprocess.run(command, check=False).returncode == 9


@pytest.mark.parametrize("step", [1, *range(6, 14)])
def test_a_kill_leaves_whole_files_and_the_next_run_cleans_up(tmp_path, step):
    publish(OLD, tmp_path)
    (tmp_path / "report.pdf").write_bytes(b"signed")
    run_until_killed("publish(files, folder)", tmp_path, step)

    left = contents(tmp_path)
    assert set(left.values()) <= {b"old", b"new", b"signed"}
    if left["results.json"] == b"new":
        assert b"old" not in left.values()

    assert publish(NEXT, tmp_path).moved == ()
    signed = "report.kept-1.pdf" if "report.kept-1.pdf" in left else "report.pdf"
    assert contents(tmp_path) == NEXT | {signed: b"signed"}
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == []


@pytest.mark.parametrize("step", [1, 4])
def test_a_kill_leaves_no_half_entry_in_the_history(tmp_path, step):
    run_until_killed(ARCHIVING, tmp_path, step)
    assert contents(tmp_path) == {}
    entry = tmp_path / archive(NEXT, Folder(tmp_path), datetime.now(UTC))
    assert [path for path in tmp_path.iterdir() if path.is_dir()] == [entry]
    assert contents(entry) == NEXT


def test_racing_runs_neither_mix_outputs_nor_lose_an_entry(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    racers = [subprocess.Popen([sys.executable, "-c", RACER, tmp_path, who], **pipes) for who in "abc"]
    for racer in racers:
        with racer.stdout as ready:
            ready.readline()
    for racer in racers:
        racer.stdin.close()
    assert [racer.wait() for racer in racers] == [0, 0, 0]

    entries = sorted((tmp_path / "history").glob("2027*"))
    assert [int(entry.name.split("-")[1]) for entry in entries] == list(range(1, 31))
    assert len({(entry / "results.json").read_bytes() for entry in entries}) == 30
    for folder in [tmp_path / "out", *entries]:
        assert len(contents(folder)) == 3
        assert len(set(contents(folder).values())) == 1
