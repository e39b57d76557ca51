import errno
import os
from datetime import UTC, datetime, timedelta, timezone

import pytest

from reportgen.errors import UnavailableError
from reportgen.publish import history as publish
from reportgen.record.location import Folder

WHEN = datetime(2027, 1, 2, 12, 51, tzinfo=UTC)
FILES = {"results.json": b"abc", "figures/roc.svg": b"roc"}  # SHA-256 of "abc" starts ba7816bf


def archive(files, history, when):
    return history / publish.archive(files, Folder(history), when)


def entries(history):
    return sorted(path for path in history.iterdir() if not path.name.startswith("."))


def test_an_entry_is_named_for_its_time_in_utc_its_number_and_its_results(tmp_path):
    entry = archive(FILES, tmp_path / "history", WHEN.astimezone(timezone(timedelta(hours=9))))
    assert entry == tmp_path / "history" / "20270102T125100Z-000001-ba7816bf"
    assert {name: (entry / name).read_bytes() for name in FILES} == FILES
    assert entry.stat().st_mode == (tmp_path / "history").stat().st_mode


def test_names_sort_in_run_order_when_times_are_equal(tmp_path):
    made = [archive({"results.json": b"%d" % (n % 3)}, tmp_path, WHEN) for n in range(12)]
    assert entries(tmp_path) == made


def test_numbers_go_on_from_the_highest_after_old_entries_are_pruned(tmp_path):
    (tmp_path / "20260101T000000Z-000999-00000000").mkdir()
    (tmp_path / "notes-123456-x").mkdir()
    assert "-001000-" in archive(FILES, tmp_path, WHEN).name


def test_a_failed_write_leaves_no_entry(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UnavailableError, match=r"results\.json: .*No space left"):
        archive(FILES, tmp_path, WHEN)
    assert entries(tmp_path) == []
