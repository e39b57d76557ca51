"""What the report draws and says of a model, beyond its metrics."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from reportgen.arrays import Floats
from reportgen.dataset.rows import ModelFacts
from reportgen.record.estimates import Choice, Key
from reportgen.summaries.distribution import Distribution


@dataclass(frozen=True)
class Curve:
    name: str
    x: Floats
    y: Floats
    series: str | None = None  # the class, metric or use case, where a chart has several
    thresholds: Floats | None = None
    lower: Floats | None = None
    upper: Floats | None = None


@dataclass(frozen=True)
class Detail:
    """What shared code may ask of any model. A task adds its own fields in a subclass."""

    facts: ModelFacts
    curves: tuple[Curve, ...]
    outputs: Distribution  # for drift between runs
    outputs_are: str
    headline: tuple[Key, ...]  # page one's estimates
    watched: tuple[Key, ...]  # what groups, folds, runs and rival models are judged on, the foremost first
    clipped: int = field(default=0, kw_only=True)  # rows whose log loss was clipped
    beside_watched: tuple[Key, ...] = field(default=(), kw_only=True)  # also in a table of groups, unjudged
    choices: tuple[Choice, ...] = field(default=(), kw_only=True)  # by use case, where the task has them
    # The thresholds to show, ascending, each with a text that reproduces its counts. None is `prediction`.
    points: Mapping[float | None, str] = field(default_factory=dict, kw_only=True)

    @property
    def name(self) -> str:
        return self.facts.name

    @property
    def threshold(self) -> float | None:
        """The headline threshold."""
        return next((key.threshold for key in self.headline if key.threshold is not None), None)

    @property
    def confusion_matrix(self) -> Floats | None:
        """The one matrix of all classes, with the truth in rows, where the task has it."""
        return None

    def curve(self, name: str, series: str | None = None) -> Curve | None:
        return next((c for c in self.curves if (c.name, c.series) == (name, series)), None)


@dataclass(frozen=True)
class Decile:
    """A tenth of the rows by score, and the totals from the highest scores down to it."""

    lowest: str  # its lowest score, as printed
    rows: float
    positives: float
    rate: float
    flagged_so_far: float
    found_so_far: float | None
    lift_so_far: float | None


@dataclass(frozen=True)
class Explorer:
    """Exact values at a few hundred thresholds."""

    thresholds: tuple[str, ...]
    start: int  # the position of the headline threshold
    metrics: Mapping[str, Floats]
    costs: Mapping[str, Floats]  # by use case


@dataclass(frozen=True)
class BinaryDetail(Detail):
    deciles: tuple[Decile, ...] = ()
    explorer: Explorer | None = None
    # The longest span of thresholds over which it beats both flagging everybody and flagging nobody.
    net_benefit_lead: tuple[float, float] | None = None
    unexplained: float = 0  # the share of predictions that differ from the likeliest threshold's


@dataclass(frozen=True)
class Mistake:
    """One class taken for another."""

    truth: str
    predicted: str
    rows: float
    of_class: float  # as a share of the true class
    of_errors: float


@dataclass(frozen=True)
class MulticlassDetail(Detail):
    matrix: Floats  # the truth in rows
    mistakes: tuple[Mistake, ...]  # the ten commonest, in order

    @property
    def confusion_matrix(self) -> Floats:
        return self.matrix


@dataclass(frozen=True)
class Cloud:
    """Points where they are few, else the mass in each cell of a grid."""

    x_range: tuple[float, float]
    y_range: tuple[float, float]
    points: Floats | None  # (2, points)
    density: Floats  # (x cells, y cells)


@dataclass(frozen=True)
class RegressionDetail(Detail):
    observed: Cloud  # the truth against the prediction
    residuals: Cloud  # the error against the prediction
    truth_quantiles: tuple[float, ...]  # the lowest, the quartiles and the highest
    error_range: tuple[float, float]  # the middle 90%
    low_mae: float | None  # in the lowest third of the predictions
    high_mae: float | None
    growth_shown: bool  # the interval of their difference excludes 0
    worst_count: int  # the rows with the largest errors: 1% of them, and at least one
    worst_rows: float  # their share of the rows
    worst_share: float  # their share of the squared error
