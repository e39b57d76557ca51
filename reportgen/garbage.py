"""How often Python looks for cycles of garbage. Imports and reports make many objects, and few cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = (200_000, 50, 50)


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For the length of a call, after which the caller's own setting is back."""
    before = gc.get_threshold()
    if before == RARELY:  # another thread's call has set it, and will put it back
        yield
        return
    gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*before)
