"""Every text that a reader of a report can see, by its place, and reports that reach most of them."""

import io
import re
from dataclasses import fields, is_dataclass
from html.parser import HTMLParser
from unittest import mock
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import yaml

import reportgen
from reportgen.charts.chart import Trace
from reportgen.render import html, junit, markdown
from reportgen.render.document import Document
from tests.report.cases import everything
from tests.situations import further_cases  # noqa: F401 (adds its situations)
from tests.situations.cases import SITUATIONS
from tests.support import ROOT, binary, scored

EXAMPLES = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml"))
QUICK = {"intervals": {"replicates": 100}}
_SPOKEN_ATTRIBUTES = re.compile("alt|title|placeholder|aria-(label|description|valuetext)|data-.*label")


def example(name):
    config = yaml.safe_load((ROOT / "configs" / f"{name}.yaml").read_text("utf-8"))
    config.pop("history", None)
    config["gates"] = [gate for gate in config.get("gates", []) if gate.get("versus") != "previous"]
    for section in config.get("output", {}).get("own_sections", ()):
        section["markdown"] = str(ROOT / "configs" / section["markdown"])
    config["data"] = str(ROOT / "configs" / config["data"])
    return config, None


def situation(name):
    case = SITUATIONS[name](np.random.default_rng(0))
    return case.config, case.rows


def _loans(rows=900):
    rng = np.random.default_rng(5)
    table = pd.DataFrame(scored(rows))
    return table.assign(
        q=np.clip(table.p + rng.normal(0, 0.2, rows), 0.001, 0.999),
        part=np.repeat(["early", "late"], [rows // 3, rows - rows // 3]),
        zone=rng.choice(["N1", "S2", "E3", "W4", None], rows, p=[0.5, 0.3, 0.004, 0.004, 0.192]),
        age=rng.integers(18, 80, rows),
        sum=rng.lognormal(5, 1, rows),
        desk=rng.integers(0, 4, rows),
    )


def samples_and_queues():
    """With own metrics, another prevalence, made-up groups, and criteria of every status."""
    config = binary(
        models=[{"name": "M1", "score": "p"}, {"name": "M2", "score": "q"}],
        samples=[{"name": "S1", "where": {"part": "early"}}, {"name": "S2", "where": {"part": "late"}}],
        slices=[{"column": "zone", "reference": "N1"}, {"column": "age", "bands": [30, 60]}],
        use_cases=[
            {"name": "U1", "top": 20, "per": "desk", "value": "sum"},
            {"name": "U2", "costs": {"fp": 1, "fn": 4}},
        ],
        features="all",
        thresholds=[0.5, 1],
        prevalence=[0.01],
        metrics={"gain": {"formula": "9 * tp - fp"}},
        gates=[
            {"metric": "roc_auc", "at_least": 0.99},
            {"metric": "brier", "slice": "zone", "at_most": 0.01, "warn": True},
            {"metric": "precision", "threshold": 1, "at_least": 0.5},
            {"metric": "psi", "versus": "S1", "at_most": 0.2},
        ],
        fail_on=["too_good_to_be_true"],
        about={"opinion": "O1", "owner": "P1", "reviewers": ["P2"]},
    )
    table = _loans()
    return config, table.assign(y=table.y.mask((table.age > 75) & (table.index % 2 == 0)))


def third_run():
    """Its history is made by `document_of`."""
    gates = [{"metric": "roc_auc", "versus": "previous", "at_least": -0.2}]
    models = [{"name": "M1", "score": "p"}]
    return binary(
        models=models, history="runs", gates=gates, thresholds=[0.5], features=["age", "zone"]
    ), _loans()


def weak_segment_and_leak():
    table = _loans(4000)
    guessed = table.p.where(table.age < 60, table.p.to_numpy()[::-1])
    table = table.assign(p=guessed, later=table.y + table.q / 100)
    return binary(features=["age", "zone", "later"], models=[{"name": "M1", "score": "p"}]), table


CASES = {
    **{name: lambda name=name: example(name) for name in EXAMPLES},
    "samples_and_queues": samples_and_queues,
    "third_run": third_run,
    "weak_segment_and_leak": weak_segment_and_leak,
    "weights_clusters_folds": lambda: (everything()[0], pd.DataFrame(everything()[1])),
    "uneven_exclusions": lambda: situation("one_channel_lost_its_scores"),
    "biased_regression": lambda: situation("opposite_biases_cancel"),
}


def document_of(config, table, folder, **settings):
    config = {**config, **QUICK, **settings}
    if "history" in config:
        config["history"] = str(folder / config["history"])
        for rows in (500, 700):
            reportgen.evaluate(config, table[:rows]).write(folder / "out", formats=[])
    return reportgen.evaluate(config, table)._new_document()


def texts_of(document):
    """Lists of texts, by their place."""
    with mock.patch.object(Document, "svg", return_value=""):  # drawing is slow
        screen, printed = html.page(document), html.page(document, printed=True)
    tests = ElementTree.fromstring(junit.render(document)["junit.xml"])
    return {
        "HTML": _PageText(screen).texts,
        "PDF": _PageText(printed).texts,
        "charts": list(strings_in(list(document.charts.values()))),
        "summary.md": markdown.render(document)["summary.md"].decode().replace("\\", "").splitlines(),
        "junit.xml": [one.get(key, "") for one in tests.iter() for key in ("name", "message")],
    }


def drawn_texts(document):
    """What is drawn in one chart of each kind, which may have words that its description lacks."""
    from reportgen.charts.drawing import to_svg

    one_of_each = {type(chart): chart for chart in document.charts.values()}
    for chart in one_of_each.values():
        svg = ElementTree.fromstring(to_svg(chart, document.report.theme))
        yield from ("".join(text.itertext()) for text in svg.iterfind(".//{*}text"))


def word_texts(content):
    import docx

    file = docx.Document(io.BytesIO(content))
    section = file.sections[0]
    for part in (file.element.body, section.header._element, section.footer._element):
        for paragraph in part.iterfind(".//{*}p"):
            yield "".join(text.text or "" for text in paragraph.iterfind(".//{*}t"))
        yield from (picture.get("descr", "") for picture in part.iterfind(".//{*}docPr"))


class _PageText(HTMLParser):
    """Its text, what a screen reader says, and what its styles write, as in the PDF's margins."""

    def __init__(self, page):
        super().__init__()
        self.texts, self._within = [], None
        self.feed(page.replace("<wbr>", ""))

    def handle_starttag(self, tag, attributes):
        self._within = tag
        self.texts += [text for name, text in attributes if text and _SPOKEN_ATTRIBUTES.fullmatch(name)]

    def handle_endtag(self, tag):
        self._within = None

    def handle_data(self, text):
        if self._within == "style":
            for content in re.findall(r"(?<![-\w])content:([^;}]*)", text):
                self.texts += re.findall(r'"([^"]*)"', re.sub(r"\\[0-9a-fA-F]+", "", content))
        elif self._within != "script" and text.strip():
            self.texts.append(text.strip())


def strings_in(part):
    if isinstance(part, str):
        yield part
    elif isinstance(part, list | tuple):
        for item in part:
            yield from strings_in(item)
    elif is_dataclass(part) and not isinstance(part, Trace):
        shown = [field.name for field in fields(part) if field.name not in ("name", "colour")]
        yield from strings_in([getattr(part, name) for name in shown])
