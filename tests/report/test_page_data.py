"""What the page holds for its scripts, and what the PDF is spared."""

import json
import re
import zlib
from base64 import b64decode
from unittest import mock

import numpy as np
import pytest

from reportgen.render import html
from reportgen.render.document import Document
from tests.support import binary, evaluate, scored


def pages(config, columns):
    """For the screen and for the PDF, without drawing."""
    document = Document(evaluate({**config, "intervals": {"replicates": 0}}, columns)._report)
    with mock.patch.object(Document, "svg", return_value=""):
        return html.page(document), html.page(document, printed=True)


def packed(page):
    return re.search('id="page-data">([^<]*)', page)[1]


def data_of(page):
    return json.loads(zlib.decompress(b64decode(packed(page))))


def test_nothing_for_the_screen_alone_reaches_the_pdf():
    screen, printed = pages(binary(), scored())
    for part in (
        "<script",
        " data-exact=",
        " data-more=",
        'class="term"',
        'class="chart"',
        "explorer",
        ".tools",
    ):
        assert part in screen
        assert part not in printed


def test_the_page_holds_no_rows_score():
    columns = scored(100)
    screen, _ = pages(binary(), columns)
    held = screen + json.dumps(data_of(screen))
    assert [score for score in columns["p"] if f"{score:.7f}"[:-1] in held] == []


@pytest.mark.parametrize("sections", [["ranking"], ["ranking", "thresholds"]])
def test_curves_name_thresholds_only_where_the_slider_does(sections):
    data = data_of(pages(binary(output={"sections": sections}), scored(100))[0])
    (curve,) = data["drawings"]["roc"]["curves"]
    assert ("trace" in curve) == bool(data["models"]) == ("thresholds" in sections)


def test_many_models_share_the_room_and_keep_the_reports_thresholds():
    rng, columns = np.random.default_rng(0), scored(400)
    columns |= {f"p{n}": np.clip(columns["p"] + rng.normal(0, 0.05, 400), 0, 1) for n in range(13)}
    models = [{"score": f"p{n}"} for n in range(13)]
    screen, _ = pages(binary(models=models, thresholds=[0.123], output={"sections": ["thresholds"]}), columns)

    assert len(packed(screen)) < 70_000
    sliders = data_of(screen)["models"]
    assert len(sliders) == 13
    for number, slider in enumerate(sliders):
        texts, scores = slider["texts"], columns[f"p{number}"]
        assert texts["threshold"][slider["start"]] == "0.123"
        assert texts["tp"] == [str(columns["y"][scores >= float(at)].sum()) for at in texts["threshold"]]


@pytest.mark.parametrize("rivals", [0, 12])
def test_the_slider_has_the_threshold_that_page_one_advises(rivals):
    models = [{"name": f"M{number}", "score": "p"} for number in range(1 + rivals)]
    config = binary(models=models, use_cases=[{"name": "Screening", "at_least": {"recall": 0.9}}])
    columns = scored(3000)
    page, _ = pages(config, columns)
    advised = re.search(r"Use (0\.\d+), which holds", page)[1]
    texts = data_of(page)["models"][0]["texts"]
    found = np.sum((columns["p"] >= float(advised)) & (columns["y"] == 1))
    assert texts["tp"][texts["threshold"].index(advised)] == f"{found:,}"


def test_a_users_name_is_not_taken_for_a_term():
    columns = {**scored(), "q": scored(seed=1)["p"]}
    screen, _ = pages(binary(models=[{"score": "p"}, {"name": "Baseline", "score": "q"}]), columns)
    linked = set(re.findall('class="term"[^>]*>([^<]*)', screen))
    assert "ROC AUC" in linked
    assert "Baseline" not in linked
