"""Messages, progress and exit codes."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from reportgen.errors import ReportgenError
from reportgen.formatting import visible


def tell(text: str, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    try:
        print(visible(text), file=stream, flush=True)
    except OSError:  # a closed pipe must not turn a verdict into another exit code
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def exit_code(error: BaseException) -> int:
    """Never the 1 of a failed gate."""
    return error.exit_code if isinstance(error, ReportgenError) else 3


def explain(error: BaseException, debug: bool) -> str:
    """The message for the console."""
    trace = "".join(traceback.format_exception(error)) if debug else ""
    if isinstance(error, KeyboardInterrupt):
        return f"{trace}Stopped."
    if isinstance(error, ReportgenError | OSError | MemoryError):
        return f"{trace}{str(error) or 'Out of memory.'}"
    return trace or f"reportgen failed ({type(error).__name__}: {error}). That is a bug; --debug shows where."


@contextmanager
def reporting_errors(debug: bool) -> Iterator[None]:
    try:
        yield
    except typer.Exit:
        raise
    except BaseException as error:
        tell(explain(error, debug), error=True)
        raise typer.Exit(exit_code(error)) from None
