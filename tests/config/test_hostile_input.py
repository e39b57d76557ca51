"""Limits, secrets and corrupted configs."""

import json
import traceback
from importlib.resources import files

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.config import load_config
from reportgen.errors import ReportgenError

EXAMPLE = (files("reportgen.configs") / "penguins-nightly.yaml").read_text(encoding="utf-8")
URL = "postgresql://me:hunter2@localhost/db"


def items(count, form):
    return "[" + ", ".join(form.replace("#", str(n)) for n in range(count)) + "]"


@pytest.mark.parametrize(
    ("lines", "form", "limit"),
    [
        ("thresholds: @", "#", 50),
        ("use_cases: @", "{name: u#, threshold: 0}", 20),
        ("models: @", "{score: p#}", 50),
        ("slices: @", "s#", 50),
        ("slices: [@]", "s#", 5),
        ("gates: @", "{metric: tp, at_least: #}", 200),
        ("task: multiclass\nmodels: {prediction: p}\nlabels: {classes: @}", "c#", 1000),
    ],
)
def test_a_list_may_reach_its_limit_and_no_more(load, refusal, lines, form, limit):
    load(lines.replace("@", items(limit, form)))
    assert f"the limit is {limit:,}" in refusal(lines.replace("@", items(limit + 1, form)))


def doubling(form):
    return "a0: &a0 {k: v}\n" + "\n".join(
        f"a{n + 1}: &a{n + 1} " + form.replace("#", str(n)) for n in range(9)
    )


OVERSIZED = {
    "file": ("#" * 1_000_001, "1,000,000 bytes"),
    "nesting": ("title: " + "[" * 100_000, "20 levels"),
    "itself": ("title: &a [*a]", "20 levels"),
    "merges itself": ("about: &a {<<: *a}", "20 levels"),
    "values": ("title: " + items(20_001, "a"), "20,000 values"),
    "aliases": (doubling(items(9, "*a@").replace("@", "#")), "20,000 values"),
    "merges": (doubling("{<<: " + items(9, "*a@").replace("@", "#") + "}"), "20,000 values"),
    "long aliases": (f"title: &a {'x' * 10_000}\nslices: {items(200, '*a')}", "1,000,000 characters"),
    "title": ("title: " + "x" * 2001, "the limit is 2,000"),
}


@pytest.mark.parametrize("name", OVERSIZED)
def test_an_oversized_config_is_refused(refusal, name):
    lines, message = OVERSIZED[name]
    assert message in refusal(lines)


def test_a_long_chain_is_refused(refusal, tmp_path):
    for n in range(10):
        (tmp_path / f"{n}.yaml").write_text(f"extends: {n + 1}.yaml")
    assert "a chain of 10 files" in refusal("extends: 0.yaml")


def test_a_dict_that_holds_itself_is_refused():
    config = {}
    config["about"] = config
    with pytest.raises(ReportgenError, match="holds itself"):
        load_config(config)


@pytest.mark.parametrize(
    "lines",
    [
        f"data: {{url: '{URL}}}",
        f"data: {{url: {URL}, query: [}}",
        f"data: {{ulr: '{URL}'}}",
        f"data: {{url {URL}}}",
        "data: {url: postgresql://me:a,hunter2@localhost/db}",
        f"data: {{url: ['{URL}']}}",
        f"data: {{path: a, encoding: '{URL}'}}",
        f"seed: {'x' * 55} {URL}",
        f"task: {URL}",
        f"extends: {URL}",
        "password: *hunter2",
        "data: {url: 'Driver=x;PWD=hunter2', query: q}",
        "seed: https://localhost/p.csv?token=hunter2",
    ],
)
def test_no_secret_reaches_an_error(load, lines):
    with pytest.raises(ReportgenError) as caught:
        load(lines)
    error = caught.value
    while error:
        assert "hunter2" not in "".join(traceback.format_exception_only(error))
        error = error.__context__


@pytest.mark.parametrize("item", [URL, f"{URL}?a=b", f"seed={URL}", f"data={{url: '{URL}"])
def test_no_secret_reaches_an_error_about_an_override(refusal, item):
    assert "hunter2" not in refusal("", item)


def test_no_secret_reaches_the_record(load):
    own = f"models[0].data={{url: '{URL}', query: q}}"
    config = load("id: i", own, data="https://localhost/p.csv?token=hunter2")
    assert config.models[0].data.url == URL
    assert config.data.path.endswith("hunter2")
    assert "hunter2" not in repr([config, config.origin.document, config.origin.overrides])


def test_the_record_keeps_the_text_around_a_url(load):
    config = load("", "data.url=sqlite://", f"data.query=select * from link('{URL}'); -- why? a@b")
    recorded = config.origin.document["data"]["query"]
    assert recorded == "select * from link('postgresql://localhost/db'); -- why? a@b"


def test_variables_are_recorded_unexpanded(load, monkeypatch):
    monkeypatch.setenv("WAREHOUSE", URL)
    assert load("data: {url: '${WAREHOUSE}', query: q}").origin.document["data"]["url"] == "${WAREHOUSE}"


def loads_or_is_refused(source, **options):
    try:
        config = load_config(source, **options)
    except ReportgenError as error:
        return str(error).encode()
    return json.dumps([config.origin.document, config.model_dump()], ensure_ascii=False).encode()


SPLINTERS = [*":,-[]{}&*!|>'\"%#?~\t\n\0\\ ", "<<: ", "&a ", "*a", "null", "1e999", "---", "extends: ", "\\U"]
KEYS = ["data", "path", "url", "models", "score", "scores", "labels", "map", "classes", "slices", "bands"]
KEYS += ["gates", "use_cases", "at_least", "output", "dir", "extends", "time", "thresholds", "encoding", "0"]
ANY_TEXT = st.text(st.characters(), max_size=5) | st.sampled_from([*KEYS, *SPLINTERS, "\ud800"])
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary(max_size=2) | ANY_TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(ANY_TEXT | st.integers(), inner, max_size=3),
    max_leaves=5,
)
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@SEEDED
@given(st.lists(st.tuples(st.integers(0, 1500), st.integers(0, 12), st.sampled_from(SPLINTERS)), max_size=3))
def test_corrupted_text_loads_or_is_refused(tmp_path_factory, edits):
    text = EXAMPLE
    for start, length, splinter in edits:
        text = text[:start] + splinter + text[start + length :]
    path = tmp_path_factory.getbasetemp() / "corrupted.yaml"
    path.write_text(text, encoding="utf-8")
    assert loads_or_is_refused(path)


@SEEDED
@given(st.data(), ANYTHING)
def test_corrupted_values_load_or_are_refused(data, value):
    config = inner = yaml.safe_load(EXAMPLE)
    while isinstance(inner, dict | list) and (inner is config or data.draw(st.booleans())):
        outer = inner
        step = data.draw(
            st.sampled_from([*outer, *KEYS[:3]] if isinstance(outer, dict) else range(len(outer)))
        )
        inner = outer.get(step) if isinstance(outer, dict) else outer[step]
    outer[step] = value
    assert loads_or_is_refused(config)


@SEEDED
@given(st.lists(st.sampled_from(KEYS), max_size=3), st.lists(ANY_TEXT, max_size=4), st.none() | ANY_TEXT)
def test_any_override_loads_or_is_refused(key, value, data):
    item = f"{'.'.join(key)}={''.join(value)}"
    assert loads_or_is_refused(yaml.safe_load(EXAMPLE), overrides=[item], data=data)
