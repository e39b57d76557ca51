"""A user's page in place of ours."""

import pytest

import reportgen
from tests.support import binary, evaluate, scored

OWN = {
    "page.html.j2": """{% import "blocks.html.j2" as blocks with context %}<!doctype html>
<meta charset="utf-8"><style>{% include "report.css" %}{% include "screen.css" %}</style>
{% for section in sections %}{{ blocks.all(section.blocks) }}{% endfor %}""",
    "blocks.html.j2": """{% macro all(items) %}{% for block in items if block.kind == "slider" %}
{% include "explorer.html.j2" %}{% endfor %}{% endmacro %}
{% macro remarks(items) %}{% endmacro %}{% macro table(block, captioned) %}{% endmacro %}""",
}


@pytest.mark.parametrize("name", OWN)
def test_the_slider_works_whichever_template_is_replaced(visit, tmp_path, name):
    (tmp_path / name).write_text(OWN[name], "utf-8")
    columns, output = scored(200), {"templates": str(tmp_path), "sections": ["thresholds"]}
    result = evaluate(binary(thresholds=[0.5], intervals={"replicates": 0}, output=output), columns)
    page = visit(reportgen.write(result, tmp_path / "out", ["html"])[0])

    page.get_by_label("Type a threshold").fill("0.3")
    assert int(page.locator("[data-shows=tp]").inner_text()) == columns["y"][columns["p"] >= 0.3].sum()
    assert page.locator("script[type=module]").count() == 1
