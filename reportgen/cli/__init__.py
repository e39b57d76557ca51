"""The command line."""

import gc
import os
import signal
import sys

from reportgen.cli.commands import app


def main() -> None:
    # Our matrix products are small, and idle BLAS threads spin on the core that makes the PDF.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 50, 50)  # imports make many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, _stop)
    try:
        # Expanded, `${TOKEN}` would be recorded with the run, and a glob of data would be many arguments.
        app(prog_name="reportgen", windows_expand_args=False)
    finally:
        gc.freeze()  # the process is ending, so a last search for cycles would only delay the exit


def _stop(*_: object) -> None:
    """Ends the run as Ctrl-C does, so that everything is cleaned up."""
    signal.signal(signal.SIGTERM, lambda *_: None)  # a second one must not cut the cleaning short
    raise KeyboardInterrupt
