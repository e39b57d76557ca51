"""The messages for an optional dependency that is not installed."""

from reportgen.errors import UnavailableError

# Each extra of pyproject.toml, and what it installs.
_PACKAGES = {
    "dask": '"dask[distributed]"',
    "delta": "deltalake",
    "docx": "python-docx pypdfium2",
    "fit": "formulaic statsmodels",
    "remote": '"fsspec[http]"',
    "sql": "sqlalchemy",
}


def extra_needed(place: str, extra: str) -> UnavailableError:
    return UnavailableError(
        f'{place}: this needs the "{extra}" extra. Run `pip install ".[{extra}]"` '
        f"in the project's folder, or `pip install {_PACKAGES[extra]}`."
    )


def package_needed(place: str, package: str) -> UnavailableError:
    """For the driver of a database or an object store, which no extra installs."""
    return UnavailableError(f"{place}: its driver is missing. Run `pip install {package}`.")
