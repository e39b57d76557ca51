"""Faults in a team's own metrics."""

from reportgen.config.checks.common import Faults
from reportgen.config.settings import Config


def metrics_faults(config: Config) -> Faults:
    yield from ()
