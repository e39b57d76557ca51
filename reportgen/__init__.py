"""Model evaluation reports from a file of predictions and a short config."""

from typing import TYPE_CHECKING, Any

from reportgen.errors import ReportgenError
from reportgen.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from reportgen.api import Result, evaluate, from_estimators, from_predictions, verify, write

__all__ = [
    "ReportgenError",
    "Result",
    "__version__",
    "evaluate",
    "from_estimators",
    "from_predictions",
    "verify",
    "write",
]


def __getattr__(name: str) -> Any:
    """NumPy and the rest load on first use, which keeps `reportgen --help` quick."""
    if name not in __all__:
        raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
    from reportgen import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return list(__all__)
