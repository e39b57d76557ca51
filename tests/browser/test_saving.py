"""Tables to a spreadsheet, and charts to images."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import mean_absolute_percentage_error

import reportgen
from tests.browser.reports import FORMULA, QUICK, amber
from tests.support import binary, evaluate, record, scored

PASTE = """() => {
  const box = document.body.appendChild(document.createElement("textarea"));
  box.onpaste = event => {
    window.pasted = ["plain", "html"].map(as => event.clipboardData.getData(`text/${as}`));
  };
  box.focus();
}"""
SAVE_ALL = """async () => {
  const blobs = [];
  URL.createObjectURL = blob => blobs.push(blob);
  HTMLAnchorElement.prototype.click = () => {};
  for (const button of document.querySelectorAll(".table .tools button:last-child")) button.click();
  return Promise.all(blobs.map(blob => blob.text()));
}"""


def saved(holder, button):
    with holder.page.expect_download() as waiting:
        holder.get_by_role("button", name=button).click()
    return waiting.value.suggested_filename, waiting.value.path().read_bytes()


def rows_of(content, **dialect):
    return list(csv.reader(io.StringIO(content), **dialect))


def pasted(page):
    """What the clipboard holds, as text and as HTML."""
    page.evaluate(PASTE)
    page.keyboard.press("ControlOrMeta+v")
    return page.evaluate("window.pasted")


def errors_table(page):
    return page.locator("#errors .table", has_text="MAPE")


def test_a_table_is_saved_with_its_values_and_bounds_as_numbers(visit, site):
    name, content = saved(errors_table(visit("amber")), "Save CSV")
    assert re.fullmatch(r"table-\d+-[\w-]+\.csv", name)
    assert content.startswith(b"\xef\xbb\xbf") and content.endswith(b"\r\n")

    heads, *rows = rows_of(content.decode("utf-8-sig"))
    assert heads[:4] == ["Metric", heads[1], f"{heads[1]}, lower", f"{heads[1]}, upper"]
    numbers = {row[0]: [float(cell) for cell in row[1:4] if cell] for row in rows}
    _, columns = amber()
    bias = record(json.loads((site / "amber/results.json").read_bytes())["metrics"], "bias", slice=None)
    expected = [np.mean(columns["p"] - columns["y"]), bias["lower"], bias["upper"]]
    assert numbers["Bias (EUR)"] == pytest.approx(expected, rel=1e-7)
    assert max(expected) < -1000
    assert numbers["MAPE"][0] == pytest.approx(mean_absolute_percentage_error(columns["y"], columns["p"]))


@pytest.mark.parametrize("name", ["failing", "amber", "unjudged"])
def test_every_table_is_saved_with_the_numbers_that_it_shows(visit, name):
    page = visit(name)
    tables = page.locator(".table table").evaluate_all(
        """tables => tables.map(table => [...table.tBodies[0].rows].map(
          row => [...row.querySelectorAll(".number, .detail")].map(cell => cell.innerText).join(" ")))"""
    )
    files = [rows_of(content) for content in page.evaluate(SAVE_ALL)]
    assert len(files) == len(tables) > 3
    for shown_rows, (heads, *rows) in zip(tables, files, strict=True):
        for shown, row in zip(shown_rows, rows, strict=True):
            assert len(row) == len(heads)
            bounds = [
                cell for head, cell in zip(heads, row, strict=True) if head.endswith(("lower", "upper"))
            ]
            assert len(list(filter(None, bounds))) == 2 * len(re.findall(r"[\d%] to [−+]?\d", shown)), shown
            figures = re.findall(r"-?\d[\d,]*\.?\d*", "\t".join(row))
            held = np.array([float(figure.replace(",", "")) for figure in figures])
            for figure in re.findall(r"−?\d[\d,]*\.?\d*", shown):
                number = float(figure.replace("−", "-").replace(",", ""))
                rounding = max(0.51 * 10.0 ** -len(figure.partition(".")[2]), 0.05 * abs(number))
                assert np.abs(np.append(held, 100 * held) - number).min() <= rounding, (shown, row)


def test_users_text_is_saved_as_text(visit):
    cells = {cell for file in visit("failing").evaluate(SAVE_ALL) for row in rows_of(file) for cell in row}
    assert {f"'{FORMULA}", "'-5 to 0", "1-5"} <= cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.e-]+$)", cell)]


def test_the_comparison_by_group_has_numbers(visit, site):
    page = visit("failing")
    table = page.locator("#comparison .table", has_text="North").first
    rows = rows_of(saved(table, "Save CSV")[1].decode("utf-8-sig"))
    comparisons = json.loads((site / "failing/results.json").read_bytes())["comparisons"]
    gap = record(comparisons, "roc_auc", group="North", versus="Logistic")
    north = [cell for row in rows if "North" in " ".join(row) for cell in row]
    numbers = np.array([float(cell) for cell in north if re.fullmatch(r"-?[\d.]+", cell)])
    for part in ("difference", "lower", "upper"):
        assert np.abs(numbers - gap[part]).min() < 0.006


@pytest.mark.parametrize("how", ["button", "table", "section"])
def test_a_copied_table_pastes_as_it_is_saved(visit, how):
    page = visit("amber")
    table = errors_table(page)
    expected = rows_of(saved(table, "Save CSV")[1].decode("utf-8-sig"))
    if how == "button":
        table.get_by_role("button", name="Copy").click()
    else:
        (table.locator("table") if how == "table" else page.locator("#errors")).select_text()
        page.keyboard.press("ControlOrMeta+c")
    text, html = pasted(page)

    assert "\n".join(map("\t".join, expected)) in text
    assert "Save" not in text
    bias = next(row for row in expected if row[0] == "Bias (EUR)")
    assert "".join(f"<td>{number}</td>" for number in bias[1:4]) in html


def test_a_copied_cell_is_a_number_and_other_text_is_left_alone(visit):
    page = visit("amber")
    errors_table(page).locator("tr", has_text="Bias").locator("td").first.evaluate(
        "cell => getSelection().setBaseAndExtent(cell, 0, cell, 1)"
    )
    page.keyboard.press("ControlOrMeta+c")
    assert re.fullmatch(r"-2,\d\d\d\s*", pasted(page)[0])

    page.locator("h1").select_text()
    page.keyboard.press("ControlOrMeta+c")
    assert pasted(page)[0] == "Amber"


def test_without_javascript_no_value_is_glued_to_its_interval(visit):
    cells = visit("failing", java_script_enabled=False).locator("td:has(small)").all_text_contents()
    assert len(cells) > 50
    assert not [cell for cell in cells if re.search(r"\S\(", cell)]


def test_a_chart_is_saved_as_a_sharp_png_or_as_svg(visit):
    page = visit("failing")
    assert (
        page.get_by_role("button", name="Save PNG").count()
        == page.locator("figure img[alt]:not([alt=''])").count()
    )
    chart = page.locator("[data-chart=roc]")

    name, content = saved(chart, "Save PNG")
    image = Image.open(io.BytesIO(content))
    assert (name, image.format) == ("roc.png", "PNG")
    assert image.width > 900
    assert image.convert("RGBA").getpixel((0, 0)) == (255, 255, 255, 255)
    assert (np.asarray(image.convert("RGB")) == (0x1F, 0x5F, 0x8B)).all(axis=2).sum() > 1000

    name, content = saved(chart, "Save SVG")
    assert name == "roc.svg"
    assert "False positive rate" in ElementTree.fromstring(content).itertext()


def test_a_page_that_is_too_large_holds_the_same_charts_in_less_room(visit, tmp_path, monkeypatch):
    columns = {**scored(200), "g": np.resize(['l\'été & "x"', "<b> 100% #1"], 200)}
    output = {"sections": ["data", "calibration", "groups"]}
    result = evaluate(binary(slices=["g"], intervals=QUICK, output=output), columns)
    usual = reportgen.write(result, tmp_path / "usual", ["html"])[0]
    monkeypatch.setattr("reportgen.render.html._MOST_BYTES", 0)
    compact = reportgen.write(result, tmp_path / "compact", ["html"])[0]
    sizes = [len("".join(re.findall('src="[^"]*', path.read_text("utf-8")))) for path in (usual, compact)]
    assert sizes[1] < 0.75 * sizes[0]

    pictures, texts = [], []
    for path in (usual, compact):
        page = visit(path)
        pictures.append(np.asarray(Image.open(io.BytesIO(saved(page.locator(".chart").last, "PNG")[1])), int))
        texts.append(set(ElementTree.fromstring(saved(page.locator(".chart").last, "SVG")[1]).itertext()))
    assert (np.abs(pictures[0] - pictures[1]) > 110).mean() < 1e-4
    assert set(columns["g"]) <= texts[0] <= texts[1]
