"""Which estimates stand for a team's own metrics, where a table has room for one of each."""

from reportgen.config import Config
from reportgen.evaluation.details import Detail
from reportgen.record.estimates import Key
from reportgen.record.lookup import Estimates


def own_keys(model: Detail, estimates: Estimates, config: Config) -> list[Key]:
    """At the model's headline threshold or its first use case, or as the macro average."""
    keys = []
    for name in config.metrics:
        by_use_case = [Key(name, case.name) for case in config.use_cases]
        forms = [Key(name, model.threshold), Key(name), Key(name, average="macro"), *by_use_case]
        keys += [key for key in forms if estimates.get(model.name, key)][:1]
    return keys
