import re
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.charts.names import name_part
from tests.charts.drawn import Drawn
from tests.support import binary, scored


@pytest.mark.parametrize(
    ("text", "part"),
    [("species", "species"), ("Age (years)", "age_years"), ("../a/b", "a_b"), ("地域", "地域")],
)
def test_a_name_says_what_it_shows(text, part):
    assert name_part(text, among=[text, "other"]) == part


@given(st.lists(st.text("aA _-./é\u0301ß\x00", max_size=4) | st.text(max_size=90), unique=True))
def test_names_are_safe_and_distinct_on_any_file_system(texts):
    parts = [name_part(text, among=texts) for text in texts]
    assert len({part.casefold() for part in parts}) == len(texts)
    assert all(re.fullmatch(r"[\w-]+", part) and len(part.encode()) < 200 for part in parts)
    assert [name_part(text, among=texts[::-1]) for text in texts] == parts


def test_slices_and_use_cases_that_are_spelt_alike_keep_their_own_charts():
    slices, costs = ["Site", "site", "site?"], {"fp": 1, "fn": 2}
    config = binary(slices=slices, use_cases=[{"name": name, "costs": costs} for name in ("A b", "a-b")])
    columns = {**scored(200), **dict.fromkeys(slices, np.resize(["x", "y"], 200))}
    names = [name.partition("-")[0] for name in Drawn((config, columns)).charts]
    assert (names.count("groups_by_site"), names.count("cost_of_a_b")) == (3, 2)


@pytest.mark.parametrize(
    ("module", "spared"),
    [("reportgen.tasks.registry", "matplotlib"), ("reportgen.charts.drawing", "matplotlib.pyplot pyarrow")],
)
def test_composing_and_drawing_do_not_wait_for_each_others_libraries(module, spared):
    program = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not set(spared.split()) & set(loaded.split())
