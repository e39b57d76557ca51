"""The tasks, by their name in the config."""

from reportgen.evaluation.binary import Binary
from reportgen.evaluation.multiclass import Multiclass
from reportgen.evaluation.regression import Regression
from reportgen.evaluation.task import Task

TASKS: dict[str, type[Task]] = {"binary": Binary, "multiclass": Multiclass, "regression": Regression}
