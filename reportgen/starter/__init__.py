"""A new user's first config: guessed from their data, or copied from the examples."""

from reportgen.starter.examples import copy_example, example_names
from reportgen.starter.write import write_starter

__all__ = ["copy_example", "example_names", "write_starter"]
