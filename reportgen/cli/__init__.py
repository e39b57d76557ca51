"""The command line."""

import gc
import os
import sys

from reportgen.cli.commands import app


def main() -> None:
    # Our matrix products are small, and idle BLAS threads spin on the core that makes the PDF.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 50, 50)  # imports make many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(prog_name="reportgen")
    finally:
        gc.freeze()  # the process is ending, so a last search for cycles would only delay the exit
