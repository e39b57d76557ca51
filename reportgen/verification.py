"""Whether stored results still follow from their config and data."""

import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reportgen import pipeline
from reportgen.config import load_config
from reportgen.errors import ReportgenError
from reportgen.report.results import results

_WORDS = ("title", "provenance")  # may change between runs and releases while the numbers stand
_ADDRESS = ("name", "code", "model", "versus", "metric", "threshold", "class", "average", "slice", "group")


def differences(
    config: Path, stored_path: Path, data: str | None, progress: pipeline.Progress | None
) -> list[str]:
    try:
        stored = json.loads(stored_path.read_bytes())
        record = stored["provenance"]
        overrides, through = [str(item) for item in record["overrides"]], str(record["history_through"] or "")
        hashes = [str(source["sha256"]) for source in record["data"]]
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        fix = "Save the PDF's attachment of that name." if stored_path.suffix == ".pdf" else "Check the path."
        raise ReportgenError(
            f"{stored_path}: cannot be read as a results.json of reportgen. {fix}"
        ) from error
    overrides = [item for item in overrides if not (data and item.startswith("data.path="))]
    report = pipeline.analyze(load_config(config, data=data, overrides=overrides), None, progress, through)
    sources = report.evaluation.facts.sources
    changed = [
        f"{s.name}: the data is not the same (SHA-256 {s.sha256[:12]}…)"
        for s in sources
        if s.sha256 not in hashes
    ]
    now = {key: value for key, value in results(report).items() if key not in _WORDS}
    now["findings"] = [
        {"code": finding["code"], "severity": finding["severity"]} for finding in now["findings"]
    ]
    numbers = sorted(_differing("", stored, now), key=_rank)
    return [*changed, *(numbers or ["Every number is the same."] * bool(changed))]


def _rank(difference: str) -> int:
    """The verdict and the rows come first, then the estimates, then their details."""
    place = difference.partition(": ")[0]
    if place.startswith(("passed", "rows")) or place.endswith(".status"):
        return 0
    return 1 if place.startswith("metrics") and place.endswith(".value") else 2


def _differing(place: str, then: Any, now: Any) -> Iterator[str]:
    if isinstance(now, dict) and isinstance(then, dict):
        for key in now:
            yield from _differing(f"{place}.{key}".lstrip("."), then.get(key, "missing"), now[key])
    elif isinstance(now, list) and isinstance(then, list):
        old, new = _by_address(then), _by_address(now)
        for address in {**old, **new}:
            if address in old and address in new:
                yield from _differing(f"{place}[{address}]", old[address], new[address])
            else:
                yield f"{place}[{address}]: {'is gone' if address in old else 'is new'}"
    elif not _same(then, now):
        yield f"{place}: was {json.dumps(then)[:80]}, is {json.dumps(now)[:80]}"


def _by_address(items: Sequence[Any]) -> dict[str, Any]:
    addressed: dict[str, Any] = {}
    for index, item in enumerate(items):
        address = (
            " ".join(str(item[key]) for key in _ADDRESS if item.get(key) is not None)
            if isinstance(item, dict)
            else ""
        )
        addressed[address if address and address not in addressed else f"{address} {index}".strip()] = item
    return addressed


def _same(then: Any, now: Any) -> bool:
    """To nine digits, since sums round differently on other processors."""
    if isinstance(now, float) and isinstance(then, int | float):
        return math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-14)
    return bool(then == now)
