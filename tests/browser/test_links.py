"""From a finding to its evidence, from a metric to the glossary, and between the index and its reports."""

import json
import shutil

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from reportgen.cli.commands import app
from tests.support import binary, scored, write_case


def run(*arguments):
    return CliRunner().invoke(app, ["run", *map(str, arguments)]).exit_code


@pytest.mark.parametrize("name", ["failing", "amber", "passing", "unjudged"])
def test_every_link_leads_to_one_place(visit, name):
    page = visit(name, java_script_enabled=False)
    targets = page.locator("a[href^='#']").evaluate_all("links => links.map(link => link.hash.slice(1))")
    ids = page.locator("[id]").evaluate_all("all => all.map(one => one.id)")
    assert targets and set(targets) <= set(ids)
    assert len(ids) == len(set(ids))


def test_a_finding_leads_to_its_evidence(visit):
    page = visit("failing", java_script_enabled=False)
    assert page.locator(".remark:not(:has(.evidence a))").count() == 0
    page.locator(".remark", has_text="“region” is “North”").first.locator(".evidence a").click()
    expect(page.locator(":target")).to_be_in_viewport()
    expect(page.locator("#groups :target")).to_contain_text("region")


@pytest.mark.parametrize(
    ("place", "term"), [(".tile", "ROC AUC"), ("#thresholds tbody", "MCC"), ("#ranking thead", "Lift")]
)
def test_a_metrics_name_leads_to_its_meaning(visit, place, term):
    page = visit("failing", java_script_enabled=False)
    page.locator(place).get_by_role("link", name=term, exact=True).first.click()
    expect(page.locator(".glossary :target")).to_have_text(term)
    expect(page.locator(":target")).to_be_in_viewport()


def test_the_index_tallies_dates_and_explains_its_reports(visit, site):
    page = visit("index")
    assert page.locator(".tally").inner_text() == (
        "5 reports: 1 not finished, 1 failed, 1 passed with amber, 1 passed, 1 without criteria."
    )
    assert page.locator("thead th").all_inner_texts() == ["Result", "Report", "Warnings", "Run on"]
    states = ["ERROR", "FAIL", "PASS", "PASS", "NO CRITERIA"]
    assert page.locator("td:first-child b").all_inner_texts() == states
    assert page.locator("dt").all_inner_texts() == ["ERROR:", "FAIL:", "AMBER:", "PASS:", "NO CRITERIA:"]
    assert "DONE" not in page.inner_text("body")

    broken, failing, amber = page.locator("tbody tr").all()[:3]
    assert "no such column" in broken.inner_text()
    assert broken.locator("a").count() == 0
    assert "1 of 3 criteria met, 1 skipped" in failing.inner_text()
    assert "with 1 amber" in amber.inner_text()
    results = json.loads((site / "failing/results.json").read_bytes())
    assert " ".join(results["findings"][0]["text"].split()) in " ".join(failing.inner_text().split())
    assert failing.locator("time").get_attribute("datetime")[:19] == results["provenance"]["created"][:19]
    assert page.locator("time").count() == 5


def test_a_report_leads_back_to_its_index_until_it_is_moved(visit, site, tmp_path):
    page = visit("index")
    page.get_by_role("link", name="Amber").click()
    page.wait_for_selector("html.ready")
    page.get_by_role("link", name="All reports").click()
    expect(page).to_have_title("Evaluation reports")

    sent_on = shutil.copy(site / "amber/report.html", tmp_path / "report.html")
    assert visit(sent_on).get_by_role("link", name="All reports").count() == 0
    (archived,) = site.parent.glob("history/*/report.html")
    assert "All reports" not in archived.read_text("utf-8")


def test_a_run_alone_links_back_only_where_an_index_lists_it(visit, tmp_path):
    config = binary(intervals={"replicates": 0}, output={"formats": ["html"], "sections": []})
    first, second, unlisted = (
        write_case(tmp_path, config, scored(60), name) for name in ("a #1 é", "b", "c")
    )
    report = tmp_path / "output/a #1 é/report.html"

    assert run(first) == 0
    assert "All reports" not in report.read_text("utf-8")
    assert (run(first, second, "--formats", "md"), run(first), run(unlisted)) == (0, 0, 0)
    assert "All reports" not in (tmp_path / "output/c/report.html").read_text("utf-8")
    page = visit(report)
    page.get_by_role("link", name="All reports").click()
    page.locator("tbody a").first.click()
    expect(page).to_have_url(report.as_uri())


def test_the_index_takes_the_users_wording_and_the_entries_of_an_earlier_version(tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words/wording.toml").write_text('[index]\ntitle = "Berichte"', "utf-8")
    output = {"formats": ["md"], "sections": [], "templates": "words"}
    configs = [
        write_case(tmp_path, binary(intervals={"replicates": 0}, output=output), scored(60), n) for n in "ab"
    ]
    assert run(*configs) == 0
    record, index = tmp_path / "output/.reportgen-index.json", tmp_path / "output/index.html"
    released = ("verdict", "title", "detail", "config", "folder", "report")
    record.write_text(
        json.dumps([{key: entry[key] for key in released} for entry in json.loads(record.read_text())])
    )

    assert run(configs[0]) == 0
    page = index.read_text("utf-8")
    assert "<h1>Berichte</h1>" in page
    assert (page.count("summary.md"), page.count("<time")) == (2, 1)

    (tmp_path / "words/wording.toml").write_text('[index]\ntitle = "{{ nothing }}"', "utf-8")
    assert run(*configs) == 2
    assert not index.exists()
