"""How often Python looks for cycles of garbage. Imports and reports make many objects, and few cycles."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

RARELY = (500_000, 50, 50)
_MANY_MODULES = 100  # as the first call imports


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """For the length of a call, after which the caller's own setting is back."""
    before = gc.get_threshold()
    if before == RARELY:  # another thread's call has set it, and will put it back
        yield
        return
    modules = len(sys.modules)
    gc.set_threshold(*RARELY)
    try:
        yield
    finally:
        if len(sys.modules) - modules > _MANY_MODULES:
            _count_as_old()
        gc.set_threshold(*before)


def _count_as_old() -> None:
    """Modules last, so the search among young objects that is now due would be long and find little.

    This moves all objects to the oldest generation, where the next full collection sees them as usual.
    """
    if gc.get_freeze_count() == 0:  # else the caller has frozen some, and means them to stay so
        gc.freeze()
        gc.unfreeze()
