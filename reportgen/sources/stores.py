"""Object stores such as S3, and their errors as messages that tell no secret."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError, UnavailableError
from reportgen.extras import extra_needed, package_needed
from reportgen.redaction import expand, redact, scrub

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

_PACKAGES = {"s3": "s3fs", "s3a": "s3fs", "gs": "gcsfs", "gcs": "gcsfs", "az": "adlfs", "abfs": "adlfs"}


class TransferError(Exception):
    """A failure in our own words, for `store_errors` to give as the reason."""


def open_store(typed: str, *, place: str = "") -> tuple["AbstractFileSystem", str]:
    """The file system of a URL, and the URL's path in it. It remembers no listing, so none goes stale.

    `typed` is the URL as the config has it, and each ${NAME} in it must be set.
    `place` says where it was typed, for a URL of an unknown kind.
    """
    name, url = redact(typed), expand(typed)
    scheme = url.partition("://")[0].lower()
    try:
        import fsspec
    except ImportError:
        raise extra_needed(name, "remote") from None
    try:
        fsspec.get_filesystem_class(scheme)
    except ImportError as error:
        if scheme in _PACKAGES:
            raise package_needed(name, _PACKAGES[scheme]) from None
        raise UnavailableError(f"{name}: its driver is missing. {scrub(str(error), typed)}") from None
    except ValueError:
        problem = f"unknown kind of URL in {name}. Use one like https:// or s3://."
        raise ReportgenError(f"{place}: {problem}" if place else problem) from None
    with store_errors(typed):
        store, path = fsspec.url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
    return store, path


@contextmanager
def store_errors(typed: str, *, action: str = "fetch it") -> Iterator[None]:
    """Turn whatever a store raises into an UnavailableError: "URL: cannot `action`: reason"."""
    try:
        yield
    except ReportgenError:
        raise
    except Exception as error:  # each file system has exceptions of its own
        raise UnavailableError(
            f"{redact(typed)}: cannot {action}: {_reason(error, typed)}. Check the URL and your access."
        ) from None


def _reason(error: Exception, typed: str) -> str:
    if isinstance(error, TransferError):
        return str(error)
    if isinstance(error, FileNotFoundError):
        return "not found (404)"
    return " ".join(scrub(f"{type(error).__name__}: {error}", typed).split()).rstrip(".:")
