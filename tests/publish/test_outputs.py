import errno
import hashlib
import json
import os
import stat
from pathlib import Path

import pytest
from filelock import FileLock

from reportgen.errors import UnavailableError
from reportgen.publish import publish, staging
from reportgen.publish.manifest import MANIFEST, Owner

OLD = {"results.json": b"old results", "report.pdf": b"old pdf", "summary.md": b"old summary"}
NEW = {"results.json": b"new results", "report.pdf": b"new pdf", "figures/roc.svg": b"new roc"}


def contents(folder, hidden=False):
    files = {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return {name: content for name, content in files.items() if hidden or not name.startswith(".")}


def fail_call(monkeypatch, owner, name, number, error):
    real, calls = getattr(owner, name), []

    def failing(*args):
        calls.append(args)
        if len(calls) == number:
            raise error
        return real(*args)

    monkeypatch.setattr(owner, name, failing)
    return calls


def test_writes_into_a_new_folder(tmp_path):
    folder = tmp_path / "a" / "b"
    published = publish(NEW, folder)
    assert contents(folder) == NEW
    assert published.written == tuple(folder / name for name in NEW)
    assert published.removed == published.kept == published.moved == ()


def test_removes_stale_outputs_and_their_empty_folder(tmp_path):
    publish(NEW, tmp_path)
    assert publish(OLD, tmp_path).removed == (tmp_path / "figures/roc.svg",)
    assert contents(tmp_path) == OLD
    assert not (tmp_path / "figures").exists()


def test_leaves_files_that_it_did_not_write(tmp_path):
    publish(NEW, tmp_path)
    theirs = {"figures/mine.svg": b"mine", "report.html": b"mine too"}
    for name, content in theirs.items():
        (tmp_path / name).write_bytes(content)
    publish(OLD, tmp_path)
    assert contents(tmp_path) == OLD | theirs


def test_keeps_a_stale_report_that_was_signed(tmp_path):
    publish(OLD, tmp_path)
    (tmp_path / "report.pdf").write_bytes(b"signed")
    for _ in range(2):
        assert publish({"results.json": b"{}"}, tmp_path).kept == (tmp_path / "report.pdf",)
        assert contents(tmp_path) == {"results.json": b"{}", "report.pdf": b"signed"}


def test_moves_each_signed_report_aside_under_a_name_of_its_own(tmp_path):
    publish(OLD, tmp_path)
    for number in (1, 2):
        (tmp_path / "report.pdf").write_bytes(b"signed %d" % number)
        moved = publish(NEW, tmp_path).moved
        assert moved == ((tmp_path / "report.pdf", tmp_path / f"report.kept-{number}.pdf"),)
    assert contents(tmp_path) == NEW | {"report.kept-1.pdf": b"signed 1", "report.kept-2.pdf": b"signed 2"}


def test_moves_aside_a_file_where_a_folder_must_go(tmp_path):
    (tmp_path / "figures").write_bytes(b"mine")
    publish(NEW, tmp_path)
    assert contents(tmp_path) == NEW | {"figures.kept-1": b"mine"}


def test_never_moves_a_folder(tmp_path):
    (tmp_path / "report.pdf").mkdir()
    with pytest.raises(UnavailableError, match=r"report\.pdf: .* it is a folder"):
        publish(NEW, tmp_path)
    assert contents(tmp_path) == {}


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege on Windows")
def test_does_not_write_through_a_link(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "thesis.pdf").write_bytes(b"mine")
    (tmp_path / "out/report.pdf").symlink_to(tmp_path / "thesis.pdf")
    publish(NEW, tmp_path / "out")
    assert (tmp_path / "thesis.pdf").read_bytes() == b"mine"
    assert (tmp_path / "out/report.kept-1.pdf").is_symlink()


@pytest.mark.parametrize("damage", [b"", b"[1]", b'{"report.pdf": 3}', b"\xff\x00\xfe"])
def test_a_damaged_manifest_loses_nothing(tmp_path, damage):
    publish(OLD, tmp_path)
    (tmp_path / MANIFEST).write_bytes(damage)
    publish(NEW, tmp_path)
    assert sorted(contents(tmp_path).values()) == sorted([*OLD.values(), *NEW.values()])


def test_a_manifest_of_the_first_release_is_understood(tmp_path):
    for name, content in OLD.items():
        (tmp_path / name).write_bytes(content)
    hashes = {name: [hashlib.sha256(content).hexdigest()] for name, content in OLD.items()}
    (tmp_path / MANIFEST).write_text(json.dumps(hashes))
    assert list(publish(NEW, tmp_path, owner=Owner.of(tmp_path / "any.yaml")).notes()) == []
    assert contents(tmp_path) == NEW


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    publish(OLD, tmp_path)
    hashes = json.loads((tmp_path / MANIFEST).read_text())["report.pdf"]
    (tmp_path / "out").mkdir()
    outside = {"../report.pdf": hashes, str(tmp_path / "report.pdf"): hashes}
    (tmp_path / "out" / MANIFEST).write_text(json.dumps(outside))
    assert publish(NEW, tmp_path / "out").removed == ()
    assert (tmp_path / "report.pdf").read_bytes() == b"old pdf"


def test_the_folder_ends_the_same_whatever_it_held_before(tmp_path):
    publish(OLD, tmp_path / "a")
    publish(NEW, tmp_path / "a")
    publish(NEW, tmp_path / "b")
    assert contents(tmp_path / "a", hidden=True) == contents(tmp_path / "b", hidden=True)


def test_results_land_last(tmp_path, monkeypatch):
    publish(OLD, tmp_path)
    calls = fail_call(monkeypatch, Path, "replace", 0, None)
    publish(NEW, tmp_path)
    assert [target.name for _, target in calls if target.name != MANIFEST][-1] == "results.json"


def test_permissions_are_those_of_any_new_file(tmp_path):
    publish(NEW, tmp_path)
    (tmp_path / "plain").touch()
    (tmp_path / "folder").mkdir()
    for ours, plain in [("report.pdf", "plain"), ("figures", "folder")]:
        assert stat.filemode((tmp_path / ours).stat().st_mode) == stat.filemode(
            (tmp_path / plain).stat().st_mode
        )


@pytest.mark.parametrize(
    ("owner", "call", "number"),
    [(os, "fsync", n) for n in range(1, 6)] + [(Path, "replace", n) for n in range(1, 7)],
)
def test_a_failure_at_any_step_leaves_everything_as_it_was(tmp_path, monkeypatch, owner, call, number):
    publish(OLD, tmp_path)
    (tmp_path / "report.pdf").write_bytes(b"signed")
    before = contents(tmp_path, hidden=True)
    fail_call(monkeypatch, owner, call, number, OSError(errno.ENOSPC, "No space left on device"))
    with pytest.raises(UnavailableError, match="No space left on device") as caught:
        publish(NEW, tmp_path)
    assert str(tmp_path) in str(caught.value)
    assert "staging" not in str(caught.value)
    assert contents(tmp_path, hidden=True) == before
    assert not (tmp_path / "figures").exists()


def test_a_file_in_place_of_the_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(UnavailableError, match="out: cannot write here"):
        publish(NEW, tmp_path / "out")


def test_gives_up_on_a_folder_that_stays_locked(tmp_path, monkeypatch):
    monkeypatch.setattr(staging, "LOCK_WAIT_SECONDS", 0.01)
    with FileLock(tmp_path / staging.LOCK), pytest.raises(UnavailableError, match="another run"):
        publish(NEW, tmp_path)
