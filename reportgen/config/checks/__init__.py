"""The faults in a config that lie between keys, and that show without the data."""

from reportgen.config.base import Settings
from reportgen.config.checks.common import Faults, given_keys
from reportgen.config.checks.gates import gates_faults
from reportgen.config.checks.labels import labels_faults
from reportgen.config.checks.metrics import metrics_faults
from reportgen.config.checks.models import models_faults
from reportgen.config.checks.samples import samples_faults
from reportgen.config.checks.slices import slices_faults
from reportgen.config.checks.sources import scheduler_faults, sources_faults
from reportgen.config.checks.use_cases import use_cases_faults
from reportgen.config.origin import Key
from reportgen.config.settings import Config
from reportgen.config.tasks import TASK_KEYS


def find_faults(config: Config) -> Faults:
    """Only the first is meant to be shown: each check relies on those before it."""
    for check in (
        task_faults,
        sources_faults,
        labels_faults,
        models_faults,
        samples_faults,
        metrics_faults,
        use_cases_faults,
        slices_faults,
        gates_faults,
        scheduler_faults,
    ):
        yield from check(config)


def task_faults(config: Config) -> Faults:
    parts: list[tuple[Key, Settings]] = [((), config), (("labels",), config.labels)]
    parts += [(("models", i), model) for i, model in enumerate(config.models)]
    parts += [(("gates", i), gate) for i, gate in enumerate(config.gates)]
    for key, part in parts:
        for name in given_keys(part):
            tasks = [task for task, keys in TASK_KEYS.items() if name in keys.own]
            if tasks and name not in config.task_keys.own:
                fix = f"Use {config.task_keys.model_columns}" if name.startswith("score") else "Remove it"
                problem = f"is for {' and '.join(tasks)} tasks, and this one is {config.task}"
                yield (*key, name), f"{problem}. {fix}, or change `task`."
