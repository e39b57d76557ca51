import pytest
from typer.testing import CliRunner

from reportgen.cli.commands import app
from tests.browser.reports import REPORTS, WIDE_TABLE
from tests.report.conftest import browser  # noqa: F401
from tests.support import write_case


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The folder of an index and its reports."""
    folder = tmp_path_factory.mktemp("site")
    (folder / "wide.csv").write_text("\n".join(map(",".join, WIDE_TABLE)), "utf-8")
    configs = [str(write_case(folder, *case(), name)) for name, case in REPORTS.items()]
    done = CliRunner().invoke(app, ["run", *configs, "--formats", "html", "--out", str(folder / "out")])
    assert done.exit_code == 2, done.output
    assert len(list(folder.glob("out/*/report.html"))) == len(REPORTS) - 1, done.output
    return folder / "out"


@pytest.fixture
def visit(browser, site):  # noqa: F811
    """Opens a page of the site, by its name, or a file. No script may fail, and nothing may be fetched."""
    contexts, faults = [], []

    def open_page(name, width=1280, **options):
        path = name
        if isinstance(name, str):
            path = site / ("index.html" if name == "index" else f"{name}/report.html")
        viewport = {"width": width, "height": 800}
        contexts.append(browser.new_context(viewport=viewport, reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith("http") and faults.append(sent.url))
        page.goto(path.as_uri())
        if name != "index" and options.get("java_script_enabled", True):
            page.wait_for_selector("html.ready", state="attached")
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
