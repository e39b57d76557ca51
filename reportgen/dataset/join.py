"""Adds the columns of the models that have files of their own, matched on `id`."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import Ints
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.model_columns import Column, column_of, own_key
from reportgen.dataset.plan import ColumnPlan, no_value_in
from reportgen.dataset.rows import RowCounts
from reportgen.dataset.screening import exclude, filter_rows, matching
from reportgen.dataset.shapes import reshaped
from reportgen.dataset.survey import candidates_in, check_candidates
from reportgen.dataset.texts import as_ids, distinct, is_missing, pick
from reportgen.messages import quote


def join_models(main: Chunk, files: Mapping[int, Chunk], plan: ColumnPlan) -> tuple[Chunk, RowCounts]:
    """The main rows that every file has, in their order, and the count of the rest on either side."""
    config = plan.config
    assert config.id is not None
    every_id = as_ids(main.texts[config.id])
    main, left_out = filter_rows(main, plan)
    main, ids, blank = _identified(main, plan, config.id, ("data",), config.count)
    left_out += blank
    files = dict(files)
    positions = {}  # of each main row in each file
    unknown_ids = []
    for n, source in plan.joined.items():
        kept = files[n]
        if source.where:
            kept = kept.take(np.flatnonzero(matching(kept, source.where)))
        files[n], own_ids, blank = _identified(kept, plan, config.id, ("models", n, "data"), count=None)
        left_out += blank
        positions[n] = _positions(ids, own_ids)
        _check_overlap(ids, own_ids, positions[n], plan, n)
        _check_truth(main, files[n], positions[n], plan)
        # An id that the main data's filter took is counted there.
        unknown_ids.append(pick(own_ids, np.flatnonzero(_positions(own_ids, every_id) < 0)))
    lacking = {f"no row for {config.models[n].name}": found < 0 for n, found in positions.items()}
    joined, unmatched = exclude(main, lacking.items(), config.count)
    matched = ~np.any(list(lacking.values()), axis=0)
    for n, found in positions.items():
        joined = _beside(joined, files[n].take(found[matched]), plan, n)
    unknown = len(pa.concat_arrays(unknown_ids).unique())  # an id that several files share is counted once
    left_out += unmatched + RowCounts(read=unknown, used=0, reasons={"no row in the main data": unknown})
    return joined, left_out


def _identified(
    chunk: Chunk, plan: ColumnPlan, column: str, key: tuple[str | int, ...], count: str | None
) -> tuple[Chunk, pa.StringArray, RowCounts]:
    """The rows that have an id, their ids, and the count of the others."""
    check_candidates(candidates_in(chunk), plan.config, key)
    chunk, blank = exclude(chunk, [(no_value_in(column), is_missing(chunk.texts[column]))], count)
    ids = as_ids(chunk.texts[column])
    different, codes = distinct(ids)
    if len(different) < len(ids):
        row = (codes != np.arange(len(ids))).argmax()
        raise chunk.fault(
            row,
            column,
            f"the id {quote(ids[row].as_py())} is repeated from {chunk.cell(int(codes[row]), column)}. "
            "To join a model's own data, each file needs one row for each id.",
        )
    return chunk, ids, blank


def _positions(ids: pa.StringArray, among: pa.StringArray) -> Ints:
    """Each id's position in `among`, or -1 where there is no match."""
    return np.asarray(pc.index_in(ids, among).fill_null(-1))


def _check_overlap(
    ids: pa.StringArray, own_ids: pa.StringArray, found: Ints, plan: ColumnPlan, n: int
) -> None:
    if len(ids) and (found < 0).all():
        example = f"such as {quote(own_ids[0].as_py())}" if len(own_ids) else "it has none"
        raise plan.config.origin.fault(
            ("models", n, "data"),
            f"none of its ids ({example}) is in the main data, whose ids look like {quote(ids[0].as_py())}. "
            "Check `id`, and that both files are of the same rows.",
        )


def _check_truth(main: Chunk, own: Chunk, found: Ints, plan: ColumnPlan) -> None:
    """Refuses a truth in the model's file that disagrees with the main data's."""
    rows = np.flatnonzero(found >= 0)
    if not all(own.has(column.name, column.kind) for column in plan.stored_truth):
        return
    main, own = reshaped(main, plan.truth_steps), reshaped(own, plan.truth_steps)
    for column in plan.truth:
        ours, theirs = main.only(column.name).take(rows), own.only(column.name).take(found[rows])
        differ = plan.task.truths_differ(ours, theirs, column.name, plan)
        if differ.any():
            row = int(differ.argmax())
            raise theirs.fault(
                row,
                column.name,
                f"{_shown(theirs, column, row)} disagrees with {_shown(ours, column, row)} for the same "
                f"id at {ours.cell(row, column.name)}. Check that `id` means the same in both files.",
            )


def _shown(chunk: Chunk, column: Column, row: int) -> str:
    if column.kind == "number":
        return str(chunk.numbers[column.name][row])
    if column.kind == "text":
        return quote(chunk.texts[column.name][row].as_py())
    labels = chunk.labels[column.name]
    return quote(labels.texts[labels.codes[row]])


def _beside(main: Chunk, own: Chunk, plan: ColumnPlan, n: int) -> Chunk:
    """The main rows with the nth model's columns from its own rows, which are in the same order."""
    config = plan.config
    labels = {own_key(config, n, name): column for name, column in own.labels.items()}
    texts = {own_key(config, n, name): column for name, column in own.texts.items() if name != config.id}
    numbers = {own_key(config, n, name): column for name, column in own.numbers.items()}
    keys = {*labels, *texts, *numbers}
    return replace(
        main,
        labels={**main.labels, **labels},
        texts={**main.texts, **texts},
        numbers={**main.numbers, **numbers},
        cell=lambda row, key: own.cell(row, column_of(key)) if key in keys else main.cell(row, key),
    )
