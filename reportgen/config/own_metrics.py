"""A team's own metrics, as a config declares them."""

from typing import Literal

from pydantic import Field

from reportgen.config.base import Settings
from reportgen.config.values import Name


class OwnMetric(Settings):
    shorthand = "formula"

    formula: Name = Field(description="Arithmetic on other metrics, such as `90 * tp - 10 * fp`.")
    label: Name | None = Field(default=None, description="The name in the report.")
    better: Literal["higher", "lower"] = Field(default="higher", description="Which way is better.")
