"""The files that programs and spreadsheets read."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from reportgen.evaluation.evaluation import Evaluation

CURVE_COLUMNS = ("model", "curve", "series", "threshold", "x", "y", "lower", "upper")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_json = partial(json.dumps, ensure_ascii=False, allow_nan=False)


def results_json(results: Mapping[str, Any]) -> bytes:
    """One record a line, so that it can be read and diffed."""

    def entry(value: Any) -> str:
        records = isinstance(value, list) and value and isinstance(value[0], dict)
        return "[\n  " + ",\n  ".join(map(_json, value)) + "\n ]" if records else _json(value)

    return (
        "{\n" + ",\n".join(f" {_json(key)}: {entry(value)}" for key, value in results.items()) + "\n}\n"
    ).encode()


def curve_records(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    for model in evaluation.models:
        for curve in model.curves:
            arrays = (curve.thresholds, curve.x, curve.y, curve.lower, curve.upper)
            columns = ([math.nan] * len(curve.x) if array is None else array.tolist() for array in arrays)
            for point in zip(*columns, strict=True):
                numbers = (number if math.isfinite(number) else None for number in point)
                yield dict(zip(CURVE_COLUMNS, (model.name, curve.name, curve.series, *numbers), strict=True))


def table_csv(columns: Sequence[str], records: Sequence[Mapping[str, Any]]) -> bytes:
    def inert(value: Any) -> Any:
        """A leading apostrophe is how a spreadsheet is told that text is not a formula."""
        risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
        return f"'{value}" if risky else value

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([inert(record[column]) for column in columns] for record in records)
    return text.getvalue().encode()
