from unittest import mock

import reportgen
from reportgen.render.document import Document
from tests.support import scored


def test_a_link_in_a_notebooks_frame_scrolls_to_its_section(browser, tmp_path):
    with mock.patch.object(Document, "svg", return_value=""):
        shown = reportgen.from_predictions(*scored().values(), intervals={"replicates": 0})._repr_html_()
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f"<!doctype html><meta charset=utf-8><h1>Notebook</h1>{shown}", "utf-8")
    page = browser.new_page()
    page.goto(notebook.as_uri())
    (frame,) = page.main_frame.child_frames

    link = frame.locator("nav a").nth(3)
    section = link.get_attribute("href")
    link.click()
    frame.wait_for_url(f"**{section}")

    assert frame.url == f"about:srcdoc{section}"
    frame.wait_for_function(
        "id => Math.abs(document.querySelector(id).getBoundingClientRect().top) < 60", arg=section
    )
    assert page.url == notebook.as_uri()
