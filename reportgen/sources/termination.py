"""Removes temporary copies of the data when the process is told to end."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from types import FrameType
from typing import TypeAlias

# By default these end the process at once, and no `finally` runs. Windows has no SIGHUP.
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_Previous: TypeAlias = "signal.Handlers | _Handler"


@dataclass(frozen=True, eq=False)
class _Handler:
    cleanup: ExitStack
    process_id: int
    previous: _Previous  # the default, or the handler of a source that was opened earlier

    def __call__(self, number: int, _frame: FrameType | None) -> None:
        if os.getpid() == self.process_id:  # a forked child must leave its parent's files alone
            self.cleanup.close()
        signal.signal(number, self.previous)
        signal.raise_signal(number)
        raise SystemExit(128 + number)  # the first process of a container outlives the signal


@contextmanager
def cleanup_stack() -> Iterator[ExitStack]:
    """An ExitStack that is also closed on SIGTERM and SIGHUP, before the signal takes its course.

    A program's own handlers are left in place. Python lets only the main thread handle signals.
    """
    with ExitStack() as handlers, ExitStack() as cleanup:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                previous = signal.getsignal(number)
                if previous is signal.SIG_DFL or isinstance(previous, _Handler):
                    handler = _Handler(cleanup=cleanup, process_id=os.getpid(), previous=previous)
                    signal.signal(number, handler)
                    handlers.callback(_restore, number, handler)
        yield cleanup


def _restore(number: int, handler: _Handler) -> None:
    previous = handler.previous
    if signal.getsignal(number) is handler:  # unless the program has set its own since
        signal.signal(number, previous)
