"""An own metric whose formula or function has changed is another metric, though it has the same name."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from reportgen.config import Config
from reportgen.metrics.arithmetic import FormulaError, written_out
from reportgen.record.results import Results


def without_redefined(results: Results, config: Config) -> Results:
    """An earlier run's results, less the estimates of own metrics that meant something else then."""
    then = results.provenance.config.get("metrics", {})
    now = config.origin.document.get("metrics", {})
    changed = {name for name in then if _definition(name, then) != _definition(name, now)}
    if not changed:
        return results
    return replace(results, metrics=[one for one in results.metrics if one.metric not in changed])


def _definition(name: str, declared: Mapping[str, Mapping[str, Any]]) -> object:
    """What decides a metric's values. Spaces, aliases, its label and its direction do not."""
    if name not in declared:
        return None
    if "function" in declared[name]:
        return declared[name]["function"], declared[name].get("on")
    formulas = {other: own["formula"] for other, own in declared.items() if "formula" in own}
    try:
        arithmetic = written_out(name, formulas)
    except FormulaError:
        return None
    return arithmetic, [_definition(used, declared) for used in arithmetic.names]
