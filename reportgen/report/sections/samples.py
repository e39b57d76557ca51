"""Each model on each sample."""

from collections.abc import Iterator, Sequence

from reportgen import formatting
from reportgen.evaluation.details import Detail
from reportgen.evaluation.samples import PER_ROWS, Followed, Samples
from reportgen.report.answers import samples as answer
from reportgen.report.blocks import Block, Cell, Heading, Table, Text
from reportgen.report.report import Content, Report, Row
from reportgen.report.sections import sample_charts
from reportgen.review.runs import shift_of
from reportgen.review.samples import is_a_loss

_MOST_COLUMNS = 3  # of samples; with more, each figure's table would not fit across the page
_MOST_MODELS_DRAWN = 3


def blocks(report: Report) -> Iterator[Block]:
    samples, models = report.evaluation.samples, report.evaluation.models
    if samples is None or not samples.earlier:
        return
    yield Text(f"{answer.sentence(report)} {_introduction(report, samples)}")
    yield _rows(report, samples)
    yield sample_charts.overview(report, samples)
    for position, model in enumerate(models):
        if len(models) > 1:
            yield Heading(model.name)
        yield from _tables(report, samples, model)
        if position < _MOST_MODELS_DRAWN:
            yield from sample_charts.overlaid(report, samples, position)


def _introduction(report: Report, samples: Samples) -> str:
    config = report.evaluation.config
    return report.say(
        "samples.introduction",
        judged=samples.judged,
        frozen=[(case.name, sample) for case in config.use_cases if (sample := config.chosen_on(case))],
        queues=[case.name for case in config.use_cases if case.top],
        fitted_on=samples.names[0] if any(model.fit for model in config.models) else None,
        apart=[]
        if samples.facts.overlaps
        else list(dict.fromkeys(filter(None, [config.id, config.cluster]))),
        in_full=samples.facts.searched_in_full,
    )


def _rows(report: Report, samples: Samples) -> Table:
    statistics, clustered = report.task.group_statistics, report.evaluation.clusters is not None
    rows: list[Row] = []
    for settings, sample in zip(report.evaluation.config.samples, samples.evaluations.values(), strict=True):
        source = sample.facts.sources[0].name if settings.data else ""
        rows.append(
            [
                Cell(
                    settings.name, detail=report.say("samples.selection", source=source, where=settings.where)
                ),
                formatting.count(sample.facts.rows.used),
                formatting.count(sample.facts.rows.excluded),
                *([formatting.count(sample.clusters) if sample.clusters else None] if clustered else []),
                *(sample.estimates[None, key] for key in statistics),
            ]
        )
    columns = ["Sample", "Rows", "Excluded", *(["Clusters"] if clustered else [])]
    columns += [report.metric(key).label for key in statistics]
    return report.estimate_table(report.say("tables.samples"), columns, rows)


def _tables(report: Report, samples: Samples, model: Detail) -> Iterator[Table]:
    """The earlier samples a few at a time, each beside the judged one."""
    at_a_time = _MOST_COLUMNS - 1
    for start in range(0, len(samples.earlier), at_a_time):
        yield _table(report, samples, model, samples.earlier[start : start + at_a_time])


def _table(report: Report, samples: Samples, model: Detail, earlier: Sequence[str]) -> Table:
    shown, followed = [*earlier, samples.judged], samples.followed[model.name]

    def row(figure: Followed) -> Row:
        estimates = [figure.by_sample[name] for name in shown]
        return [_label(report, figure), *estimates, *(_gap(report, figure, name) for name in earlier)]

    rows = [row(figure) for figure in followed if figure.use_case is None]
    shifts: list[Content] = [_psi(report, samples, model, name) for name in earlier]
    rows.append([report.say("samples.psi", of=model.outputs_are), *[""] * len(shown), *shifts])
    rows += [row(figure) for figure in followed if figure.use_case is not None]
    return report.estimate_table(
        report.say("tables.sample_gaps", model=model.name, judged=samples.judged),
        ["Metric", *shown, *(report.say("samples.gap_column", sample=name) for name in earlier)],
        rows,
        note=report.say("samples.note", any_strong=any(_is_strong(cell) for row in rows for cell in row)),
    )


def _is_strong(content: Content) -> bool:
    return isinstance(content, Cell) and content.style == "strong"


def _label(report: Report, figure: Followed) -> Cell:
    estimate = figure.judged
    label = report.heading(estimate, threshold=figure.use_case is None)
    if report.metric(estimate).grows_with_rows:
        label = report.say("samples.per_rows", label=label, rows=PER_ROWS)
    if figure.use_case is None:
        return Cell(label)
    choice = next(
        c for c in report.evaluation.choices if (c.model, c.name) == (estimate.model, figure.use_case)
    )
    return Cell(label, detail=report.say("samples.use_case", choice=choice))


def _gap(report: Report, figure: Followed, sample: str) -> Cell:
    gap, metric = figure.gaps[sample], figure.judged.metric
    return Cell(
        report.say.gap(gap, metric),
        detail=report.say.gap_interval(gap, metric),
        style="strong" if is_a_loss(report.evaluation, figure.tests.get(sample)) else "",
    )


def _psi(report: Report, samples: Samples, model: Detail, sample: str) -> Cell:
    shift = samples.shifts[model.name, sample, samples.judged]
    return Cell(
        formatting.score(shift.psi),
        detail=report.say("samples.noise", shift=shift),
        style="strong" if shift_of(shift) == "large" else "",
    )
