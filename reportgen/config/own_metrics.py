"""A team's own metrics, as a config declares them."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field, PlainValidator

from reportgen.config.base import Settings
from reportgen.config.functions import PythonFunction
from reportgen.config.values import Name, Prose

Given: TypeAlias = Literal["labels", "scores", "values"]


def _from_python(function: object) -> PythonFunction:
    if not isinstance(function, PythonFunction):
        raise ValueError("takes a Python function itself, in a dict config. In YAML, write a `formula`.")
    return function


class OwnMetric(Settings):
    shorthand = "formula"

    formula: Name | None = Field(
        default=None, description="Arithmetic on other metrics, such as `90 * tp - 10 * fp`."
    )
    function: Annotated[str, PlainValidator(_from_python, json_schema_input_type=str)] | None = Field(
        default=None, description="From Python only: a function of the truth and the predictions."
    )
    on: Given | None = Field(
        default=None,
        description="What the function is given. By default labels, or values in regression, or scores "
        "where its second parameter is named as `y_score` or `y_proba` is.",
    )
    label: Name | None = Field(default=None, description="The name in the report.")
    meaning: Prose | None = Field(default=None, description="Your words for the glossary.")
    better: Literal["higher", "lower"] | None = Field(
        default=None, description="Which way is better. By default, the way that its parts agree on, if any."
    )
