"""Faults in `terms`. A key that names nothing would leave a report in the wrong words, with no sign of it."""

import re
from collections.abc import Sequence
from itertools import combinations

from reportgen.config import Config
from reportgen.config.checks.common import Faults
from reportgen.config.values import METRIC_ALIASES
from reportgen.messages import closest, listing, quote
from reportgen.metrics import metrics_of
from reportgen.report.terms import ROW_KEYS, plural_of
from reportgen.sources.names import name_key
from reportgen.sources.paths import readings

_LOOKS_PLURAL = re.compile(r"[^sui]s$")


def check_terms(config: Config, columns: Sequence[str]) -> None:
    """`columns` are all that the data has."""
    if config.terms:
        for key, message in (*_of_the_row(config), *_of_names(config, columns)):
            raise config.origin.fault(key, message)


def _of_the_row(config: Config) -> Faults:
    row = config.terms.get("row")
    if row is None and "rows" in config.terms:
        yield ("terms", "rows"), "is the plural of `row`. Give that too, as in `row: patient`."
    if row and "rows" not in config.terms and _LOOKS_PLURAL.search(row) and plural_of(row) != row:
        fix = "Write the word for one row or, if this is it, give its plural in `rows`."
        yield ("terms", "row"), f"{quote(row)} looks like a plural. {fix}"


def _of_names(config: Config, columns: Sequence[str]) -> Faults:
    metrics = [*metrics_of(config), *METRIC_ALIASES]
    # One-hot columns share a name as the truth, and a queue may be per period.
    named = [name for name in (*columns, config.truth, *config.queue_columns) if name.strip()]
    column_keys = set(map(name_key, named))
    for key in config.terms:
        is_column = any(name_key(column) in column_keys for column, _ in readings(key))
        if not (is_column or key in ROW_KEYS or key in metrics):
            otherwise = f"The columns are {listing(map(quote, filter(str.strip, columns)))}."
            fix = closest(key, [*ROW_KEYS, *metrics, *named]) or otherwise
            yield ("terms", key), f"is not `row`, a metric or a column. {fix}"
    for first, second in combinations(config.terms, 2):
        is_same_metric = METRIC_ALIASES.get(first, first) == METRIC_ALIASES.get(second, second)
        if is_same_metric and config.terms[first] != config.terms[second]:
            yield ("terms", second), f"{quote(first)} and {quote(second)} are the same metric. Keep one."
