from importlib.resources import files

import pytest
import yaml
from jsonschema import Draft202012Validator

from reportgen.config import config_schema

SCHEMA = Draft202012Validator(config_schema())
BASE = {"task": "binary", "truth": "y", "models": [{"score": "p"}]}


def test_the_schema_is_valid_and_accepts_the_examples():
    Draft202012Validator.check_schema(SCHEMA.schema)
    examples = [file for file in files("reportgen.configs").iterdir() if file.name.endswith(".yaml")]
    assert examples
    for example in examples:
        SCHEMA.validate(yaml.safe_load(example.read_bytes()))


@pytest.mark.parametrize(
    ("lines", "valid"),
    [
        ("data: p.csv", True),
        ("data: {url: u, query: q, where: {k: 1}}", True),
        ("labels: {positive: 1, classes: [true, 0.5], map: {a: no}}", True),
        ("slices: [a, [a, b], {column: c, bands: 3}, {columns: [d]}]", True),
        ("{slices: a, folds: [a, b], time: t, thresholds: 0.5, models: {score: p}}", True),
        ("{title: null, output: null, about: {version: 1.2}}", True),
        ("gates: [{metric: recall, class: 1, slice: a, at_least: 0}]", True),
        ("tresholds: 0.5", False),
        ("task: ranking", False),
        ("thresholds: [high]", False),
        ("thresholds: []", False),
        ("slices: [{colum: a}]", False),
        ("slices: [{column: a, bands: 101}]", False),
        ("data: {path: a, timeout: 0}", False),
        ("output: {formats: [docx]}", True),
        ("output: {formats: [pptx]}", False),
    ],
)
def test_the_schema_knows_the_forms_that_load(lines, valid):
    assert SCHEMA.is_valid(BASE | yaml.safe_load(lines)) == valid


def test_required_keys_may_come_from_a_base():
    assert not SCHEMA.is_valid({"title": "a"})
    assert SCHEMA.is_valid({"title": "a", "extends": "base.yaml"})
