"""The tasks, by their name in the config."""

from reportgen.tasks.binary.task import BINARY
from reportgen.tasks.multiclass.task import MULTICLASS
from reportgen.tasks.regression.task import REGRESSION
from reportgen.tasks.task import Task

TASKS: dict[str, Task] = {"binary": BINARY, "multiclass": MULTICLASS, "regression": REGRESSION}
