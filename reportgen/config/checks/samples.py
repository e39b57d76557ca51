"""Faults in the samples."""

from reportgen.config.checks.common import Faults, repeated_names
from reportgen.config.settings import Config


def samples_faults(config: Config) -> Faults:
    yield from repeated_names("samples", [sample.name for sample in config.samples])
