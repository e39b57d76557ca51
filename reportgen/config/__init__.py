"""YAML or a dict in, checked settings out."""

from reportgen.config.load import load_config
from reportgen.config.origin import Origin
from reportgen.config.schema import config_schema
from reportgen.config.settings import (
    About,
    Average,
    Config,
    Costs,
    Format,
    Gate,
    Intervals,
    Labels,
    Model,
    Output,
    Slice,
    Source,
    Split,
    Task,
    Time,
    UseCase,
)

__all__ = [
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
    "Slice",
    "Source",
    "Split",
    "Task",
    "Time",
    "UseCase",
    "config_schema",
    "load_config",
]
