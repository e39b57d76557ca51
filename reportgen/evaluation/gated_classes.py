"""The classes that have come or gone since the run or sample that a `class: each` gate compares with."""

from reportgen.config import Gate
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.sample_gates import earlier_sample
from reportgen.record.estimates import Key
from reportgen.record.gates import for_class, is_for_each_class
from reportgen.record.previous import Reference
from reportgen.record.run import class_named


def new_classes(evaluation: Evaluation, gate: Gate) -> tuple[str, ...]:
    """Under `class: each`, those for which the earlier run or sample has no estimate."""
    config, classes = evaluation.config, evaluation.facts.classes
    if not is_for_each_class(gate, classes):
        return ()
    if sample := earlier_sample(evaluation, gate):
        return tuple(label for label in classes if not sample.estimate("prevalence", label=label).value)
    run = evaluation.history.references.get(gate, Reference()).run
    if run is None:
        return ()
    metric = evaluation.metrics[gate.metric]
    return tuple(label for label in classes if not run.address_for(for_class(gate, label), metric, config))


def missing_classes(evaluation: Evaluation, gate: Gate) -> tuple[str, ...]:
    """Under `class: each`, those that the earlier run had rows of, and that are gone."""
    classes = evaluation.facts.classes
    run = evaluation.history.references.get(gate, Reference()).run
    if run is None or not is_for_each_class(gate, classes):
        return ()
    gone = [label for label in run.results.classes if class_named(label, classes) not in classes]
    shares = {label: run.estimates.get(None, Key("prevalence", label=label)) for label in gone}
    return tuple(label for label, share in shares.items() if share and share.value)
