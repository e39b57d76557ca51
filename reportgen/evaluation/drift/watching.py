"""Sets the judged rows against the first sample, the previous run, and any sample that did better."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import filterfalse

import numpy as np

from reportgen.dataset.features.bins import Feature
from reportgen.dataset.features.columns import FeatureColumns
from reportgen.dataset.rows import AlteredDataset, AnyRows, Dataset
from reportgen.evaluation.changes import Change, change
from reportgen.evaluation.drift import mix
from reportgen.evaluation.drift.profiles import BUCKETS, profile_features
from reportgen.evaluation.drift.segment import ChangedSegment, changed_segment
from reportgen.evaluation.drift.shifts import FeatureShift, feature_shifts
from reportgen.evaluation.evaluation import Evaluation
from reportgen.evaluation.evaluator import AnyEvaluator
from reportgen.evaluation.groups import worsening
from reportgen.evaluation.row_errors import AnyRowErrors
from reportgen.evaluation.samples import moved
from reportgen.record.estimates import Estimate
from reportgen.record.lookup import Estimates, standard_error
from reportgen.record.stability import FeatureProfiles, Stability

_MOST_MATCHED = 20  # features


@dataclass(frozen=True, kw_only=True)
class Split:
    """A figure's change, as the part that the mix of cases made and the part on like cases."""

    whole: Change
    worse: bool
    like: Change  # today's rows in the earlier mix, minus the earlier rows
    mix: float  # the rest
    mix_error: float  # its standard error
    segment: ChangedSegment | None  # for the model under review


@dataclass(frozen=True, kw_only=True)
class Movement:
    """The judged rows against those of one earlier sample or run."""

    sample: str | None  # None for the previous run
    shifts: Sequence[FeatureShift]  # the largest first
    matched: Sequence[FeatureShift] = ()  # those that like cases are alike in, the most telling first
    unmatched: Sequence[FeatureShift] = ()  # those that moved too far for that
    splits: Sequence[Split] = ()  # of the changes that are beyond chance
    gone: Sequence[str] = ()  # the previous run's features that this one lacks
    added: Sequence[str] = ()  # and the reverse

    def stability(self) -> list[Stability]:
        return [
            Stability(
                column=shift.feature.name,
                psi=shift.psi,
                noise=shift.noise,
                p_adjusted=shift.p_adjusted,
                versus=self.sample or "previous",
            )
            for shift in self.shifts
        ]


def with_movements(
    evaluation: Evaluation, datasets: Sequence[Dataset[AnyRows]], evaluator: type[AnyEvaluator]
) -> Evaluation:
    """`datasets` has the rows of each sample, or those of the one evaluation."""
    errors = evaluator.row_errors.of(evaluation.model)
    judged = _Judged(evaluation=evaluation, dataset=datasets[-1], evaluator=evaluator, errors=errors)
    return replace(
        evaluation,
        movements=[*_since_samples(judged, datasets), *_since_previous_run(judged)],
        feature_profiles=judged.profiles if evaluation.config.history and evaluation.facts.features else None,
    )


@dataclass(frozen=True, kw_only=True)
class _Judged:
    """The judged rows, in the bins of whatever they are set against."""

    evaluation: Evaluation
    dataset: Dataset[AnyRows]
    evaluator: type[AnyEvaluator]
    errors: AnyRowErrors

    @cached_property
    def profiles(self) -> FeatureProfiles:
        return profile_features(self.dataset, self.errors, self.evaluation)

    def against(self, before: FeatureProfiles, changes: Sequence[Change], sample: str | None) -> Movement:
        """`changes` are those to split."""
        evaluation, features = self.evaluation, self.dataset.facts.features
        shifts = feature_shifts(features, before, self.profiles, evaluation)
        if not changes:
            return Movement(sample=sample, shifts=shifts)

        shown = [shift for shift in shifts if shift.p_adjusted < 1 - evaluation.level]
        wanted = sorted(filter(mix.can_be_matched, shown), key=_bearing, reverse=True)[:_MOST_MATCHED]
        factors = mix.matching_factors(evaluation, self.dataset, wanted)
        matched = wanted[: len(factors)]
        unmatched = [*filterfalse(mix.can_be_matched, shown), *wanted[len(matched) :]]
        splits = self._splits(before, changes, mix.reweighted(self.dataset, factors) if factors else None)
        return Movement(
            sample=sample, shifts=shifts, matched=matched, unmatched=unmatched, splits=list(splits)
        )

    def _splits(
        self, before: FeatureProfiles, changes: Sequence[Change], reweighted: Dataset[AnyRows] | None
    ) -> Iterator[Split]:
        evaluation = self.evaluation
        profiles, alike = self.profiles, None
        if reweighted:
            profiles = profile_features(reweighted, self.errors, evaluation)
            alike = mix.measured_again(evaluation, reweighted, self.evaluator)
        find_segment = partial(
            changed_segment,
            self.dataset.facts.features,
            before,
            profiles,
            min_group=evaluation.config.min_group,
            units=min(evaluation.clusters or BUCKETS, BUCKETS),
        )
        reviewed = [one for one in changes if one.now.model == evaluation.model.name]
        directions = {_is_worse(one, evaluation) for one in reviewed}
        segments = {worse: find_segment(worse=worse) for worse in directions}
        for whole in changes:
            now = whole.now if alike is None else _counterpart(whole.now, alike, evaluation)
            if now is None or now.value is None or whole.now.value is None:
                continue
            # Where the mix has no bearing, weights only add noise, and the variances differ by the mix's.
            reweighted_error, error = (standard_error(one, evaluation.level) for one in (now, whole.now))
            worse = _is_worse(whole, evaluation)
            yield Split(
                whole=whole,
                worse=worse,
                like=change(now, whole.then, level=evaluation.level, then_level=evaluation.level),
                mix=whole.now.value - now.value,
                mix_error=float(np.sqrt(np.maximum(reweighted_error**2 - error**2, 0))),
                segment=segments[worse] if whole in reviewed else None,
            )


def _counterpart(now: Estimate, alike: Estimates, evaluation: Evaluation) -> Estimate | None:
    """The estimate in the earlier mix. Where a total is compared for so many rows, so is its counterpart."""
    found, as_measured = alike.get(now.model, now.key), evaluation.estimates[now.model, now.key]
    if found and now.value and as_measured.value:
        return moved(found, times=now.value / as_measured.value)
    return found


def _is_worse(found: Change, evaluation: Evaluation) -> bool:
    assert found.now.value is not None and found.then.value is not None
    return worsening(evaluation.metrics[found.now.metric], found.now.value, found.then.value) > 0


def _bearing(shift: FeatureShift) -> float:
    """How much the feature's shift alone moves the mean error (Kitagawa, 1955)."""
    before, now = np.array(shift.before.shares), np.array(shift.now.shares)
    errors = np.where(now > 0, shift.now.errors, now @ shift.now.errors)
    return round(abs(float((now - before) @ errors)) / (float(now @ errors) or 1), 9)


def _shown(changes: Sequence[Change | None], evaluation: Evaluation) -> list[Change]:
    """Those changes in a model's quality that are beyond chance."""
    return [
        found
        for found in changes
        if found and found.p_adjusted is not None and found.p_adjusted < 1 - evaluation.level
        if evaluation.metrics[found.now.metric].better
    ]


def _since_samples(judged: _Judged, datasets: Sequence[Dataset[AnyRows]]) -> Iterator[Movement]:
    evaluation, samples = judged.evaluation, judged.evaluation.samples
    if samples is None or not evaluation.facts.features:
        return
    figures = [figure for of_model in samples.followed.values() for figure in of_model]
    for name, dataset in zip(samples.earlier, datasets, strict=False):
        gaps = _shown([figure.tests.get(name) for figure in figures], evaluation)
        losses = [gap for gap in gaps if _is_worse(gap, evaluation)]
        if losses or name == samples.names[0]:
            before = profile_features(dataset, judged.errors, samples.evaluations[name])
            yield judged.against(before, losses, sample=name)


def _since_previous_run(judged: _Judged) -> Iterator[Movement]:
    evaluation, previous = judged.evaluation, judged.evaluation.history.previous
    before = previous.results.feature_profiles if previous else None
    if before is None:
        return
    facts = judged.dataset.facts
    features = tuple(
        Feature.of(one.column, one.binning) for one in before.features if one.column in facts.feature_columns
    )
    if not features:
        return
    errors = judged.errors
    if None not in (errors.threshold, before.threshold):  # mistakes are comparable only at one threshold
        errors = replace(errors, threshold=before.threshold)
    dataset = AlteredDataset(replace(facts, features=features), judged.dataset, partial(_recoded, features))
    recoded = replace(judged, dataset=dataset, errors=errors)
    movement = recoded.against(before, _shown(evaluation.changes, evaluation), sample=None)
    is_listed = FeatureColumns(evaluation.config).listed  # a column that was taken off the list is no news
    earlier = [one.column for one in before.features]
    yield replace(
        movement,
        gone=[] if is_listed else [column for column in earlier if column not in facts.feature_columns],
        added=[feature.name for feature in facts.features if feature.name not in earlier],
    )


def _recoded(features: Sequence[Feature], rows: AnyRows) -> AnyRows:
    """In the bins of these features."""
    assert rows.as_read
    return replace(rows, features=tuple(rows.as_read.codes(feature) for feature in features))
