"""Runs the passes on a Dask cluster: a task for each part, of which only the summary comes back."""

import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from os.path import expandvars
from typing import Any, cast

from reportgen.arrays import Summary
from reportgen.config.settings import Config
from reportgen.dataset.passes import Done, Work, chunks_of, work_on
from reportgen.errors import UnavailableError
from reportgen.extras import extra_needed
from reportgen.redaction import redact
from reportgen.sources.columns import Part

PATIENCE = 10.0  # seconds, for the scheduler to answer or for a cluster with no worker to get one
TASKS_A_THREAD = 4


def check_distributable(config: Config, table: object | None) -> None:
    if table is not None:
        problem = "a table in memory is on this machine only."
    elif config.data and config.data.query:
        problem = "a query's result arrives on this machine only, and is better aggregated with `count`."
    elif config.data and "://" in expandvars(config.data.path or "").removeprefix("file://"):
        problem = "data at a URL is downloaded to this machine only."
    else:
        return
    fix = "Remove `scheduler`, or save the rows as Parquet files that the workers can read."
    raise config.origin.fault(("scheduler",), f"{problem} {fix}")


@contextmanager
def connect(config: Config, parts: Sequence[Part]) -> Iterator["Workers"]:
    place, address = config.origin.describe(("scheduler",)), redact(config.scheduler or "")
    try:
        from distributed import Client
    except ImportError as missing:
        raise extra_needed(place, "dask") from missing
    try:
        client = Client(config.scheduler, timeout=PATIENCE, set_as_default=False)
    except (OSError, RuntimeError) as error:
        problem = f"no Dask scheduler answered at {address} within {PATIENCE:g} s."
        raise UnavailableError(
            f"{place}: {problem} Start one with `dask scheduler`, or correct the address."
        ) from error
    except (ValueError, TypeError) as error:
        problem = f'"{address}" is not the address of a Dask scheduler. Write it as in tcp://host:8786.'
        raise config.origin.fault(("scheduler",), problem) from error
    try:
        yield Workers(client, parts, f"{place}: the cluster at {address}")
    finally:
        with suppress(OSError):
            client.close(timeout=PATIENCE)


@dataclass(frozen=True)
class Workers:
    client: Any
    parts: Sequence[Part]
    name: str
    held: None = None

    def run(
        self, work: Work[Summary], advance: Callable[[int], None]
    ) -> Generator[Done[Summary], None, None]:
        from distributed import KilledWorker
        from distributed.protocol.pickle import dumps  # which takes closures too

        running: deque[Any] = deque()
        # As bytes, Dask neither searches them for its own keys nor fails in the scheduler on loading them.
        packed = dumps(work)
        try:
            ahead = TASKS_A_THREAD * max(sum(self.client.nthreads().values()), 2)
            for position, part in enumerate(self.parts):
                running.append(self.client.submit(_task, packed, position, pickle.dumps(part), pure=False))
                while running and (len(running) > ahead or position == len(self.parts) - 1):
                    done = cast(Done[Summary], pickle.loads(self._result(running.popleft())))
                    advance(done.contents.lines if done.contents else 0)
                    yield done
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            fix = "Check its logs, and that the workers have this version of reportgen."
            raise UnavailableError(f"{self.name} did not finish ({type(error).__name__}). {fix}") from error
        finally:
            for future in running:
                future.release()

    def _result(self, future: Any) -> Any:
        staffed = time.monotonic()
        while True:
            with suppress(TimeoutError):
                future.exception(timeout=1)
            if future.done():
                return future.result()
            if self.client.status == "running" and self.client.nthreads():
                staffed = time.monotonic()
            elif time.monotonic() - staffed > PATIENCE:
                raise UnavailableError(
                    f"{self.name} has had no worker for {PATIENCE:g} s. Start one with `dask worker`."
                )


def _task(work: bytes, position: int, part: bytes) -> bytes:
    return pickle.dumps(work_on(pickle.loads(work), position, chunks_of(pickle.loads(part))))
