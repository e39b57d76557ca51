"""Every key of the config. The descriptions feed the JSON Schema and the config reference."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, PrivateAttr

from reportgen.config.origin import Origin

Task: TypeAlias = Literal["binary", "multiclass", "regression"]
Format: TypeAlias = Literal["html", "pdf", "md", "junit", "figures"]
Average: TypeAlias = Literal["macro", "weighted", "micro", "hand_till"]
Share: TypeAlias = Annotated[float, Field(gt=0, lt=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Source(Settings):
    """A bare string in the config is `path`."""

    path: str | None = None
    format: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    url: str | None = None
    query: str | None = None
    timeout: Annotated[FiniteFloat, Field(gt=0)] = 30
    where: dict[str, str] = {}


class Labels(Settings):
    positive: str | None = None
    map: dict[str, str] = {}
    classes: tuple[str, ...] = ()


class Model(Settings):
    name: str = ""  # never empty once loaded
    score: str | None = None
    scores: dict[str, str] = {}
    prediction: str | None = None
    probability: bool | None = None
    thresholds: tuple[FiniteFloat, ...] | None = None
    data: Source | None = None
    fit: str | None = None


class Split(Settings):
    train: Share = 0.8
    strata: str | None = None


class Costs(Settings):
    fp: Annotated[FiniteFloat, Field(gt=0)]
    fn: Annotated[FiniteFloat, Field(gt=0)]


class UseCase(Settings):
    """One of: a threshold, limits (`at_least` and `at_most` combine), costs, or a metric to maximize."""

    name: str
    note: str | None = None
    threshold: FiniteFloat | None = None
    at_least: dict[str, FiniteFloat] = {}
    at_most: dict[str, FiniteFloat] = {}
    costs: Costs | None = None
    maximize: str | None = None


class Slice(Settings):
    """A bare string in the config is one column, and a list is an intersection."""

    columns: tuple[str, ...]
    bands: int | None = None  # None: quartiles for a numeric column of over 20 values. 0: never


class Time(Settings):
    column: str
    every: Literal["day", "week", "month", "quarter"] = "month"
    format: str | None = None


class Intervals(Settings):
    level: Annotated[float, Field(ge=0.5, lt=1)] = 0.95
    replicates: Annotated[int, Field(ge=0, le=20_000)] = 2000  # 0: no bootstrap intervals


class Gate(Settings):
    metric: str
    at_least: FiniteFloat | None = None
    at_most: FiniteFloat | None = None
    model: str | None = None
    threshold: FiniteFloat | None = None
    use_case: str | None = None
    label: str | None = Field(None, alias="class")
    average: Average | None = None
    slice: Slice | None = None
    versus: str | None = None
    confident: bool = False


class About(Settings):
    owner: str | None = None
    version: str | None = None
    intended_use: str | None = None
    limitations: str | None = None
    reviewers: tuple[str, ...] = ()


class Output(Settings):
    dir: str | None = None
    formats: tuple[Format, ...] = ("html", "pdf")
    paper: Literal["A4", "Letter"] = "A4"
    logo: str | None = None
    accent: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] = "#1f5f8b"
    sections: tuple[str, ...] | None = None
    notes: dict[str, str] = {}
    templates: str | None = None


class Config(Settings):
    title: str | None = None
    task: Task
    data: Source | None = None  # left out when a table is handed to the Python API
    truth: str
    unit: str | None = None
    labels: Labels = Labels()
    id: str | None = None
    cluster: str | None = None
    weight: str | None = None
    count: str | None = None
    models: tuple[Model, ...]
    split: Split = Split()
    thresholds: tuple[FiniteFloat, ...] | None = None
    use_cases: tuple[UseCase, ...] = ()
    slices: tuple[Slice, ...] = ()
    min_group: Annotated[int, Field(ge=1)] = 5
    folds: Slice | None = None
    time: Time | None = None
    intervals: Intervals = Intervals()
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    gates: tuple[Gate, ...] = ()
    history: str | None = None
    about: About = About()
    output: Output = Output()
    scheduler: str | None = None

    _origin: Origin = PrivateAttr(default_factory=Origin)

    @property
    def origin(self) -> Origin:
        return self._origin
