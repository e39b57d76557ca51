"""Search one half of the rows, test on the other, set aside what is shown, and search again."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.arrays import Floats, Ints
from reportgen.dataset.features.bins import Feature
from reportgen.dataset.rows import AnyRows, Dataset
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.evaluator import AnyEvaluator
from reportgen.evaluation.groups import FEWEST_ROWS
from reportgen.evaluation.row_errors import AnyRowErrors
from reportgen.evaluation.segments import signals
from reportgen.evaluation.segments.conditions import Condition, Segment, members
from reportgen.evaluation.segments.leaks import explained_classes, find_leaks
from reportgen.evaluation.segments.records import Fault, SegmentSearch, WeakSegment
from reportgen.evaluation.segments.sampling import Halves, halves, sampled
from reportgen.evaluation.segments.search import Evidence, Lead, Search
from reportgen.evaluation.segments.trial import Suspect, Trial
from reportgen.record import segments as stored
from reportgen.record.estimates import WHOLE
from reportgen.summaries.weights import Weights

MOST_SEGMENTS = 4
MOST_RIVALS = 3
FEWEST_CLUSTERS = 8  # in a segment, and beside it, among the tested rows
_SHARE_OF_ALARMS = 0.4  # of the run's rate of false alarms
_WORTH_A_TRIAL = 1.0  # the z of a lead's signal on the tested rows
_OWN_LEVEL_Z = 4.0
_NEARLY_ALL = 0.9
_SAY_IN_THE_CLASS = 0.03  # of the variation in the predicted class


def find_segments(
    evaluation: Evaluation, dataset: Dataset[AnyRows], evaluator: type[AnyEvaluator]
) -> SegmentSearch:
    facts, models = dataset.facts, evaluation.models[: 1 + MOST_RIVALS]
    errors = [evaluator.row_errors.of(model, position) for position, model in enumerate(models)]
    features = [feature.finer or feature for feature in facts.features]
    sample = sampled(dataset, evaluation.sizes[WHOLE], features, evaluation.config.seed)
    sample = replace(sample, models=sample.models[: len(models)])
    leaks = find_leaks(sample, facts)
    split = halves(sample, evaluation.config.seed)

    finder = _Finder(
        evaluation=evaluation,
        evaluator=evaluator,
        errors=errors,
        features=features,
        barred={leak.feature for leak in leaks},
    )
    faults = dict(finder.faults(split))
    return SegmentSearch(
        segments=list(_with_sizes(faults, dataset, features, errors[0])) if faults else [],
        leaks=leaks,
        features=len(facts.features) - len(leaks),
        searched_rows=len(split.searched),
        tested_rows=len(split.tested),
        is_sampled=len(sample) < facts.rows.used,
        too_few=not finder.can_search(split),
        threshold=errors[0].threshold,
    )


@dataclass(frozen=True, kw_only=True)
class _Finder:
    evaluation: Evaluation
    evaluator: type[AnyEvaluator]
    errors: Sequence[AnyRowErrors]  # of the model under review, and then of its rivals
    features: Sequence[Feature]
    barred: Collection[int]  # the features that may not be used

    @property
    def _fewest_rows(self) -> int:
        return max(FEWEST_ROWS, self.evaluation.config.min_group)

    def faults(self, split: Halves) -> Iterator[tuple[Segment, Fault]]:
        """It stops at the first round that shows nothing, so only that round can raise a false alarm."""
        for _ in range(MOST_SEGMENTS):
            found = next(self._shown(split), None) if self.can_search(split) else None
            if found is None:
                return
            yield found
            segment, _ = found
            split = Halves(searched=_without(segment, split.searched), tested=_without(segment, split.tested))

    def can_search(self, split: Halves) -> bool:
        return all(self._is_enough(half, times=2) for half in (split.searched, split.tested))

    def _is_enough(self, rows: AnyRows, *, times: int = 1) -> bool:
        has_clusters = rows.cluster is None or len(np.unique(rows.cluster)) >= times * FEWEST_CLUSTERS
        return has_clusters and len(rows) >= times * self._fewest_rows

    def _shown(self, split: Halves) -> Iterator[tuple[Segment, Fault]]:
        evaluation, tested = self.evaluation, split.tested
        searched = self._evidence(split.searched)
        leads = Search(
            features=self.features,
            codes=split.searched.features,
            evidence=searched,
            barred=self.barred,
        ).leads()
        labels = [searched.signals[lead.signal].label for lead in leads]
        trial = Trial(
            config=evaluation.config,
            facts=evaluation.facts,
            evaluator=self.evaluator,
            rows=tested,
            alpha=_SHARE_OF_ALARMS * (1 - evaluation.level),
            # Skill and bias, and each rival; once more where a lead is of one class.
            tests=(len(leads) + sum(label is not None for label in labels)) * (1 + len(self.errors)),
        )
        held_out = self._evidence(tested)
        for lead in leads:
            inside = members(lead.segment, tested.features)
            if held_out.z_of(inside)[lead.signal] < _WORTH_A_TRIAL:
                continue
            plain = replace(tested, features=(), models=())
            if not all(self._is_enough(plain.take(np.flatnonzero(side))) for side in (inside, ~inside)):
                continue
            if fault := trial.fault(self._suspect(lead, tested, held_out)):
                yield lead.segment, fault

    def _suspect(self, lead: Lead, tested: AnyRows, held_out: Evidence) -> Suspect:
        inside = members(lead.segment, tested.features)
        shown = {signal.shows: position for position, signal in enumerate(held_out.signals)}
        has_one_score = has_its_own_level = may_be_borderline = False
        if "fallback" in shown:
            has_one_score = bool(np.mean(held_out.excess[shown["fallback"]][inside] > 0) >= _NEARLY_ALL)
        if "level" in shown and tested.cluster is None:  # a signal takes the rows as independent
            has_its_own_level = bool(held_out.z_of(inside)[shown["level"]] >= _OWN_LEVEL_Z)
        if (classes := self.errors[0].bare_classes(tested)) is not None:
            may_be_borderline = any(_decides(tested.features[feature], classes) for feature in lead.features)
        return Suspect(
            inside=inside,
            label=held_out.signals[lead.signal].label,
            has_one_score=has_one_score,
            may_be_borderline=may_be_borderline,
            has_its_own_level=has_its_own_level,
        )

    def _evidence(self, rows: AnyRows) -> Evidence:
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight / rows.weight.mean()
        ours, *rivals = self.errors
        found = ours.signals(rows, weight)
        for rival in rivals:
            if rival.loss_kind == ours.loss_kind:
                found.append(signals.lost_to_rival(ours.losses(rows), rival.losses(rows), weight))
            else:
                found.append(signals.lost_to_rival(ours.mistakes(rows), rival.mistakes(rows), weight))
        return Evidence(found, weight, fewest_rows=self._fewest_rows)


def _decides(codes: Ints, classes: Ints) -> bool:
    """Whether a feature has a clear say in the predicted class."""
    explained, bins = explained_classes(codes, classes)
    return explained - bins / len(classes) > _SAY_IN_THE_CLASS


def _without(segment: Segment, rows: AnyRows) -> AnyRows:
    return rows.take(np.flatnonzero(~members(segment, rows.features)))


def _with_sizes(
    faults: dict[Segment, Fault], dataset: Dataset[AnyRows], features: Sequence[Feature], errors: AnyRowErrors
) -> Iterator[WeakSegment]:
    """Counted on all the rows, in one more pass."""
    *inside, (_, all_mass, all_errors) = dataset.aggregate(partial(_sizes, list(faults), features, errors))
    for (segment, fault), (cases, mass, mistakes) in zip(faults.items(), inside, strict=True):
        yield WeakSegment(
            conditions=[_described(condition, features) for condition in segment],
            fault=fault,
            rows=round(cases),
            share=float(mass / all_mass),
            share_of_errors=float(mistakes / all_errors) if all_errors else None,
        )


def _sizes(
    segments: Sequence[Segment], features: Sequence[Feature], errors: AnyRowErrors, rows: AnyRows
) -> Floats:
    """The cases, the mass and the mistakes of each segment, and then of all rows."""
    ones = np.ones(len(rows))
    mass = Weights.of(rows).mass
    mass = ones if mass is None else mass
    columns = [ones if rows.count is None else rows.count, mass, mass * errors.mistakes(rows)]
    assert rows.as_read is not None
    used = {condition.feature for segment in segments for condition in segment}
    codes = {feature: rows.as_read.codes(features[feature]) for feature in used}
    by_segment = [np.flatnonzero(members(segment, codes)) for segment in segments]
    inside = [[column[index].sum() for column in columns] for index in by_segment]
    return np.array([*inside, [column.sum() for column in columns]], float)


def _described(condition: Condition, features: Sequence[Feature]) -> stored.Condition:
    feature = features[condition.feature]
    first = feature.bins[condition.first]
    if first.kind == "missing":
        return stored.Condition(column=feature.name, missing=True)
    if first.kind == "category":
        return stored.Condition(column=feature.name, category=first.label)
    span = feature.span(condition.first, condition.last)
    return stored.Condition(
        column=feature.name,
        low=span.low,
        high=span.high,
        includes_low=span.includes_low,
        includes_high=span.includes_high,
    )
