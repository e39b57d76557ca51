"""The keys that say what the author adds to a report, and how it is written."""

from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from reportgen.config import limits
from reportgen.config.base import Settings
from reportgen.config.values import Delimiter, Distinct, Encoding, Name, Prose

Format: TypeAlias = Literal["html", "pdf", "docx", "md", "junit", "figures", "errors"]
_MOST_ITEMS = 100  # actions, or own sections


class Action(Settings):
    shorthand = "action"

    action: Name = Field(description="What is to be done.")
    owner: Name | None = Field(default=None, description="Who is to do it.")
    due: Name | None = Field(default=None, description="By when: a date, or any words.")


class TableFile(Settings):
    shorthand = "path"

    path: Name = Field(description="A CSV file.")
    delimiter: Delimiter | None = Field(default=None, description="The character between fields, or `tab`.")
    encoding: Encoding = Field(default="utf-8", description="The file's encoding.")


class OwnSection(Settings):
    title: Name = Field(description="Its heading, and its name in `sections` and `notes`.")
    id: Name | None = Field(default=None, description="Another name for it in `sections` and `notes`.")
    markdown: Name | None = Field(default=None, description="A Markdown file with its text.")
    table: TableFile | None = Field(default=None, description="A table, shown after any text.")


class About(Settings):
    owner: Name | None = Field(default=None, description="Who answers for the model.")
    version: Name | None = Field(default=None, description="The model's version.")
    intended_use: Prose | None = Field(default=None, description="What the model is for.")
    limitations: Prose | None = Field(default=None, description="What it is not for.")
    reviewers: tuple[Name, ...] = Field(
        default=(), max_length=limits.REVIEWERS, description="The names for the sign-off block."
    )
    opinion: Prose | None = Field(default=None, description="Your conclusion, which leads page one.")
    actions: tuple[Action, ...] = Field(
        default=(), max_length=_MOST_ITEMS, description="What is to be done, shown as a table."
    )


class Output(Settings):
    dir: Name | None = Field(
        default=None, description="By default, `output/<config's name>` beside the config."
    )
    formats: Annotated[tuple[Format, ...], Distinct] = Field(
        default=("html", "pdf"), description="What to write beside results.json, metrics.csv and curves.csv."
    )
    paper: Literal["A4", "Letter"] = Field(default="A4", description="The page size of the PDF and of Word.")
    logo: Name | None = Field(default=None, description="An image file for page one.")
    accent: str = Field(
        default="#1f5f8b", pattern=r"^#[0-9a-fA-F]{6}$", description="The accent colour, in quotes."
    )
    sections: Annotated[tuple[Name, ...], Distinct] | None = Field(
        default=None,
        description="The sections to show, in order. By default, all that have something to say.",
    )
    own_sections: tuple[OwnSection, ...] = Field(
        default=(), max_length=_MOST_ITEMS, description="Sections of your own, from files."
    )
    reference_docx: Name | None = Field(
        default=None, description="A Word file whose styles, margins, headers and footers report.docx takes."
    )
    notes: dict[Name, Prose] = Field(default={}, description="Section to your words, shown under it.")
    templates: Name | None = Field(
        default=None, description="A folder of templates that replace the built-in ones."
    )
