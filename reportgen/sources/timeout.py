"""A time-out for any driver or file system, whether it has one of its own or not."""

from collections.abc import Callable
from concurrent.futures import Future
from threading import Event, Thread
from time import monotonic
from typing import TypeAlias, TypeVar

from reportgen.errors import UnavailableError
from reportgen.sources.tables import Request

Result = TypeVar("Result")
# Called to say that something arrived. It raises once nobody waits any longer, which ends the work.
Heartbeat: TypeAlias = Callable[[], None]


def with_timeout(work: Callable[[Heartbeat], Result], name: str, request: Request) -> Result:
    """Run `work` on another thread, and wait for as long as it keeps calling its heartbeat."""
    timeout = request.source.timeout
    outcome: Future[Result] = Future()
    finished, abandoned = Event(), Event()
    last_beat = monotonic()

    def heartbeat() -> None:
        nonlocal last_beat
        last_beat = monotonic()
        if abandoned.is_set():
            raise UnavailableError(f"{name}: the transfer was given up.")

    def run() -> None:
        try:
            outcome.set_result(work(heartbeat))
        except BaseException as error:
            # `from None` only hides a driver's exception, which may quote the URL. This lets go of it.
            error.__context__ = None
            outcome.set_exception(error)
        finished.set()

    def check_time() -> None:
        if monotonic() - last_beat >= timeout:
            raise UnavailableError(
                f"{name}: timed out: nothing arrived for {timeout:g} s. "
                f"Check the server, or raise {request.setting('timeout')}."
            )

    Thread(target=run, daemon=True).start()  # a daemon, so that a call that hangs does not hold up the exit
    try:
        while not finished.wait(min(timeout, 0.1)):
            check_time()
    finally:
        abandoned.set()
    if outcome.exception():
        check_time()  # a server or socket that was given the same limit may have reached it first
    return outcome.result()
