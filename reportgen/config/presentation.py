"""The keys that say what the author adds to a report, and how it is written."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from reportgen.config import limits
from reportgen.config.base import Settings
from reportgen.config.values import Distinct, Name, Prose

Format: TypeAlias = Literal["html", "pdf", "md", "junit", "figures"]


class About(Settings):
    owner: Name | None = Field(default=None, description="Who answers for the model.")
    version: Name | None = Field(default=None, description="The model's version.")
    intended_use: Prose | None = Field(default=None, description="What the model is for.")
    limitations: Prose | None = Field(default=None, description="What it is not for.")
    reviewers: tuple[Name, ...] = Field(
        default=(), max_length=limits.REVIEWERS, description="The names for the sign-off block."
    )


class Output(Settings):
    dir: Name | None = Field(
        default=None, description="By default, `output/<config's name>` beside the config."
    )
    formats: Annotated[tuple[Format, ...], Distinct] = Field(
        default=("html", "pdf"), description="What to write beside results.json, metrics.csv and curves.csv."
    )
    paper: Literal["A4", "Letter"] = Field(default="A4", description="The PDF's page size.")
    logo: Name | None = Field(default=None, description="An image file for page one.")
    accent: str = Field(
        default="#1f5f8b", pattern=r"^#[0-9a-fA-F]{6}$", description="The accent colour, in quotes."
    )
    sections: Annotated[tuple[Name, ...], Distinct] | None = Field(
        default=None,
        description="The sections to show, in order. By default, all that have something to say.",
    )
    notes: dict[Name, Prose] = Field(default={}, description="Section to your words, shown under it.")
    templates: Name | None = Field(
        default=None, description="A folder of templates that replace the built-in ones."
    )
