"""The tasks, by their name in the config."""

from reportgen.evaluation.evaluator import Evaluator
from reportgen.tasks.binary.evaluator import Binary
from reportgen.tasks.multiclass.evaluator import Multiclass
from reportgen.tasks.regression.evaluator import Regression

TASKS: dict[str, type[Evaluator]] = {"binary": Binary, "multiclass": Multiclass, "regression": Regression}
