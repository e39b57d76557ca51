"""Faults in how a team's own metrics are declared. Their formulas are checked where the metrics are known."""

from reportgen.config.checks.common import Faults
from reportgen.config.settings import Config


def metrics_faults(config: Config) -> Faults:
    for name, own in config.metrics.items():
        if own.formula is None and own.function is None:
            yield ("metrics", name), "needs a `formula`, such as `90 * tp - 10 * fp`."
        if own.formula is not None and own.function is not None:
            yield ("metrics", name), "has both a `formula` and a `function`. Keep one."
        if own.formula is not None and own.on is not None:
            yield ("metrics", name, "on"), "applies only to a `function`. Remove this key."
