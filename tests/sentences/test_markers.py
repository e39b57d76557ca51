"""With every entry of the wording replaced by a marker, only the user's own text and data are left."""

import json
import re

import pytest

from reportgen.render.formats import render
from reportgen.report.entries import built_in_entries, for_task
from reportgen.report.sentences import own_keys
from tests.sentences.seen import CASES, document_of, drawn_texts, strings_in, texts_of, word_texts

MARKER = "¤"
# An entry that lists a table's columns must keep their number.
_MARKER_FOR_EACH_COLUMN = "{% set said %}ENTRY{% endset %}¤{{ ' | ¤' * said.count('|') }}"
# These keys of a config take our vocabulary, so their values are not the user's own words.
_OUR_VOCABULARY = {
    "task",
    "metric",
    "maximize",
    "every",
    "at_least",
    "at_most",
    "headline",
    "fail_on",
    "formats",
    "sections",
    "paper",
}
_NAMED_BY_KEYS = {"metrics", "scores", "where"}
_MADE_UP_GROUP = re.compile(r"\((other|missing)\)|(under )?-?[\d.]+( to (under )?-?[\d.]+| and over)?")


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    """Gives a case's document, with a user's wording.toml that has only markers."""
    folder = tmp_path_factory.mktemp("markers")
    markers = dict.fromkeys((tuple(key.split(".", 1)) for key in own_keys()), MARKER)
    for task in ("binary", "multiclass", "regression"):
        for key, template in for_task(built_in_entries(), task).items():
            if " | " in template:
                markers[task, *key.split(".", 1)] = _MARKER_FOR_EACH_COLUMN.replace("ENTRY", template)
    lines = [f"{'.'.join(map(json.dumps, key))} = {json.dumps(text)}" for key, text in markers.items()]
    (folder / "wording.toml").write_text("\n".join(lines), "utf-8")
    documents = {}

    def document(name):
        if name not in documents:
            config, table = CASES[name]()
            output = {**config.get("output", {}), "templates": str(folder)}
            documents[name] = document_of(config, table, tmp_path_factory.mktemp(name), output=output)
        return documents[name]

    return document


def typed(value, key=""):
    """The user's own texts in a config."""
    if key in _OUR_VOCABULARY:
        return
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value if key in _NAMED_BY_KEYS else ()
        for name, inner in value.items():
            yield from typed(inner, name)
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from typed(inner, key)


def users_texts(document):
    evaluation = document.report.evaluation
    facts = evaluation.facts
    groups = [value for one in facts.groupings for group in one.groups for value in group.split(" × ")]
    fitted = [one.term for model in facts.models if model.fit for one in model.fit.coefficients]
    return {
        *typed(dict(evaluation.config.origin.document)),
        *strings_in([section for section in document.sections if section.is_own]),
        *facts.classes,
        *(model.name for model in facts.models),
        *(group for group in groups if not _MADE_UP_GROUP.fullmatch(group)),
        *(source.name for source in facts.sources),
        *(word for term in fitted if "Intercept" not in term for word in re.findall(r"\w+", term)),
    }


def english_in(texts, allowed):
    """The texts that have a word left, once the user's are taken out."""
    longest_first = sorted(
        (" ".join(text.split()) for text in allowed if re.search("[A-Za-z]", text)), key=len, reverse=True
    )
    theirs = re.compile("|".join(rf"(?<![A-Za-z]){re.escape(text)}(?![A-Za-z])" for text in longest_first))
    left = {theirs.sub("_", " ".join(text.split())) for text in texts if not is_part_of(text, allowed)}
    return sorted(text for text in left if re.search("[A-Za-z]{2}", text))


def is_part_of(text, allowed):
    """A long name is wrapped or shortened."""
    pieces = text.strip("“” ").split("…")
    return len(text) > 16 and any(all(piece in long for piece in pieces) for long in allowed)


@pytest.mark.parametrize("name", CASES)
def test_no_english_is_left_in_any_text(marked, name):
    document = marked(name)
    places = texts_of(document)
    assert all(MARKER in "".join(texts) for texts in places.values())
    left = {place: english_in(texts, users_texts(document)) for place, texts in places.items()}
    assert not any(left.values()), "\n".join(f"{place}: {text}" for place in left for text in left[place])


@pytest.mark.parametrize("name", ["penguins", "penguins-species", "samples_and_queues"])
def test_no_english_is_drawn_in_a_chart(marked, name):
    assert english_in(drawn_texts(marked(name)), users_texts(marked(name))) == []


def test_no_english_is_left_in_word(marked):
    document = marked("samples_and_queues")
    texts = list(word_texts(render(document, ["docx"]).files["report.docx"]))
    assert MARKER in texts
    assert english_in(texts, users_texts(document)) == []
