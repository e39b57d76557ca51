"""Faults in the samples."""

from reportgen.config.checks.common import Faults, repeated_names, repeats
from reportgen.config.checks.sources import source_faults
from reportgen.config.origin import Key
from reportgen.config.samples import sample_names, source_of
from reportgen.config.settings import Config, Sample
from reportgen.messages import quote, suggest


def samples_faults(config: Config) -> Faults:
    yield from repeated_names("samples", sample_names(config))
    for i, sample in enumerate(config.samples):
        yield from _sample(("samples", i), sample, config)
    selections = [
        (repr(source_of(config, i)[0].model_dump()), frozenset(sample.where.items()))
        for i, sample in enumerate(config.samples)
    ]
    for i in repeats(selections):
        twin = config.samples[selections.index(selections[i])].name
        yield ("samples", i), f"has the very rows of {quote(twin)}. Give each its own `where` or `data`."
    yield from _fits(config)
    yield from _choose_on(config)
    for i, gate in enumerate(config.gates):
        if config.samples and gate.versus == config.samples[-1].name:
            problem = f"{quote(gate.versus)} is the last sample, which is the one judged"
            yield ("gates", i, "versus"), f"{problem}. Name an earlier one."


def _sample(key: Key, sample: Sample, config: Config) -> Faults:
    if sample.name in ("previous", *(model.name for model in config.models)):
        meaning = "the last good run" if sample.name == "previous" else "a model"
        yield (*key, "name"), f"{quote(sample.name)} means {meaning} in a gate. Choose another name."
    if sample.data:
        yield from source_faults((*key, "data"), sample.data)
        if not (sample.data.path or sample.data.url):
            yield (*key, "data"), "needs a `path`, or a `url` and a `query`."


def _fits(config: Config) -> Faults:
    if not config.samples or not any(model.fit for model in config.models):
        return
    if len(config.samples) == 1:
        yield ("samples",), "a model with `fit` is fitted on the first sample. Add another to judge it on."
    if "split" in config.model_fields_set:
        yield ("split",), "has no use with `samples`, since the first sample is fitted on. Remove it."


def _choose_on(config: Config) -> Faults:
    names = sample_names(config)
    for i, case in enumerate(config.use_cases):
        key = ("use_cases", i, "choose_on")
        if case.choose_on is None:
            continue
        if case.choose_on not in names:
            fix = suggest(case.choose_on, names) if names else "Add it under `samples`."
            yield key, f"no sample {quote(case.choose_on)}. {fix}"
        if not case.searched:
            yield key, "is for a threshold that is searched for, and this use case needs none. Remove it."
