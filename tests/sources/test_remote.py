import gzip
import hashlib
import logging
import os
import socket
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import fsspec
import pytest

from reportgen.errors import UnavailableError
from reportgen.sources import Fingerprint
from tests.sources.support import CSV, TABLE, batches_of, everything_said, opening, read, refusal

PACKED = gzip.compress(CSV.encode())


class Handler(BaseHTTPRequestHandler):
    """Gives the answer that a test has set for a file's name, and otherwise what the name says."""

    def do_GET(self):
        self.server.requests.append(self.path)
        self.server.headers.append(self.headers)
        name = self.path.split("?")[0].rpartition("/")[2]
        body = PACKED if name.endswith(".gz") else CSV.encode()
        length = len(body) + 100 if name in ("cut", "stall") else len(body)
        usual = (int(name) if name.isdigit() else 200, {"Content-Length": length}, body)
        status, headers, body = self.server.answers.get(name, usual)
        if name != "silent":
            self.send_response(status)
            for header, value in headers.items():
                self.send_header(header, value)
            self.end_headers()
            self.wfile.write(body)
        if name in ("silent", "stall"):
            self.server.closing.wait()

    def do_CONNECT(self):
        self.server.requests.append(self.path)
        self.send_error(403)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests, running.headers, running.answers, running.closing = [], [], {}, Event()
        running.host = f"127.0.0.1:{running.server_port}"
        Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for variable in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(variable)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture
def other():
    with serving() as running:
        yield running


def basic(login):
    return "Basic " + b64encode(login.encode()).decode()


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


@pytest.mark.parametrize("name", ["p.csv", "p.csv.gz", "download"])
@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({}, PACKED),
        ({"Content-Encoding": "gzip"}, PACKED),
        ({"Content-Encoding": "gzip"}, gzip.compress(PACKED)),
    ],
    ids=["packed", "encoded", "both"],
)
def test_gzip_with_or_without_content_encoding(server, name, headers, body):
    server.answers[name] = (200, headers, body)
    assert read(f"http://{server.host}/{name}") == TABLE


def test_the_fingerprint_does_not_depend_on_the_encoding(server):
    server.answers["p.csv"] = (200, {"Content-Encoding": "gzip"}, PACKED)
    with opening(f"http://{server.host}/p.csv") as opened:
        assert opened.fingerprint().sha256 == hashlib.sha256(CSV.encode()).hexdigest()


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({"Content-Encoding": "gzip"}, PACKED[:-8]),
        ({"Content-Encoding": "gzip", "Content-Length": len(PACKED) - 15}, PACKED[:-15]),
        ({"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n" % (len(CSV), CSV.encode())),
    ],
    ids=["encoded", "encoded with a length", "chunked"],
)
def test_a_cut_off_download_is_exit_3(server, headers, body):
    server.answers["p.csv"] = (200, headers, body)
    assert "cut off" in refusal(f"http://{server.host}/p.csv", exit_code=3)


def test_a_redirect_keeps_its_spelling_and_the_password_stays_with_its_server(server, other):
    signed = "/a%2Fb%7E//c%3A/p.csv?sig=a%2Fb%3d%7E+c&at=12%3A00&empty="
    server.answers["start"] = (302, {"Location": "/next"}, b"")
    server.answers["next"] = (307, {"Location": f"http://{other.host}{signed}"}, b"")
    assert read(f"http://ann:p%40w@{server.host}/start") == TABLE
    assert other.requests == [signed]
    logins = [headers["Authorization"] for headers in server.headers + other.headers]
    assert logins == [basic("ann:p@w"), basic("ann:p@w"), None]


@pytest.mark.parametrize(
    ("variables", "is_proxied"),
    [
        ({"http_proxy": "http://{}"}, True),
        ({"HTTP_PROXY": "{}"}, True),
        ({"ALL_PROXY": "http://{}"}, True),
        ({"https_proxy": "http://{}"}, False),
        ({"http_proxy": "http://{}", "no_proxy": "example.org, 10.0.0.0/8"}, True),
        ({"http_proxy": "http://{}", "no_proxy": "example.org, 127.0.0.1"}, False),
        ({"all_proxy": "http://{}", "NO_PROXY": "127.0.0.0/8"}, False),
        ({"http_proxy": "http://{}", "no_proxy": "*"}, False),
    ],
)
def test_proxy_variables(server, other, monkeypatch, variables, is_proxied):
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value.format(other.host))
    url = f"http://{server.host}/p.csv"
    assert read(url) == TABLE
    assert (server.requests, other.requests) == (([], [url]) if is_proxied else (["/p.csv"], []))


def test_a_proxys_password_goes_to_the_proxy_alone(server, other, monkeypatch):
    for variable in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(variable, f"http://bo:s3cret@{other.host}")
    assert read(f"http://ann:pw@{server.host}/p.csv") == TABLE
    assert other.headers[0]["Proxy-Authorization"] == basic("bo:s3cret")
    assert other.headers[0]["Authorization"] == basic("ann:pw")
    assert "s3cret" not in refusal(f"https://{server.host}/p.csv", exit_code=3)
    assert other.requests[-1] == server.host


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


def test_a_url_of_the_wrong_kind():
    assert "unknown kind of URL" in refusal("nosuch://bucket/p.csv")
    assert "needs a `query`" in refusal(url="sqlite:///p.db")
