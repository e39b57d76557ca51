"""On a phone, on paper, in the dark, and with a screen reader."""

import io
import os
import re

import numpy as np
import pypdfium2
import pytest
from PIL import Image

from tests.browser.reports import PAGES, WIDE_TABLE
from tests.support import ROOT

FRAMES = """() => [...document.querySelectorAll("main *")]
  .filter(one => one.clientWidth && one.scrollWidth > one.clientWidth + 1)
  .filter(one => getComputedStyle(one).overflowX != "visible" && !one.matches(".pinned"))
  .map(one => ({
    sign: getComputedStyle(one, "::before").content,
    signHeight: parseFloat(getComputedStyle(one, "::before").height),
    scrolls: getComputedStyle(one).overflowX == "auto",
    holds: one.querySelector("table") ? "table" : "chart",
  }))"""


def pixels(locator):
    return np.asarray(Image.open(io.BytesIO(locator.screenshot())).convert("L"))


@pytest.fixture(scope="session")
def axe():
    path = ROOT / ".venv/node_modules/axe-core/axe.min.js"
    if not path.is_file():
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("axe-core is not installed. `make test` installs it where npm is on the PATH")
    return path.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "width", "scheme"),
    [
        ("failing", 375, "dark"),
        ("amber", 1280, "light"),
        ("passing", 1280, "dark"),
        ("unjudged", 375, "light"),
        ("index", 1280, "light"),
        ("index", 375, "dark"),
    ],
)
def test_axe_finds_no_fault(visit, axe, name, width, scheme):
    page = visit(name, width, color_scheme=scheme)
    if name == "passing":
        page.get_by_label("Type a threshold").fill("many")
        page.get_by_role("application").first.focus()
    page.evaluate(axe)
    found = page.evaluate("axe.run({resultTypes: ['violations']})")
    grave = [fault for fault in found["violations"] if fault["impact"] in ("serious", "critical")]
    assert {fault["id"]: [node["html"][:200] for node in fault["nodes"]] for fault in grave} == {}
    assert "color-contrast" in {rule["id"] for rule in found["passes"]}


@pytest.mark.parametrize(
    ("name", "verdict", "results"),
    [
        ("failing", "FAIL, with 1 amber", {"FAIL", "AMBER", "SKIPPED", "PASS"}),
        ("amber", "PASS, with 1 amber", {"AMBER", "PASS"}),
        ("passing", "PASS", set()),
    ],
)
def test_each_state_is_told_in_words_and_in_a_colour_of_its_own(visit, name, verdict, results):
    page = visit(name, java_script_enabled=False)
    assert page.locator(".verdict b").inner_text() == verdict
    shown = page.locator("#criteria tbody th").evaluate_all(
        "cells => Object.fromEntries(cells.map(cell => [cell.innerText, getComputedStyle(cell).color]))"
    )
    assert set(shown) == results
    assert len(set(shown.values())) == len(results)


@pytest.mark.parametrize("scripts", [True, False])
@pytest.mark.parametrize("name", ["failing", "unjudged"])
def test_on_a_phone_nothing_is_hidden_without_a_sign(visit, name, scripts):
    page = visit(name, 375, java_script_enabled=scripts)
    frames = page.evaluate(FRAMES)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert {frame["holds"] for frame in frames} == {"table", "chart"}
    assert all(f["scrolls"] and "Scroll sideways" in f["sign"] and f["signHeight"] > 10 for f in frames)
    signs = "frames => frames.filter(one => parseFloat(getComputedStyle(one, '::before').height)).length"
    assert page.locator(".scrolls").evaluate_all(signs) == len(frames)
    assert page.evaluate(
        "[...document.querySelectorAll('td')].every(td => getComputedStyle(td).fontSize != '0px')"
    )


def test_on_a_phone_the_names_of_rows_stay_in_view(visit):
    page = visit("failing", 375)
    chart = page.locator(".full .overflows").first
    before = pixels(chart)
    page.locator(".overflows").evaluate_all("frames => frames.forEach(one => one.scrollLeft = 9999)")

    names = page.locator(".overflows tbody th").evaluate_all(
        "cells => cells.map(cell => cell.getBoundingClientRect()).map(box => [box.left, box.right])"
    )
    assert len(names) > 30
    assert all(left >= 0 and right <= 225 for left, right in names)

    metrics = page.locator("#comparison .overflows .two-names td:nth-child(2)", has_text="ROC AUC").all()
    edges = [(box["x"], box["x"] + box["width"]) for box in (cell.bounding_box() for cell in metrics)]
    assert edges and all(left >= 50 and right <= 240 for left, right in edges)
    assert page.locator("[data-chart^=back_test]").count()
    assert not page.locator("[data-chart^=back_test] .overflows").count()

    after, edge = pixels(chart), int(chart.locator(".pinned").bounding_box()["width"])
    assert (before[20:-10, :edge] < 100).sum() > 50
    assert np.abs(before[20:-10, :edge].astype(int) - after[20:-10, :edge]).mean() < 2
    assert np.abs(before[20:-10, edge:].astype(int) - after[20:-10, edge:]).mean() > 2


@pytest.mark.parametrize(("name", "scripts"), [("failing", True), ("amber", False), ("unjudged", True)])
def test_printing_cuts_no_digit(visit, name, scripts):
    page = visit(name, java_script_enabled=scripts)
    cells = page.locator(".table td.number, .table td.detail").all_text_contents()
    with pypdfium2.PdfDocument(page.pdf(format="A4", margin=dict.fromkeys(("left", "right"), "2cm"))) as pdf:
        printed = " ".join(sheet.get_textpage().get_text_bounded() for sheet in pdf)
    number = r"\d[\d,.]*\d"
    assert set(re.findall(number, " ".join(cells))) <= set(re.findall(number, printed))
    assert len(cells) > 30
    assert (WIDE_TABLE[1][-1] in printed) == (name == "unjudged")
    assert not re.search("Save CSV|Scroll sideways|Try another threshold|All reports", printed)

    page.set_viewport_size({"width": 640, "height": 800})
    page.emulate_media(media="print")
    assert page.evaluate(FRAMES) == []
    if scripts:
        assert page.evaluate("document.documentElement.scrollWidth") <= 640


@pytest.mark.parametrize("darkening", ["preference", "automatic", "forced colours", "extension"])
def test_in_a_darkened_browser_a_charts_text_stands_out(visit, darkening):
    page = visit("passing", color_scheme="dark", forced_colors="active" if "forced" in darkening else "none")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Emulation.setAutoDarkModeOverride", {"enabled": darkening == "automatic"})
    if darkening == "extension":
        page.add_style_tag(content="* { background: #111 !important; color: #eee !important }")
    image = pixels(page.locator("[data-chart=threshold_sweep] img"))
    devtools.detach()
    axis_label = image[-18:-2, 2:-2]
    assert np.median(axis_label) > 240
    assert (axis_label < 90).sum() > 40


@pytest.mark.parametrize("name", PAGES)
def test_without_javascript_it_is_whole_and_has_no_dead_control(visit, site, name):
    page = visit(name, 375, java_script_enabled=False)
    assert page.locator("button:visible, input:visible, select:visible").count() == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0 && image.alt)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_eight_slices_and_three_models_stay_under_500_kb(site):
    assert (site / "failing/report.html").stat().st_size < 500_000
