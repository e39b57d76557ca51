"""The tasks, by their name in the config."""

from typing import Any

from reportgen.tasks.binary.task import BINARY
from reportgen.tasks.multiclass.task import MULTICLASS
from reportgen.tasks.regression.task import REGRESSION
from reportgen.tasks.task import Task

TASKS: dict[str, Task[Any, Any]] = {"binary": BINARY, "multiclass": MULTICLASS, "regression": REGRESSION}
