"""What every section is given, and the blocks that several of them build."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import cycle
from typing import Any, TypeAlias

from reportgen import formatting
from reportgen.charts.axis import Axis
from reportgen.charts.canvas import DASHES, FULL, HALF, PALETTE, QUARTER, THIRD, Canvas
from reportgen.charts.chart import Drawn
from reportgen.charts.dots import Dot, Panel
from reportgen.charts.plots import Line
from reportgen.charts.theme import Theme
from reportgen.evaluation.details import Curve, Detail
from reportgen.evaluation.evaluation import Evaluation
from reportgen.metrics import METRICS
from reportgen.record.estimates import Addressed, Estimate, Key
from reportgen.report import wording
from reportgen.report.blocks import Block, Cell, Figure, Pair, Remark, Table
from reportgen.report.task import TaskReport
from reportgen.review import Review

_SIZES: dict[float, str] = {FULL: "full", HALF: "half", THIRD: "third", QUARTER: "quarter"}
Row: TypeAlias = Sequence[str | Cell | Estimate | None]


@dataclass(frozen=True)
class Report:
    evaluation: Evaluation
    review: Review
    created: datetime
    task: TaskReport

    @cached_property
    def say(self) -> wording.Wording:
        return wording.Wording(self.evaluation)

    @cached_property
    def remarks(self) -> list[Remark]:
        return [
            Remark(f.code, f.severity, self.say(f"findings.{f.code}", **f.values))
            for f in self.review.findings
        ]

    @property
    def title(self) -> str:
        return self.evaluation.config.title or self.say("summary.title", model=self.evaluation.model.name)

    @property
    def accent(self) -> str:
        return self.evaluation.config.output.accent

    @cached_property
    def theme(self) -> Theme:
        return Theme(accent=self.accent)

    @cached_property
    def _names(self) -> list[str]:
        return []

    def _unique(self, name: str) -> str:
        self._names.append(name)
        return name if self._names.count(name) == 1 else f"{name}-{self._names.count(name)}"

    def styles(self) -> Iterator[tuple[str, str]]:
        """A colour and a dash for each series in turn. The model under review comes first."""
        return zip(cycle((self.accent, *PALETTE)), cycle(DASHES))

    def lines(self, curves: Iterable[tuple[str, Curve | None]]) -> list[Line]:
        styled = zip(curves, self.styles(), strict=False)
        return [
            Line(curve.x, curve.y, colour, label, dash) for (label, curve), (colour, dash) in styled if curve
        ]

    def figure(self, name: str, charts: Canvas | Sequence[Canvas], /, **values: Any) -> Figure:
        """The name picks its caption, and names its file."""
        charts = [charts] if isinstance(charts, Canvas) else charts
        caption = self.say(f"figures.{name}", **values)
        drawn = [Drawn(name=self._unique(name), width=chart.width, svg=chart.svg()) for chart in charts]
        return Figure(name, caption, drawn, _SIZES[charts[0].width])

    def estimates_of(self, model: Detail, keys: Iterable[Key]) -> list[Estimate]:
        return [found for key in keys if (found := self.evaluation.estimates.get(model.name, key))]

    def heading(self, figure: Addressed, threshold: bool = True) -> str:
        return self._with_unit(self.say.label(figure, threshold), figure, difference=False)

    def paired_heading(self, ours: Estimate, theirs: Estimate, difference: bool) -> str:
        return self._with_unit(self.say.paired_label(ours, theirs), ours, difference)

    def _with_unit(self, label: str, figure: Addressed, difference: bool) -> str:
        unit = self.say.unit(figure.metric, difference).strip()
        return f"{label} ({unit})" if unit else label

    def axis(self, figure: Addressed, values: Iterable[float | None]) -> Axis:
        metric = METRICS[figure.metric]
        return Axis.around(
            self.heading(figure, threshold=False), values, metric.style == "percent", metric.range
        )

    def panel(self, whole: Estimate, dots: Sequence[Dot], reference: float | None) -> Panel:
        metric = METRICS[whole.metric]
        return Panel(self.heading(whole), dots, reference, metric.style == "percent", metric.range)

    def estimate_table(
        self,
        caption: str,
        columns: Sequence[str],
        rows: Sequence[Row],
        text_columns: int = 1,
        note: str = "",
    ) -> Table:
        """Says under the table why any figure in it is undefined."""
        undefined = {
            (METRICS[e.metric].label, e.undefined)
            for row in rows
            for e in row
            if isinstance(e, Estimate) and e.undefined
        }
        reasons = self.say("tables.undefined", reasons=sorted(undefined)) if undefined else ""
        return Table(
            caption,
            columns,
            [list(map(cell, row)) for row in rows],
            text_columns,
            f"{note} {reasons}".strip(),
        )

    def metrics_table(self, caption: str, figures: Sequence[Estimate]) -> Table:
        """A row for each figure, beside its baseline."""
        rows: list[list[str | Estimate]] = [
            [self.heading(figure), figure, _baseline(figure)] for figure in figures
        ]
        width = 3 if any(row[2] for row in rows) else 2
        return self.estimate_table(
            caption,
            ["Metric", self.say("tables.estimate"), "Baseline"][:width],
            [row[:width] for row in rows],
        )


def _baseline(figure: Estimate) -> str:
    return "" if figure.baseline is None else formatting.number(figure.baseline, METRICS[figure.metric].style)


def cell(content: str | Cell | Estimate | None) -> Cell:
    if isinstance(content, Estimate):
        return Cell(wording.value(content), wording.interval(content).replace("%", ""))
    return content if isinstance(content, Cell) else Cell("–" if content is None else content)


def in_pairs(blocks: Iterable[Block]) -> Iterator[Block]:
    """Half-width figures go two to a row."""
    waiting: Figure | None = None
    for block in blocks:
        half = isinstance(block, Figure) and block.size == "half" and len(block.charts) == 1
        if waiting:
            yield Pair([waiting], [block]) if half else waiting
        if not half:
            yield block
        waiting = block if half and not waiting and isinstance(block, Figure) else None
    if waiting:
        yield waiting
