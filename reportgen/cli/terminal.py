"""Messages, progress and exit codes."""

import os
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import typer

from reportgen.errors import ReportgenError
from reportgen.formatting import visible

_QUIET_SECONDS = 1.5


def tell(text: str, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    try:
        print(visible(text), file=stream, flush=True)
    except OSError:  # a closed pipe must not turn a verdict into another exit code
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def explain(error: BaseException, debug: bool) -> tuple[int, str]:
    """The exit code, which is never the 1 of a failed gate, and the message."""
    trace = "".join(traceback.format_exception(error)) if debug else ""
    if isinstance(error, ReportgenError):
        return error.exit_code, f"{trace}{error}"
    if isinstance(error, KeyboardInterrupt):
        return 3, f"{trace}Stopped."
    if isinstance(error, OSError | MemoryError):
        return 3, f"{trace}{str(error) or 'Out of memory.'}"
    return (
        3,
        trace or f"reportgen failed ({type(error).__name__}: {error}). That is a bug; --debug shows where.",
    )


@contextmanager
def reporting_errors(debug: bool) -> Iterator[None]:
    try:
        yield
    except typer.Exit:
        raise
    except BaseException as error:
        code, message = explain(error, debug)
        tell(message, error=True)
        raise typer.Exit(code) from None


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int | None], None] | None]:
    """Only on a terminal, and only once a run has proved to be long."""
    started, bars = time.monotonic(), list[Any]()

    def advance(done: int, total: int | None) -> None:
        if not bars and time.monotonic() - started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import BarColumn, Progress, TimeElapsedColumn

            columns = ("Reading", BarColumn(), "{task.completed:,.0f} rows", TimeElapsedColumn())
            bars.append(stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True)))
            bars[0].add_task("", total=None)
        if bars:
            bars[0].update(0, completed=done, total=total)

    with ExitStack() as stack:
        yield advance if sys.stderr.isatty() else None
