"""Downloads over HTTP. urllib sends a URL as it is spelt, also after a redirect, as a signature needs."""

import gzip
import urllib.request
from base64 import b64encode
from contextlib import suppress
from http.client import HTTPResponse, IncompleteRead
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit

from reportgen.sources.stores import TransferError
from reportgen.sources.timeout import Heartbeat
from reportgen.version import VERSION

_PIECE_BYTES = 2**20
_URL_PUNCTUATION = "%/:=&?~#+!$,;'@()*[]"


def download(url: str, path: Path, *, timeout: float, heartbeat: Heartbeat) -> Path:
    """Save the content at `path`, or beside it under a truer extension, and return where it is."""
    try:
        with _open(url, timeout) as response, path.open("wb") as copy:
            while piece := response.read1(_PIECE_BYTES):
                heartbeat()
                copy.write(piece)
            if response.length:  # what is left of the length that the server announced
                raise IncompleteRead(b"")
        return _decoded(path, response.headers.get("Content-Encoding", "").lower(), heartbeat)
    except HTTPError as error:
        error.close()
        raise TransferError(f"the server answered with status {error.code}") from None
    except (IncompleteRead, EOFError):
        raise TransferError("the download was cut off") from None


def _open(url: str, timeout: float) -> HTTPResponse:
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    anonymous = url.replace(parts.netloc, host, 1)
    opener = urllib.request.build_opener(_Proxies(), urllib.request.HTTPCookieProcessor())
    if login:
        opener.add_handler(_Login(login, origin=f"{parts.scheme}://{host}"))
    opener.addheaders = [
        ("User-Agent", f"reportgen/{VERSION}"),
        ("Accept", "*/*"),
        ("Accept-Encoding", "gzip"),
    ]
    response: HTTPResponse = opener.open(quote(anonymous, safe=_URL_PUNCTUATION), timeout=timeout)
    return response


def _decoded(path: Path, encoding: str, heartbeat: Heartbeat) -> Path:
    if encoding in ("", "identity"):
        return path
    if encoding not in ("gzip", "x-gzip"):
        raise TransferError(f"the server encoded it as {encoding}, which was not asked for")
    encoded = path.rename(path.with_name("encoded"))
    # Some servers call p.csv.gz an encoded p.csv. Were it packed twice, its first bytes would still tell.
    decoded = path.with_suffix("") if path.suffix.lower() == ".gz" else path
    with gzip.open(encoded) as stream, decoded.open("wb") as copy:
        while piece := stream.read(_PIECE_BYTES):  # a stream that was cut off raises EOFError
            heartbeat()
            copy.write(piece)
    encoded.unlink()
    return decoded


class _Login(urllib.request.BaseHandler):
    """Sends a URL's user and password to its own server, and to none that it redirects to."""

    def __init__(self, login: str, *, origin: str) -> None:
        user, _, password = login.partition(":")
        self.header = "Basic " + b64encode(f"{unquote(user)}:{unquote(password)}".encode()).decode()
        self.origin = origin.lower()

    def http_request(self, request: urllib.request.Request) -> urllib.request.Request:
        if f"{request.type}://{request.host}".lower() == self.origin:
            request.add_unredirected_header("Authorization", self.header)
        return request

    https_request = http_request


class _Proxies(urllib.request.ProxyHandler):
    """Adds what curl honours and urllib does not: all_proxy, and ranges of addresses in no_proxy."""

    def __init__(self) -> None:
        settings = urllib.request.getproxies()
        self.exempt = settings.get("no", "").split(",")
        proxies = {scheme: settings.get(scheme) or settings.get("all") for scheme in ("http", "https")}
        super().__init__({scheme: _with_scheme(proxy) for scheme, proxy in proxies.items() if proxy})

    def proxy_open(self, req: urllib.request.Request, proxy: str, type: str) -> Any:
        if urllib.request.proxy_bypass(req.host) or self._is_in_exempt_range(req.full_url):
            return None
        if not proxy.lower().startswith("http://"):
            raise TransferError("the proxy in the environment is not an http:// one")
        return super().proxy_open(req, proxy, type)

    def _is_in_exempt_range(self, url: str) -> bool:
        for entry in self.exempt:
            with suppress(ValueError):  # the host or the entry is a name
                if ip_address(urlsplit(url).hostname or "") in ip_network(entry.strip(), strict=False):
                    return True
        return False


def _with_scheme(proxy: str) -> str:
    return proxy if "://" in proxy else f"http://{proxy}"
