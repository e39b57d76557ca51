"""A time-out for any driver or file system, whether it has one of its own or not."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Event, Thread
from time import monotonic
from typing import TypeVar

from reportgen.errors import UnavailableError
from reportgen.sources.tables import Request

Result = TypeVar("Result")


def patiently(work: Callable[[Callable[[], None]], Result], name: str, request: Request) -> Result:
    """Wait for as long as `work` keeps calling its argument to say that something arrived."""
    outcome: Future[Result] = Future()
    finished, abandoned, timeout = Event(), Event(), request.source.timeout
    last_heard = monotonic()

    def heard() -> None:
        nonlocal last_heard
        last_heard = monotonic()
        if abandoned.is_set():
            raise UnavailableError(f"{name}: the transfer was given up.")

    def run() -> None:
        try:
            outcome.set_result(work(heard))
        except BaseException as error:
            # `from None` only hides a driver's exception, which may quote the URL. This lets go of it.
            error.__context__ = None
            outcome.set_exception(error)
        finished.set()

    Thread(target=run, daemon=True).start()  # a daemon, so that a call that hangs does not hold up the exit
    try:
        while not finished.wait(min(timeout, 0.1)):
            if monotonic() - last_heard > timeout:
                raise UnavailableError(
                    f"{name}: timed out: nothing arrived for {timeout:g} s. "
                    f"Check the server, or raise {request.setting('timeout')}."
                )
    finally:
        abandoned.set()
    return outcome.result()
