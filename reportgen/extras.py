"""The message for an optional dependency that is not installed."""

from reportgen.errors import UnavailableError

PACKAGES = {"fit": "formulaic statsmodels", "dask": '"dask[distributed]"'}


def extra_needed(place: str, extra: str) -> UnavailableError:
    return UnavailableError(
        f'{place}: this needs the "{extra}" extra. Run `pip install ".[{extra}]"` '
        f"in the project's folder, or `pip install {PACKAGES[extra]}`."
    )
