"""Every section opens with its conclusion, and every chart can be followed without seeing it."""

from datetime import UTC, datetime, timedelta

import pytest

import reportgen
from reportgen.evaluation.changes import run_names
from reportgen.render.document import Document
from reportgen.report.blocks import Heading, Pair, Text
from tests.charts.drawn import Drawn, layout_faults, tick_labels
from tests.sentences.known import CALIBRATED, cases, grouped, page, run, says
from tests.support import ROOT

EXAMPLES = sorted(path.stem for path in (ROOT / "configs").glob("*.yaml") if "nightly" not in path.stem)


@pytest.fixture(scope="module", params=EXAMPLES)
def document(request):
    path = ROOT / "configs" / f"{request.param}.yaml"
    return Document(reportgen.evaluate({"extends": str(path), "intervals": {"replicates": 100}})._report)


def test_each_section_opens_with_words(document):
    for section in document.sections:
        first = next(block for block in section.blocks if not isinstance(block, Heading))
        if isinstance(first, Pair):
            first = first.left[0]
        assert isinstance(first, Text) or section.is_own or section.id in ("appendix", "actions"), section.id


def test_each_chart_has_alt_text_of_its_own(document):
    texts = [chart.alt for chart in document.charts.values()]
    assert all(texts) and len(set(texts)) == len(texts)


def test_the_criteria_are_counted():
    gates = [{"metric": "recall", "at_least": limit, "warn": limit > 0.85} for limit in (0.7, 0.8, 0.9)]
    says(
        page(cases(CALIBRATED, gates=gates), "criteria"),
        "Of the 4 criteria, 2 are met. 1 criterion is not met, so the run fails. 1 criterion is amber",
    )
    says(page(cases(CALIBRATED, gates=gates[:1]), "criteria"), "Both criteria are met.")


def test_page_ones_chart_says_what_it_shows():
    says(page(cases(CALIBRATED), "ranking"), "ROC curve, with an area of 0.850.")
    guessing = [(score, 100, 150) for score, _, _ in CALIBRATED]
    case = grouped({"North": CALIBRATED, "South": guessing, "West": CALIBRATED}, slices=["g"])
    says(page(case, "groups"), "ROC AUC runs from 0.500 to 0.850 over the groups of “g”.")


def test_a_confusion_matrixs_alt_text_has_its_counts():
    alt = Document(run(cases(CALIBRATED), "thresholds")._report).charts["confusion_at_0.5"].alt
    says(alt, "TP 300, FN 100, FP 100, TN 500.")


@pytest.mark.parametrize(
    "step", [timedelta(seconds=s) for s in (0, 1, 25, 3_600, 40_000, 86_400, 32_000_000)]
)
@pytest.mark.parametrize("runs", [2, 3, 40])
def test_no_two_runs_have_one_name(step, runs):
    start = datetime(2026, 12, 31, 16, 29, tzinfo=UTC)
    assert len(set(run_names([start + number * step for number in range(runs)]))) == runs


def test_runs_of_one_day_have_its_date_under_their_times(tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * 20_454 + 59_340))
    case = cases(CALIBRATED, history=str(tmp_path / "history"))
    reportgen.write(run(case), tmp_path / "out", formats=[])
    axis = Document(run(case, "over_time")._report).charts["roc_auc_by_run"].x
    assert (axis.label, list(axis.names)) == ("Run on 1 January 2026 (UTC)", ["16:29 (1)", "16:29 (2)"])


def test_runs_of_several_days_have_their_time_under_their_date(tmp_path, monkeypatch):
    case = cases(CALIBRATED, history=str(tmp_path / "history"))
    for hours in (6, 18, 30):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", str(86_400 * 20_454 + 3_600 * hours))
        report = Drawn(case)
        reportgen.write(report.result, tmp_path / "out", formats=[])
    axes = report.axes("roc_auc_by_run")
    assert tick_labels(axes.xaxis) == ["2026-01-01\n06:00", "2026-01-01\n18:00", "2026-01-02\n06:00"]
    assert layout_faults(axes.figure) == []
