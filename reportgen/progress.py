"""A bar for long work."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    import rich.progress

Progress: TypeAlias = Callable[[int, int | None], None]  # takes how much is done so far, and the total

_QUIET_SECONDS = 1.5


@contextmanager
def progress_bar(doing: str = "Reading", unit: str = "rows") -> Iterator[Progress | None]:
    """Only on a terminal or in a notebook, and only once the work has proved to be long."""
    started = time.monotonic()
    bar: rich.progress.Progress | None = None

    def advance(done: int, total: int | None) -> None:
        nonlocal bar
        if bar is None and time.monotonic() - started > _QUIET_SECONDS:
            bar = stack.enter_context(_new_bar(doing, unit))
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done, total=total)

    with ExitStack() as stack:
        yield advance if "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()) else None


def _new_bar(doing: str, unit: str) -> "rich.progress.Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = (doing, BarColumn(), f"{{task.completed:,.0f}} {unit}", TimeElapsedColumn())
    # A notebook redraws a line of text as a terminal does, and that needs no widgets.
    console = Console(stderr=True, force_jupyter=False, force_terminal=True)
    bar = Progress(*columns, console=console, transient=True)
    bar.add_task("", total=None)
    return bar
