"""YAML or a dict in, checked settings out.

`load` runs the steps. `from_yaml` or `from_python` makes a `tree`, whose values are still text and know where
they were written. `shapes` writes out its shorthands, `merge` lays it over the config that it extends, and
`overrides` applies the command line. Pydantic turns the result into `settings`, `defaults` completes them,
and `checks` finds those that contradict each other.
"""

from reportgen.config.load import load_config
from reportgen.config.origin import Origin
from reportgen.config.presentation import About, Format, Output
from reportgen.config.schema import config_schema
from reportgen.config.settings import (
    ALL_FEATURES,
    EACH_CLASS,
    Average,
    Config,
    Costs,
    Gate,
    Intervals,
    Labels,
    Model,
    RowCost,
    Sample,
    Slice,
    Source,
    Split,
    Time,
    UseCase,
)
from reportgen.config.tasks import Task

__all__ = [
    "ALL_FEATURES",
    "EACH_CLASS",
    "About",
    "Average",
    "Config",
    "Costs",
    "Format",
    "Gate",
    "Intervals",
    "Labels",
    "Model",
    "Origin",
    "Output",
    "RowCost",
    "Sample",
    "Slice",
    "Source",
    "Split",
    "Task",
    "Time",
    "UseCase",
    "config_schema",
    "load_config",
]
