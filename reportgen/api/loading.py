"""The first import of the stages."""

import gc
import sys
from importlib import import_module

from reportgen.render import workers

_STAGES = ("reportgen.pipeline", "reportgen.delivery")


def load_stages() -> None:
    """Imports them while a worker imports matplotlib."""
    workers.load_ahead()
    if all(stage in sys.modules for stage in _STAGES):
        return
    was_collecting = gc.isenabled()
    gc.disable()  # imports make many objects and few cycles
    try:
        for stage in _STAGES:
            import_module(stage)
    finally:
        if was_collecting:
            gc.enable()
