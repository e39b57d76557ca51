"""The columns that use cases name: amounts of money, and what divides the rows into queues."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from reportgen.arrays import Bools
from reportgen.config.settings import Config
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.groups.periods import period_of
from reportgen.dataset.groups.rules import ByPeriod
from reportgen.dataset.labels import Vocabulary
from reportgen.dataset.texts import as_ids
from reportgen.sources.texts import hashes

_PERIODS = ("day", "week", "month", "quarter")


def may_be_a_period(per: str, config: Config) -> bool:
    """Whether `time` stands in for a column of this name, should the data have none."""
    return config.time is not None and per in _PERIODS


def queue_column(chunk: Chunk, per: str, config: Config) -> str:
    """The column that a use case's `per` is read from."""
    return per if per in chunk.texts or config.time is None else config.time.column


def queue_keys(chunk: Chunk, config: Config, calendar: ByPeriod | None) -> Iterator[NDArray[np.uint64]]:
    """For each of `Config.queue_columns`, a number that the rows of one queue share."""
    for per in config.queue_columns:
        column = queue_column(chunk, per, config)
        if calendar and column == calendar.time.column and per in _PERIODS:
            _, period_of_date = np.unique(
                [period_of(day, per) for day in calendar.dates], return_inverse=True
            )
            yield period_of_date.astype(np.uint64)[calendar.date_rows(chunk.texts[column])]
        else:
            yield hashes(as_ids(chunk.texts[column]))


def needing_amount(chunk: Chunk, column: str, config: Config, vocabulary: Vocabulary) -> Bools:
    """The rows whose amount counts. A loss, say, is often left blank where there was none."""

    if config.truth not in chunk.labels or vocabulary.positive is None:
        return np.ones(chunk.size, bool)
    positive = chunk.labels[config.truth].apply(vocabulary.is_positive, bool)
    keys = [key for case in config.use_cases for key, name in case.amount_columns.items() if name == column]
    needing: Bools = np.any([~positive if key == ("costs", "fp") else positive for key in keys], axis=0)
    return needing
