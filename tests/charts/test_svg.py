"""The report's SVG shows what matplotlib drew."""

import base64
import io
import shutil
import sys
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pypdfium2
import pytest
import weasyprint

from reportgen.charts import fonts
from reportgen.charts.drawing import draw, to_svg
from tests.charts.drawn import THEME, Drawn
from tests.support import binary, scored


@pytest.fixture(scope="module")
def report():
    return Drawn((binary(slices=["g"]), {**scored(200), "g": np.resize(["a", "b"], 200)}))


def printed(svg):
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    page = f'<style>@page {{ size: 520pt 220pt; margin: 0 }}</style><img src="{source}">'
    with pypdfium2.PdfDocument(weasyprint.HTML(string=page).write_pdf()) as pdf:
        return pdf[0].render(scale=1.5).to_numpy().astype(int)


@pytest.mark.parametrize("name", ["roc", "decision_curve", "confusion_at_0.5", "groups_by_g"])
def test_it_prints_as_matplotlibs_own_svg_does(report, name):
    original = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        draw(report.charts[name], THEME).savefig(original, format="svg")
    ours, theirs = printed(to_svg(report.charts[name], THEME)), printed(original.getvalue())
    inked, different = (theirs < 200).any(axis=2), (abs(ours - theirs) > 100).any(axis=2)
    assert different.sum() < 0.02 * inked.sum()


def test_it_is_sized_in_points_and_names_fonts_for_a_reader_who_lacks_ours(report):
    root = ElementTree.fromstring(to_svg(report.charts["roc"], THEME))
    assert (root.get("width"), root.get("viewBox").split()[2], root.get("font-size")) == ("238pt", "238", "8")
    assert root.get("font-family") == "DejaVu Sans,Helvetica,Arial,Liberation Sans,sans-serif"


def test_a_font_that_matplotlib_has_not_listed_is_neither_measured_nor_drawn(report, caplog):
    chart = report.charts["roc"]
    assert to_svg(chart, replace(THEME, font="Installed Later")) == to_svg(chart, THEME)
    assert not caplog.records


@pytest.mark.skipif(not shutil.which("fc-list") or sys.platform != "linux", reason="needs fontconfig")
def test_without_a_preferred_font_it_is_the_one_that_matplotlib_ships(tmp_path, monkeypatch):
    settings = f"<fontconfig><dir>{tmp_path}</dir><cachedir>{tmp_path}</cachedir></fontconfig>"
    (tmp_path / "fonts.conf").write_text(settings)
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    assert fonts.font_family.__wrapped__() == "DejaVu Sans"
