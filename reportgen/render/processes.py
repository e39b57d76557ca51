"""An Executor whose processes are safe to start from inside any program.

ProcessPoolExecutor is not: it runs a script that has no `__main__` guard again, or else forks among threads,
and it refuses to start in a daemonic process such as Celery's. loky refuses that too, and its workers outlive
a parent that is killed. These are plain subprocesses, which end as soon as their input closes.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any, NamedTuple, ParamSpec, TypeVar

from reportgen.errors import ReportgenError, UnavailableError

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")
Late = TypeVar("Late")

IDLE_SECONDS = 60.0  # after which a process ends, to give its memory back
_MAIN = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(sys.argv[1])"
# Idle BLAS threads spin, and the parent's choice of matplotlib backend may not load here.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "svg"}
_END = b""  # of the items that follow a call


class _Call(NamedTuple):
    future: Future[Any]
    function: Callable[..., object]
    later: Iterable[object] | None = None


class ProcessPool(Executor):
    """Runs module-level functions in other processes, which start on demand and are kept for a while.

    Each process first calls `warm_up`, which is named as in "module:function".
    """

    def __init__(self, *, warm_up: str) -> None:
        self._warm_up = warm_up
        self._forget_workers()
        atexit.register(self.shutdown)
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._forget_workers)

    def _forget_workers(self) -> None:
        self._calls: SimpleQueue[_Call] = SimpleQueue()
        self._workers: list[_Worker] = []
        self._lock = Lock()

    def start(self, processes: int = 1) -> None:
        """Has at least this many processes running or warming up."""
        with self._lock:
            while len(self._workers) < processes:
                self._workers.append(_Worker(self._warm_up))
                Thread(target=self._feed, args=(self._workers[-1],), daemon=True).start()

    def submit(
        self, function: Callable[Arguments, Value], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Value]:
        future = Future[Value]()
        self._calls.put(_Call(future, partial(function, *args, **kwargs)))
        self.start()
        return future

    def submit_early(
        self, function: Callable[[Iterator[Late]], Value], *, later: Iterable[Late]
    ) -> Future[Value]:
        """Starts a function before all that it needs is there. It gets each of `later` as that comes."""
        future = Future[Value]()
        self._calls.put(_Call(future, function, later))
        self.start()
        return future

    def shutdown(self, wait: bool = False, *, cancel_futures: bool = True) -> None:
        """Ends the processes at once, and with them all calls. A later call starts them again."""
        with suppress(Empty):
            while True:
                self._calls.get_nowait().future.cancel()
        with self._lock:
            for worker in self._workers:
                worker.kill()

    def _feed(self, worker: "_Worker") -> None:
        while call := self._next_call(worker):
            future = call.future
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(worker.run(call))
                except Exception as error:
                    future.set_exception(error)

    def _next_call(self, worker: "_Worker") -> _Call | None:
        """None once the worker has been idle for long, and has been ended."""
        while True:
            with suppress(Empty):
                return self._calls.get(timeout=IDLE_SECONDS)
            with self._lock:
                if self._calls.empty():
                    self._workers.remove(worker)
                    worker.close()
                    return None


class _Worker:
    def __init__(self, warm_up: str) -> None:
        self._warm_up = warm_up
        self._process = self._launch()

    def _launch(self) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-c", _MAIN, self._warm_up, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **_ENVIRONMENT},
        )

    def run(self, call: _Call) -> object:
        if self._process.poll() is not None:
            self.close()
            self._process = self._launch()
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        try:
            # Pickled twice, so that a message that fails to load leaves the pipe at the next one.
            _send(pickle.dumps((call.function, call.later is not None)), requests)
            if call.later is not None:
                self._send_each(call.later, requests)
            reply = pickle.load(replies)
        except (EOFError, OSError, pickle.UnpicklingError) as error:
            self.kill()
            problem = "The process that makes the charts or the PDF stopped. Is the machine out of memory?"
            raise UnavailableError(problem) from error
        value = pickle.loads(reply)
        if isinstance(value, Exception):
            raise value
        return value

    def _send_each(self, items: Iterable[object], requests: IO[bytes]) -> None:
        try:
            for item in items:
                _send(pickle.dumps(item), requests)
            _send(_END, requests)
        except BaseException:
            self.kill()  # it would wait for ever
            raise

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # closes its pipes
            pass


def _send(message: bytes, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def serve(warm_up: str) -> None:
    """A worker's whole life: it answers calls until the parent is gone."""
    for request_to_stop in (signal.SIGINT, signal.SIGTERM):  # the parent gets it too, and decides
        signal.signal(request_to_stop, signal.SIG_IGN)
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # libraries print
    requests = SimpleQueue[bytes]()
    Thread(target=_listen, args=(requests,), daemon=True).start()

    gc.set_threshold(500_000, 1, 1)  # layout makes very many objects, and looking for cycles is slow
    with suppress(Exception):  # a fault here comes again with the first call, and is reported then
        resolve_name(warm_up)()
    gc.freeze()
    while True:
        _send(_reply(requests), replies)


def _listen(requests: SimpleQueue[bytes]) -> None:
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)  # even in the middle of a call


def _answer(requests: SimpleQueue[bytes]) -> object:
    function, has_later_items = pickle.loads(requests.get())
    if not has_later_items:
        return function()
    later = iter(requests.get, _END)
    try:
        return function(map(pickle.loads, later))
    finally:
        list(later)  # or the rest would be taken for the next call


def _reply(requests: SimpleQueue[bytes]) -> bytes:
    try:
        return pickle.dumps(_answer(requests))
    except (ReportgenError, MemoryError) as error:
        return pickle.dumps(error)
    except Exception as error:
        portable = RuntimeError(repr(error))  # a library's own exception may not unpickle
        portable.add_note(traceback.format_exc())
        return pickle.dumps(portable)
