"""Faults in the slices and folds."""

from reportgen.config.checks.common import Faults, repeats
from reportgen.config.settings import Config
from reportgen.messages import quote


def slices_faults(config: Config) -> Faults:
    groupings = {("slices", i): grouping for i, grouping in enumerate(config.slices)}
    for key, grouping in [*groupings.items(), (("folds",), config.folds)]:
        if grouping:
            for i in repeats(grouping.columns):
                yield key, f"names the column {quote(grouping.columns[i])} twice. Keep one."
    for i in repeats([frozenset(grouping.columns) for grouping in config.slices]):
        yield ("slices", i), f"{quote(' × '.join(config.slices[i].columns))} is listed twice. Keep one."
