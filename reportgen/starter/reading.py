"""One way to read a file: a truth, with the task and the models that follow from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reportgen.config import Task
from reportgen.starter.column import Column, listed
from reportgen.starter.guesses import Guess, Settings, Value, choice, spelled_out


@dataclass(frozen=True, kw_only=True)
class Reading:
    truth: Column
    task: Guess[Task]
    labels: Settings = field(default_factory=dict)
    models: list[Settings] | Guess[Value]
    used: set[Column]  # by the models, or by any of those to choose from
    rivals: Sequence[Settings] = ()  # what may be further models, to be offered in comments
    has_scores: bool = False
    is_borne_out: bool  # some model clearly has to do with this truth


def which_model(models: Sequence[Settings], columns: Sequence[Column], truth: Column) -> Guess[Value]:
    """Asks for one of the models, whose columns these are."""
    seen = (
        f"Names do not settle which column predicts {truth}, and {listed(columns)} could each be a model "
        "or one of its inputs. Those that follow the truth most closely come first."
    )
    return choice([[way] for model in models for way in spelled_out(model)], seen)
