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
from tests.browser.reports import FORMULA, NUMERALS, QUICK, TYPED_TABLE, amber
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


FIGURE = r"[−+]?\d[\d,]*\.?\d*"
SHOWN = """tables => tables.map(table => [...table.tBodies[0].rows].map(
  row => [...row.querySelectorAll(":scope > :not(.detail)")].map(cell => {
    const beside = cell.nextElementSibling?.matches(".detail") ? cell.nextElementSibling.textContent : "";
    return cell.matches(".number") ? `${cell.textContent} ${beside}`.trim() : "";
  })))"""


def rounds_to(saved_number, figure, *, in_percent):
    """Whether it is the figure but for the digits that the page leaves out."""
    digits = figure.replace("−", "-").replace(",", "")
    decimals = digits.partition(".")[2]
    last_place = 10.0 ** (-len(decimals) if decimals else len(digits) - len(digits.rstrip("0")))
    return abs(float(saved_number) * (100 if in_percent else 1) - float(digits)) <= 0.51 * last_place


def assert_saved_as_shown(page):
    """Cell by cell: a percentage is saved as a share, and any other number as it stands."""
    tables = page.locator(".table table").evaluate_all(SHOWN)
    own = page.locator(".table table").evaluate_all("tables => tables.map(one => !!one.closest('.own'))")
    files = [rows_of(content) for content in page.evaluate(SAVE_ALL)]
    assert len(files) == len(tables) > 3
    for shown_rows, (heads, *rows), is_own in zip(tables, files, own, strict=True):
        assert not [head for head in heads if "interval" in head]
        starts = [n for n, head in enumerate(heads) if not head.endswith((", lower", ", upper", ", note"))]
        for shown_row, row in zip(shown_rows, rows, strict=True):
            assert len(row) == len(heads)
            for shown, start in zip(shown_row, starts, strict=True):
                value = re.match(rf"({FIGURE})(%?)(\s|$)", shown)
                if value and not is_own:
                    ends = re.search(rf"({FIGURE})%? to ({FIGURE})", shown)
                    for offset, figure in enumerate([value[1], *(ends.groups() if ends else ())]):
                        assert rounds_to(row[start + offset], figure, in_percent=value[2]), (shown, row)


@pytest.mark.parametrize("name", ["failing", "amber", "unjudged"])
def test_every_table_is_saved_with_the_numbers_that_it_shows(visit, name):
    assert_saved_as_shown(visit(name))


def test_differences_between_samples_and_in_criteria_are_saved_in_points(visit, tmp_path):
    columns = {**scored(600), "s": np.resize(["a", "b"], 600)}
    config = binary(
        samples=[{"name": name, "where": {"s": name}} for name in "ab"],
        gates=[{"metric": "recall", "threshold": 0.5, "versus": "a", "at_least": -0.2}],
        intervals=QUICK,
        output={"sections": ["criteria", "samples", "appendix"]},
    )
    page = visit(reportgen.write(evaluate(config, columns), tmp_path, ["html"])[0])
    flagged, positive = columns["p"] >= 0.5, columns["y"] == 1
    before, now = (flagged[positive & (columns["s"] == name)].mean() for name in "ab")
    heads, row, _ = rows_of(saved(page.locator("#criteria .table"), "Save CSV")[1].decode("utf-8-sig"))
    assert float(row[heads.index("Value")]) == pytest.approx(100 * (now - before))
    assert_saved_as_shown(page)


def test_the_authors_cells_are_saved_and_copied_as_typed(visit):
    page = visit("unjudged")
    table = page.locator(".own .table", has_text="Zürich")
    expected = [[re.sub("^(?=[=@])", "'", cell) for cell in row] for row in TYPED_TABLE]
    assert rows_of(saved(table, "Save CSV")[1].decode("utf-8-sig")) == expected
    table.get_by_role("button", name="Copy").click()
    text, html = pasted(page)
    assert rows_of(text, delimiter="\t") == expected
    assert "<td>-3</td>" in html and re.search(r'<td style="mso[^>]*>007', html)


def test_users_text_is_saved_as_text(visit):
    cells = {cell for file in visit("failing").evaluate(SAVE_ALL) for row in rows_of(file) for cell in row}
    assert {f"'{FORMULA}", "'-5 to 0", "1-5", *NUMERALS} <= cells
    assert not {"1.2", "1000", "a b"} & cells
    assert not [cell for cell in cells if re.match(r"[=+@]|-(?![\d.e-]+$)", cell)]


def test_the_comparison_by_group_has_numbers(visit, site):
    page = visit("failing")
    table = page.locator("#comparison .table", has_text="North").filter(has_text="All rows").first
    rows = rows_of(saved(table, "Save CSV")[1].decode("utf-8-sig"))
    comparisons = json.loads((site / "failing/results.json").read_bytes())["comparisons"]
    gap = record(comparisons, "roc_auc", group="North", versus="Logistic")
    north = [cell for row in rows if "North" in " ".join(row) for cell in row]
    numbers = np.array([float(cell) for cell in north if re.fullmatch(r"-?[\d.]+", cell)])
    for part in ("difference", "lower", "upper"):
        assert np.abs(numbers - gap[part]).min() < 1e-7
    metrics = json.loads((site / "failing/results.json").read_bytes())["metrics"]
    assert np.abs(numbers - record(metrics, "roc_auc", group="North", model="Logistic")["value"]).min() < 1e-7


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
    assert sizes[1] < 0.6 * sizes[0]

    pictures, texts = [], []
    for path in (usual, compact):
        page = visit(path)
        pictures.append(np.asarray(Image.open(io.BytesIO(saved(page.locator(".chart").last, "PNG")[1])), int))
        texts.append(set(ElementTree.fromstring(saved(page.locator(".chart").last, "SVG")[1]).itertext()))
    assert (np.abs(pictures[0] - pictures[1]) > 110).mean() < 1e-4
    assert set(columns["g"]) <= texts[0] <= texts[1]
