"""What holds of every entry of the wording, including the branches that no test's data reaches."""

import re

from jinja2 import Environment, nodes

from reportgen.metrics import BUILT_IN
from reportgen.report.entries import built_in_entries
from tests.support import ROOT


def written_words(entry):
    """Its text, and those constants in its expressions that are words and not names."""
    tree = Environment().parse(entry.template)
    yield from (data.data for data in tree.find_all(nodes.TemplateData))
    constants = (constant.value for constant in tree.find_all(nodes.Const))
    yield from (text for text in constants if isinstance(text, str) and not re.fullmatch(r"[a-z\d_.]+", text))
    counts = (call for call in tree.find_all(nodes.Filter) if call.name in ("counted", "weighed"))
    yield from (noun.value for call in counts for noun in call.args if isinstance(noun, nodes.Const))


def test_no_entry_spells_out_a_word_that_terms_replaces():
    # Some labels are plain words too, as in "rule out bias" or "at full precision".
    labels = [metric.label for metric in BUILT_IN.values() if metric.name not in ("bias", "value_found")]
    replaced = re.compile(rf"(?<!full )\b(rows?|{'|'.join(map(re.escape, labels))})\b", re.IGNORECASE)
    found = [
        f"{entry.key}: {text.strip()}"
        for entry in built_in_entries()
        for text in written_words(entry)
        if replaced.search(text)
        and (entry.group != "phrases" or "{" in entry.name)  # `phrase` rewords the rest
    ]
    assert not found, "\n".join(found)


def test_no_entry_puts_a_fixed_article_before_the_word_for_a_row():
    assert [e.key for e in built_in_entries() if re.search(r"\b[Aa]n? \{\{ term\.row ", e.template)] == []


def test_each_phrase_is_one_that_the_code_still_writes():
    """A phrase that has changed in the code would no longer find its entry."""
    code = "".join(path.read_text("utf-8") for path in (ROOT / "reportgen").rglob("*.py"))
    phrases = [entry.name for entry in built_in_entries() if entry.group == "phrases"]
    clauses = {clause.strip() for phrase in phrases for clause in re.split(r"\{\w+\}|[.,] (?:or )?", phrase)}
    assert len(phrases) > 30
    assert [clause for clause in sorted(clauses) if clause not in code] == []
