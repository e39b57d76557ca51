"""Files at a URL, fetched once into a temporary folder."""

import errno
import logging
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from reportgen.errors import ReportgenError, UnavailableError
from reportgen.redaction import expand, redact, scrub
from reportgen.sources.files import File
from reportgen.sources.local import data_members, is_pattern, member_file
from reportgen.sources.tables import Request, missing_extra, no_room
from reportgen.sources.timeout import patiently

_PACKAGES = {"s3": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}
_DATABASES = re.compile(r"(sqlite|postgres(ql)?|mysql|mariadb|mssql|oracle|duckdb|snowflake)(\+\w+)?")


def downloads(typed: str, request: Request, setting: str) -> list[File]:
    name, scheme = redact(typed), expand(typed).partition("://")[0].lower()
    if _DATABASES.fullmatch(scheme):
        raise request.fault(setting, "a database needs a `query`, such as `select * from predictions`.")
    try:
        import fsspec

        fsspec.get_filesystem_class(scheme)
    except ImportError as error:
        if scheme in ("http", "https") or error.name == "fsspec":
            raise missing_extra(name, "remote", '"fsspec[http]"') from None
        package = _PACKAGES.get(scheme)
        fix = f"Run `pip install {package}`." if package else scrub(str(error), typed)
        raise UnavailableError(f"{name}: reading this needs another package. {fix}") from None
    except ValueError:
        raise request.fault(
            setting, f"unknown kind of URL in {name}. Use one like https:// or s3://."
        ) from None
    fetch = _fetch_page if scheme in ("http", "https") else _fetch_objects
    return patiently(partial(_guarded, fetch, typed, request, request.scratch()), name, request)


def _guarded(
    fetch: Callable[[str, Request, Path, Any], list[File]],
    typed: str,
    request: Request,
    folder: Path,
    heard: Callable[[], None],
) -> list[File]:
    from fsspec.callbacks import Callback

    try:
        return fetch(typed, request, folder, Callback(hooks={"heard": lambda *_, **__: heard()}))
    except ReportgenError:
        raise
    except Exception as error:  # each file system has exceptions of its own
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise no_room(error) from None
        raise UnavailableError(
            f"{redact(typed)}: cannot fetch it: {_reason(error, typed)}. Check the URL and your access."
        ) from None


def _reason(error: Exception, typed: str) -> str:
    kind = type(error).__name__
    if isinstance(error, FileNotFoundError):
        return "not found (404)"
    if kind == "ClientPayloadError":
        return "the download was cut off"
    if kind == "ClientResponseError":
        return f"the server answered with status {getattr(error, 'status', '')}"
    return " ".join(scrub(f"{kind}: {error}", typed).split()).rstrip(".:")


def _fetch_page(typed: str, request: Request, folder: Path, progress: Any) -> list[File]:
    import aiohttp
    import fsspec

    # Sent as typed, since respelling a signed URL breaks its signature.
    url = quote(expand(typed), safe="%/:=&?~#+!$,;'@()*[]")
    path = _local(folder, 0, unquote(urlsplit(url).path))
    # The default limit is on the whole transfer. This one only ends a request that was given up.
    limit = aiohttp.ClientTimeout(
        sock_connect=request.source.timeout + 1, sock_read=request.source.timeout + 1
    )
    web = fsspec.filesystem("http", encoded=True, client_kwargs={"timeout": limit}, skip_instance_cache=True)
    log = logging.getLogger("fsspec.http")  # it logs whole URLs

    def silence(_: logging.LogRecord) -> bool:
        return False

    log.addFilter(silence)
    try:
        web.get_file(url, str(path), callback=progress)
    finally:
        log.removeFilter(silence)
    return [File(path, redact(typed))]


def _fetch_objects(typed: str, request: Request, folder: Path, progress: Any) -> list[File]:
    import fsspec

    store, location = fsspec.url_to_fs(expand(typed))
    name = redact(typed)
    if store.isfile(location):
        path = _local(folder, 0, location)
        store.get_file(location, str(path), callback=progress)
        return [File(path, name)]
    if is_pattern(location):
        root, name = re.split(r"[*?[]", location)[0].rpartition("/")[0], ""
        pattern, found = location[len(root) + 1 :], store.glob(location, detail=True)
    else:
        root, pattern, found = location.rstrip("/"), "**/*", store.find(location, detail=True)
    keys = (key[len(root) + 1 :] for key, about in found.items() if about["type"] != "directory")
    files = []
    for number, member in enumerate(data_members(keys, pattern)):
        files.append(member_file(_local(folder, number, member), name, member, typed))
        store.get_file(f"{root}/{member}", str(files[-1].path), callback=progress)
    if not files:
        raise FileNotFoundError
    return files


def _local(folder: Path, number: int, remote: str) -> Path:
    """Only the extensions are kept: the rest of the name is the server's, and may be a token."""
    suffixes = PurePosixPath(remote).suffixes[-2:]
    return folder / "".join([str(number), *(s for s in suffixes if re.fullmatch(r"\.\w{1,8}", s))])
