import gzip
import hashlib
import logging
import socket
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import fsspec
import pytest

from reportgen.errors import UnavailableError
from reportgen.sources import Fingerprint
from tests.sources.support import CSV, TABLE, batches_of, everything_said, opening, read, refusal


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        name = self.path.split("?")[0].rpartition("/")[2]
        body = gzip.compress(CSV.encode()) if name.endswith(".gz") else CSV.encode()
        if name != "silent":
            self.send_response(int(name) if name.isdigit() else 200)
            self.send_header("Content-Length", str(len(body) + 100 * (name in ("cut", "stall"))))
            self.end_headers()
            self.wfile.write(body)
        if name in ("silent", "stall"):
            self.server.closing.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.closing = [], Event()
        running.host = f"127.0.0.1:{running.server_port}"
        Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.closing.set()
        running.shutdown()


def test_a_file_is_fetched_once_as_typed_and_then_removed(server, scratch):
    with opening(f"http://ann:pw@{server.host}/my p.csv?sig=a%2Fb%3D") as opened:
        assert [batches_of(opened)[0].size for _ in range(2)] == [3, 3]
        sha256 = hashlib.sha256(CSV.encode()).hexdigest()
        assert opened.fingerprint() == Fingerprint(f"http://{server.host}/my p.csv", sha256)
        assert list(scratch.iterdir())
    assert server.requests == ["/my%20p.csv?sig=a%2Fb%3D"]
    assert not list(scratch.iterdir())


def test_the_format_comes_from_the_path_of_the_url(server):
    assert read(url=f"http://{server.host}/p.csv.gz?v=1.json") == TABLE


@pytest.mark.parametrize(
    ("name", "phrase"),
    [("404", "404"), ("403", "403"), ("cut", "cut off"), ("stall", "data.timeout"), ("silent", "timed out")],
)
def test_a_failure_is_exit_3_and_tells_no_secret(server, scratch, monkeypatch, caplog, name, phrase):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("KEY", "s3cret-key")
    timeout = 0.3 if name in ("stall", "silent") else 30
    with pytest.raises(UnavailableError, match=phrase) as caught:
        read(f"http://ann:s3cret-pw@{server.host}/${{KEY}}/{name}?sig=s3cret-sig", timeout=timeout)
    assert "s3cret" not in everything_said(caught.value) + caplog.text
    assert not list(scratch.iterdir())


def test_a_refused_connection(monkeypatch):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LINK", f"http://127.0.0.1:{unheard.getsockname()[1]}/p.csv?sig=s3cret")
        message = refusal("${LINK}", exit_code=3)
    assert message.startswith("${LINK}: cannot fetch it")
    assert "s3cret" not in message


def test_an_object_store_has_files_folders_and_globs():
    store = fsspec.filesystem("memory")
    header, *rows = CSV.splitlines(keepends=True)
    store.pipe({f"/bucket/set/{n}.csv": (header + row).encode() for n, row in enumerate(rows)})
    store.pipe("/bucket/set/_SUCCESS", b"x")
    try:
        assert read("memory://bucket/set") == read("memory://bucket/set/*.csv") == TABLE
        assert read("memory://bucket/set/0.csv") == {"score": [0.85], "sex": ["female"]}
        assert "not found" in refusal("memory://bucket/other", exit_code=3)
    finally:
        store.rm("/bucket", recursive=True)


def test_a_missing_extra_gives_its_install_command(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec", None)
    assert 'pip install ".[remote]"' in refusal(f"http://{server.host}/p.csv", exit_code=3)


def test_a_url_of_the_wrong_kind():
    assert "unknown kind of URL" in refusal("nosuch://bucket/p.csv")
    assert "needs a `query`" in refusal(url="sqlite:///p.db")
