"""Independent pieces of NumPy work, side by side."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_THREADS = 4  # each holds its own temporary arrays
_NAME = "reportgen-work"


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], worthwhile: bool = True
) -> list[Result]:
    """The results, in order. On small arrays threads only wait for each other, so it is not `worthwhile`."""
    listed = list(items)
    threads = min(len(listed), os.cpu_count() or 1, _MOST_THREADS)
    if threads < 2 or not worthwhile or threading.current_thread().name.startswith(_NAME):
        return list(map(work, listed))
    pool = ThreadPoolExecutor(threads, _NAME)
    try:
        return list(pool.map(work, listed))
    finally:
        pool.shutdown(cancel_futures=True)
