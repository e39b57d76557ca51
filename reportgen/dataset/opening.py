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
from reportgen.dataset.encoder import RowEncoder
from reportgen.dataset.groups.grouping import KeptCuts, PooledGroups, UnpooledGroups
from reportgen.dataset.inputs import open_sources
from reportgen.dataset.passes import Passes, Progress, Threads, aggregate_chunks, changed_error
from reportgen.dataset.plan import ROW_COLUMN, ColumnPlan
from reportgen.dataset.rows import Dataset, Facts, Fit, ModelFacts, RowCounts, Rows
from reportgen.dataset.scores import check_thresholds
from reportgen.dataset.screening import cases_of, filter_rows, screen
from reportgen.dataset.survey import Survey, check_candidates, check_totals, check_where, survey_chunk
from reportgen.dataset.texts import as_ids, hashes, is_missing
from reportgen.fitting.fit import check_fittable, fit_models


@dataclass(frozen=True)
class InMemoryDataset:
    facts: Facts
    rows: Rows

    def aggregate(self, summarize: Callable[[Rows], Summary]) -> Summary:
        return summarize(self.rows)


@dataclass(frozen=True)
class StreamedDataset:
    facts: Facts
    passes: Passes
    encoder: RowEncoder
    starts: tuple[int, ...]

    def aggregate(self, summarize: Callable[[Rows], Summary]) -> Summary:
        summaries = self.passes.each_part(partial(self.encoder.summarize, summarize, self.starts))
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
        yield _prepare(ColumnPlan(config, kept_cuts), table, progress, stack)


def _prepare(plan: ColumnPlan, table: object | None, progress: Progress | None, stack: ExitStack) -> Dataset:
    config = plan.config
    check_fittable(plan)
    passes, left_out, opened = open_sources(plan, table, progress, stack)
    survey, starts = _survey(passes, plan, left_out)
    classes = _classes(passes, plan, survey)
    cluster = ROW_COLUMN if survey.original_rows and survey.original_rows.repeats else config.cluster
    fits: Mapping[int, Fit] = {}
    if plan.formulas:
        fitted = fit_models(Chunk.joined(passes.runner.held or ()), plan, classes, cluster)
        plan, left_out, fits = plan.with_columns(fitted.columns), left_out + fitted.left_out, fitted.fits
        passes = Passes(Threads.holding(fitted.test), config)
        survey, starts = _survey(passes, plan, left_out)
    models = tuple(_model_facts(plan, survey, n, fits.get(n)) for n in range(len(plan.models)))
    encoder = RowEncoder(plan, classes, _groups(passes, plan, survey), cluster)
    counts, held = left_out + survey.rows, passes.runner.held
    rows = _all_rows(passes, encoder, survey.lines) if held else None
    facts = Facts(
        replace(counts, reasons={reason: n for reason, n in counts.reasons.items() if n}),
        survey.lines,
        classes.names,
        models,
        tuple(groups.grouping for groups in encoder.groups),
        cluster,
        _repeated_ids(held, plan, config.id) if held and config.id else None,
        tuple(dict.fromkeys(source.fingerprint() for source in opened)),
    )
    return StreamedDataset(facts, passes, encoder, starts) if rows is None else InMemoryDataset(facts, rows)


def _survey(passes: Passes, plan: ColumnPlan, left_out: RowCounts) -> tuple[Survey, tuple[int, ...]]:
    """The survey of all rows, and the used cases before each part."""
    config, survey, used = plan.config, None, []
    for part in passes.each_part(partial(aggregate_chunks, partial(survey_chunk, plan=plan))):
        survey = add(survey, part)
        used.append(part.rows.used if part else 0)
    if survey is None:
        raise config.origin.fault(("data",), "no usable rows: the file or query has columns, but no rows.")
    check_candidates(survey.candidates, config, ("data",))
    if survey.rows.filtered == survey.rows.read:
        check_where(passes, plan)
    check_totals(survey, left_out + survey.rows, config)
    return survey, (0, *accumulate(used))


def _classes(passes: Passes, plan: ColumnPlan, survey: Survey) -> Classes:
    try:
        return settle_classes(plan, survey.seen_labels.columns, survey.used_labels.columns)
    except LabelError as error:
        find = partial(_find_label, error, plan)
    passes.aggregate(find)
    raise changed_error(plan.config)


def _find_label(error: LabelError, plan: ColumnPlan, chunk: Chunk) -> None:
    error.raise_at_first(filter_rows(chunk, plan.source.where, plan.config.count)[0])


def _model_facts(plan: ColumnPlan, survey: Survey, n: int, fit: Fit | None) -> ModelFacts:
    assert survey.scores is not None
    model, columns, scores = plan.config.models[n], plan.models[n], survey.scores[n]
    probability = bool(columns.scores) and model.probability is not False and not scores.improbable
    if probability:
        check_thresholds(plan.config, n)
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


def _groups(passes: Passes, plan: ColumnPlan, survey: Survey) -> tuple[PooledGroups, ...]:
    drafts = dict(enumerate(groups.draft() for groups in survey.groups or ()))
    if uncounted := {n: draft for n, draft in drafts.items() if draft.tally is None}:
        drafts |= passes.aggregate(partial(_count_groups, uncounted, plan)) or {}
    return tuple(draft.pooled() for draft in drafts.values())


def _count_groups(
    drafts: dict[int, UnpooledGroups], plan: ColumnPlan, chunk: Chunk
) -> dict[int, UnpooledGroups]:
    used = screen(chunk, plan).used
    try:
        cases = cases_of(used, plan.config.count)
        return {n: draft.counted(used, cases) for n, draft in drafts.items() if used.size}
    except ValueError as unknown:
        raise changed_error(plan.config) from unknown


def _all_rows(passes: Passes, encoder: RowEncoder, lines: int) -> Rows:
    starts = [0] * len(passes.runner.held or ())
    batches = passes.each_part(partial(encoder.summarize, lambda rows: rows, starts))
    return Rows.gathered((rows for rows in batches if rows is not None), lines)


def _repeated_ids(chunks: Sequence[Chunk], plan: ColumnPlan, column: str) -> int:
    columns = (screen(chunk, plan).used.texts[column] for chunk in chunks)
    ordered = np.sort(np.concatenate([hashes(as_ids(ids))[~is_missing(ids)] for ids in columns]))
    return int(np.count_nonzero(ordered[1:] == ordered[:-1]))
