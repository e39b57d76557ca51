"""Opens the data of a config: reads it once for the facts, then hands on its rows as often as asked."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import accumulate
from typing import cast

import numpy as np

from reportgen.arrays import Summary, add
from reportgen.config.settings import Config
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import Classes, LabelError, settle_classes
from reportgen.dataset.coding import Coding
from reportgen.dataset.groups.grouping import Draft, Groups, KeptCuts
from reportgen.dataset.inputs import open_sources
from reportgen.dataset.layout import ROW_COLUMN, Layout
from reportgen.dataset.passes import Passes, Progress, Threads, aggregate_chunks, changed_error
from reportgen.dataset.rows import Dataset, Facts, Fit, ModelFacts, RowCounts, Rows
from reportgen.dataset.scores import check_thresholds
from reportgen.dataset.screening import cases_of, choose, screen
from reportgen.dataset.survey import Survey, check_candidates, check_totals, check_where, survey_chunk
from reportgen.dataset.texts import as_ids, hashes, is_missing
from reportgen.fitting.fit import check_fittable, fit_models


@dataclass(frozen=True)
class Held:
    facts: Facts
    rows: Rows

    def aggregate(self, summarize: Callable[[Rows], Summary]) -> Summary:
        return summarize(self.rows)


@dataclass(frozen=True)
class Streamed:
    facts: Facts
    passes: Passes
    coding: Coding
    starts: tuple[int, ...]

    def aggregate(self, summarize: Callable[[Rows], Summary]) -> Summary:
        summaries = self.passes.each_part(partial(self.coding.summarize, summarize, self.starts))
        return cast(Summary, reduce(add, summaries, None))


@contextmanager
def open_dataset(
    config: Config,
    table: object | None = None,
    progress: Progress | None = None,
    kept_cuts: KeptCuts | None = None,
) -> Iterator[Dataset]:
    """Reads the config's data once, for its facts, and keeps it open for further passes.

    `table` stands in for the config's data. `progress` gets a pass's lines so far, and their total.
    A slice that is named in `kept_cuts` is cut exactly so: a column with no entry there is not banded.
    """
    with ExitStack() as stack:
        yield _prepare(Layout(config, kept_cuts), table, progress, stack)


def _prepare(layout: Layout, table: object | None, progress: Progress | None, stack: ExitStack) -> Dataset:
    config = layout.config
    check_fittable(layout)
    passes, aside, opened = open_sources(layout, table, progress, stack)
    survey, starts = _survey(passes, layout, aside)
    classes = _classes(passes, layout, survey)
    cluster = ROW_COLUMN if survey.original_rows and survey.original_rows.repeats else config.cluster
    fits: Mapping[int, Fit] = {}
    if layout.formulas:
        fitted = fit_models(Chunk.joined(passes.runner.held or ()), layout, classes, cluster)
        layout, aside, fits = layout.with_columns(fitted.columns), aside + fitted.aside, fitted.fits
        passes = Passes(Threads.holding(fitted.test), config)
        survey, starts = _survey(passes, layout, aside)
    models = tuple(_model_facts(layout, survey, n, fits.get(n)) for n in range(len(layout.models)))
    coding = Coding(layout, classes, _groups(passes, layout, survey), cluster)
    counts, held = aside + survey.rows, passes.runner.held
    rows = _all_rows(passes, coding, survey.lines) if held else None
    facts = Facts(
        replace(counts, reasons={reason: n for reason, n in counts.reasons.items() if n}),
        survey.lines,
        classes.names,
        models,
        tuple(groups.grouping for groups in coding.groups),
        cluster,
        _repeated_ids(held, layout, config.id) if held and config.id else None,
        tuple(dict.fromkeys(source.fingerprint() for source in opened)),
    )
    return Streamed(facts, passes, coding, starts) if rows is None else Held(facts, rows)


def _survey(passes: Passes, layout: Layout, aside: RowCounts) -> tuple[Survey, tuple[int, ...]]:
    """The survey of all rows, and the used cases before each part."""
    config, survey, used = layout.config, None, []
    for part in passes.each_part(partial(aggregate_chunks, partial(survey_chunk, layout=layout))):
        survey = add(survey, part)
        used.append(part.rows.used if part else 0)
    if survey is None:
        raise config.origin.fault(("data",), "no usable rows: the file or query has columns, but no rows.")
    check_candidates(survey.candidates, config, ("data",))
    if survey.rows.filtered == survey.rows.read:
        check_where(passes, layout)
    check_totals(survey, aside + survey.rows, config)
    return survey, (0, *accumulate(used))


def _classes(passes: Passes, layout: Layout, survey: Survey) -> Classes:
    try:
        return settle_classes(layout, survey.seen_labels.columns, survey.used_labels.columns)
    except LabelError as error:
        find = partial(_find_label, error, layout)
    passes.aggregate(find)
    raise changed_error(layout.config)


def _find_label(error: LabelError, layout: Layout, chunk: Chunk) -> None:
    error.raise_at_first(choose(chunk, layout.source.where, layout.config.count)[0])


def _model_facts(layout: Layout, survey: Survey, n: int, fit: Fit | None) -> ModelFacts:
    assert survey.scores is not None
    model, columns, scores = layout.config.models[n], layout.models[n], survey.scores[n]
    probability = bool(columns.scores) and model.probability is not False and not scores.improbable
    if probability:
        check_thresholds(layout.config, n)
    has_prediction = columns.prediction is not None
    return ModelFacts(
        name=model.name,
        has_scores=bool(columns.scores),
        has_prediction=has_prediction,
        probability=probability,
        single_precision=bool(scores.single_precision),
        fit=fit,
        score_range=(scores.range.least, scores.range.greatest) if scores.range else None,
    )


def _groups(passes: Passes, layout: Layout, survey: Survey) -> tuple[Groups, ...]:
    drafts = dict(enumerate(groups.draft() for groups in survey.groups or ()))
    if uncounted := {n: draft for n, draft in drafts.items() if draft.tally is None}:
        drafts |= passes.aggregate(partial(_count_groups, uncounted, layout)) or {}
    return tuple(draft.pooled() for draft in drafts.values())


def _count_groups(drafts: dict[int, Draft], layout: Layout, chunk: Chunk) -> dict[int, Draft]:
    used = screen(chunk, layout).used
    try:
        cases = cases_of(used, layout.config.count)
        return {n: draft.counted(used, cases) for n, draft in drafts.items() if used.size}
    except ValueError as unknown:
        raise changed_error(layout.config) from unknown


def _all_rows(passes: Passes, coding: Coding, lines: int) -> Rows:
    starts = [0] * len(passes.runner.held or ())
    batches = passes.each_part(partial(coding.summarize, lambda rows: rows, starts))
    return Rows.gathered((rows for rows in batches if rows is not None), lines)


def _repeated_ids(chunks: Sequence[Chunk], layout: Layout, column: str) -> int:
    columns = (screen(chunk, layout).used.texts[column] for chunk in chunks)
    ordered = np.sort(np.concatenate([hashes(as_ids(ids))[~is_missing(ids)] for ids in columns]))
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
