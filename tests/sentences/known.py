"""Data whose truth can be worked out by hand, and reading what the report says of it."""

import difflib
import re

import numpy as np

from tests.support import binary, evaluate, findings, page_text, regression

# A score, its ill rows and its well rows. Each score is the true share of ill rows: 400 in 1,000 overall.
#   threshold  found  missed  false alarms
#   0.2        360    40      240
#   0.5        300    100     100
#   0.8        180    220     20
# Of the 400 * 600 pairs, 180 * 590 + 120 * 540 + 60 * 430 + 40 * 180 are in order: the AUC is 0.85.
CALIBRATED = [(0.9, 180, 20), (0.6, 120, 80), (0.3, 60, 140), (0.1, 40, 360)]
# Half of the ill rows and a third of the well ones score high: the AUC is (1 + 1/2 - 1/3) / 2 = 0.583.
WEAK = [(0.6, 200, 200), (0.3, 200, 400)]
# 20 of the 50 ill rows score high, and 30 of the 950 well ones: the AUC is (1 + 20/50 - 30/950) / 2 = 0.684.
RARE = [(0.6, 20, 30), (0.03, 30, 920)]
# The truth in rows and the prediction in columns, for ant, bee and cat. 260 of the 400 rows are right.
#   recall: 80%, 70% and 30%    precision: 160/190, 70/160 and 30/50    F1: 0.821, 0.538 and 0.400
ANIMALS = [[160, 30, 10], [20, 70, 10], [10, 60, 30]]


def cases(table, **settings):
    """A binary config and its rows, from a table like CALIBRATED."""
    scores, ill, well = np.array(table).T
    sizes = np.concatenate([ill, well]).astype(int)
    columns = {
        "y": np.repeat(np.repeat(["ill", "well"], len(table)), sizes),
        "p": np.repeat(np.tile(scores, 2), sizes),
    }
    return binary(**{"labels": {"positive": "ill"}, **settings}), columns


def rescored(table, *scores):
    return [(score, ill, well) for score, (_, ill, well) in zip(scores, table, strict=True)]


def grouped(tables, **settings):
    """As `cases`, with a table for each value of the column g."""
    parts = {group: cases(table)[1] for group, table in tables.items()}
    columns = {name: np.concatenate([part[name] for part in parts.values()]) for name in ("y", "p")}
    columns["g"] = np.repeat(list(parts), [len(part["y"]) for part in parts.values()])
    return cases(CALIBRATED, **settings)[0], columns


def animals(matrix, **settings):
    """A multiclass config and its rows, from a matrix like ANIMALS."""
    names, sizes = np.array(["ant", "bee", "cat"]), np.ravel(matrix)
    columns = {"y": np.repeat(np.repeat(names, 3), sizes), "p": np.repeat(np.tile(names, 3), sizes)}
    return {"task": "multiclass", "truth": "y", "models": [{"prediction": "p"}], **settings}, columns


def amounts(truth, errors, **settings):
    """A regression config and its rows. An error is the prediction less the truth."""
    truth = np.asarray(truth, float)
    return regression(**settings), {"y": truth, "p": truth + np.resize(errors, len(truth))}


def with_columns(case, **more):
    config, columns = case
    return config, columns | more


def run(case, *sections):
    config, columns = case
    output = {"sections": list(sections), **config.get("output", {})}
    return evaluate({"intervals": {"replicates": 200}, **config, "output": output}, columns)


def page(case, *sections):
    """The text of page one and of these sections."""
    return page_text(run(case, *sections))


def finding(result, code):
    return " ".join(findings(result.to_dict())[code].split())


def says(text, *sentences):
    """Each sentence is in the text, word for word. ~ stands for a number that is not known by hand."""
    faults = []
    for sentence in sentences:
        pattern = re.escape(sentence).replace(r"\~", r"[+−]?[\d.,]+%?")
        if not re.search(pattern, text):
            match = difflib.SequenceMatcher(None, text, sentence, autojunk=False).find_longest_match()
            start = max(0, match.a - match.b - 20)
            faults.append(f"expected: {sentence}\n nearest: {text[start : start + len(sentence) + 120]}")
    if faults:
        raise AssertionError("\n".join(faults))
