"""Which rows are used: `where`, exclusions, and the values that no row may have."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.arrays import Bools, Ints
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.classes import MAX_SPELLINGS, too_many_classes
from reportgen.dataset.labels import label_key
from reportgen.dataset.plan import ColumnPlan, Kind
from reportgen.dataset.rows import RowCounts
from reportgen.dataset.texts import is_missing

MAX_CASES = 2**53  # the whole numbers that float64 holds


@dataclass(frozen=True)
class Screened:
    chosen: Chunk  # the rows that `where` keeps
    used: Chunk
    counts: RowCounts


def screen(chunk: Chunk, plan: ColumnPlan) -> Screened:
    count = plan.config.count
    chosen, counts = filter_rows(chunk, plan.source.where, count)
    blanks = (
        (reason, _blanks(chosen, kind, column, plan)) for (kind, column), reason in plan.required.items()
    )
    used, excluded = exclude(chosen, blanks, count)
    cases = total_cases(used, count)
    return Screened(chosen, used, counts + excluded + RowCounts(cases, cases, {}))


def filter_rows(chunk: Chunk, where: Mapping[str, str], count: str | None) -> tuple[Chunk, RowCounts]:
    """The rows that `where` keeps and that stand for a case, and the count of the others."""
    if count:
        _check_counts(chunk, count)
    keep = matching(chunk, where)
    if count:
        keep = chunk.numbers[count] != 0 if keep is None else keep & (chunk.numbers[count] != 0)
    if keep is None or keep.all():
        return chunk, RowCounts(0, 0, {})
    filtered = total_cases(chunk, count, ~keep)
    return chunk.take(np.flatnonzero(keep)), RowCounts(filtered, 0, {}, filtered=filtered)


def matching(chunk: Chunk, where: Mapping[str, str]) -> Bools | None:
    keep = None
    for column, wanted in where.items():
        labels = chunk.labels[column]
        matches = labels.spread(
            np.array([label_key(text) == label_key(wanted) for text in labels.texts], bool)
        )
        keep = matches if keep is None else keep & matches
    return keep


def exclude(
    chunk: Chunk, faults: Iterable[tuple[str, Bools | None]], count: str | None
) -> tuple[Chunk, RowCounts]:
    """The rows with no fault, and the others counted under their first.

    Every reason is listed, even with no rows, so that their order does not depend on the rows' order.
    """
    reasons: dict[str, int] = {}
    gone = None
    for reason, faulty in faults:
        reasons.setdefault(reason, 0)
        if faulty is not None and faulty.any():
            reasons[reason] += total_cases(chunk, count, faulty if gone is None else faulty & ~gone)
            gone = faulty if gone is None else gone | faulty
    kept = chunk if gone is None else chunk.take(np.flatnonzero(~gone))
    return kept, RowCounts(sum(reasons.values()), 0, reasons)


def cases_of(chunk: Chunk, count: str | None) -> Ints | None:
    """A row with a blank count, which will be excluded, is reported as one case."""
    return np.nan_to_num(chunk.numbers[count], nan=1).astype(np.int64) if count else None


def total_cases(chunk: Chunk, count: str | None, rows: Bools | None = None) -> int:
    cases = cases_of(chunk, count)
    if cases is None:
        return chunk.size if rows is None else int(np.count_nonzero(rows))
    return int((cases if rows is None else cases[rows]).sum(dtype=np.float64))


def _check_counts(chunk: Chunk, column: str) -> None:
    counts = chunk.numbers[column]
    if (wrong := (counts < 0) | (counts > np.floor(counts)) | (counts > MAX_CASES)).any():
        row = wrong.argmax()
        problem = f"the count {counts[row]:.15g} is not a whole number from 0 to {MAX_CASES:,}."
        raise chunk.fault(row, column, f"{problem} For sampling weights, use `weight` instead of `count`.")


def _blanks(chunk: Chunk, kind: Kind, column: str, plan: ColumnPlan) -> Bools | None:
    if kind == "text":
        return is_missing(chunk.texts[column])
    if kind == "number":
        return np.isnan(chunk.numbers[column])
    labels = chunk.labels[column]
    if len(labels.texts) > MAX_SPELLINGS:  # before the work on each of them
        raise too_many_classes(plan)
    blank = np.array([plan.vocabulary.read(text) is None for text in labels.texts], bool)
    return labels.spread(blank) if blank.any() else None
