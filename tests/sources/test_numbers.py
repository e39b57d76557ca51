from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from reportgen.sources import Need
from tests.sources.support import NEEDS, read, refusal, write


def column(*values):
    return "score;sex\n" + "".join(f"{value};a\n" for value in values)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0,500"], [1.234, 0.5]),
        (["1,234", "2.5"], [1234, 2.5]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["1.234", "12"], [1.234, 12]),
        (["1 234,5", "1\u202f000", "1'000"], [1234.5, 1000, 1000]),
        (["1,23,456.5"], [123456.5]),
        (["+1", "−2.5", ".5", "5.", "1E-3"], [1, -2.5, 0.5, 5, 0.001]),
        (["1,5e-3%", "7\u00a0%", "1E2"], [1.5e-5, 0.07, 100]),
        (["", "NA", "nan", "NULL", "#N/A", "n/a", "N/A", " 1 "], [None] * 7 + [1]),
    ],
)
def test_spellings(csv_file, values, expected):
    assert read(csv_file(column(*values)))["score"] == expected


@pytest.mark.parametrize("value", ["0x10", "1_000", "1.2.3", "12,34.5", "1 2", "5%%", "%", "true", "1e"])
def test_other_text_is_no_number(csv_file, value):
    assert f'p.csv:3: column "score": "{value}" is not' in refusal(csv_file(column("0.5", value)))


def test_an_open_meaning_is_refused_until_the_config_settles_it(csv_file):
    path = csv_file(column("12", "1,234"))
    message = refusal(path)
    assert 'p.csv:3: column "score": "1,234"' in message
    assert "data.decimal" in message
    assert read(path, decimal=",")["score"] == [12, 1.234]
    assert read(path, decimal=".")["score"] == [12, 1234]


@pytest.mark.parametrize(
    ("usual", "last", "meaning"), [("1,234", "0,5", 1.234), ("1,234", "0.5", 1234), ("1.234", "0,5", 1234)]
)
def test_the_last_row_decides_for_the_first(csv_file, short_runs, usual, last, meaning):
    assert read(csv_file(column(*[usual] * 30, last)))["score"] == [meaning] * 30 + [0.5]


def test_two_marks_are_refused_however_far_apart(csv_file, short_runs):
    assert 'p.csv:32: column "score": "0.5"' in refusal(csv_file(column(*["0,5"] * 30, "0.5")))


def test_a_part_goes_by_its_own_values_and_then_by_the_others(csv_file, tmp_path):
    for name, value in {"a": "1,234", "b": "0,5", "c": "0.25"}.items():
        csv_file(column(value), f"{name}.csv")
    assert read(tmp_path)["score"] == [1.234, 0.5, 0.25]


def test_points_beside_decimal_commas_may_be_thousands(csv_file):
    path = csv_file("score;sex;mass\n0,5;a;3.750\n0,7;b;980\n")
    assert '"3.750"' in refusal(path, [*NEEDS, Need("mass", "number", "")])


@hypothesis_settings(max_examples=30)
@given(st.lists(st.decimals(0, 1, places=18), min_size=1, max_size=50))
def test_a_percentage_is_rounded_once(tmp_path_factory, shares):
    path = tmp_path_factory.getbasetemp() / "percent.csv"
    write(path, column(*(f"{share * Decimal(100):f}%" for share in shares)))
    assert read(path)["score"] == [float(share) for share in shares]


def test_the_same_goes_for_a_slice_or_a_predictor(csv_file):
    needs = [*NEEDS, Need("mass", "text", "")]
    path = csv_file("score;sex;mass\n0,5;a;980\n0,7;b;3.750\n")
    assert 'p.csv:3: column "mass": "3.750" may have a decimal mark' in refusal(path, needs)
    assert read(path, needs, decimal=",")["mass"] == ["980", "3.750"]
    assert read(csv_file("score;sex;mass\n0.5;a;3.750\n"), needs)["mass"] == ["3.750"]
    assert read(csv_file("score;sex;mass\n0,5;a;3.750\n0,7;b;3.8\n"), needs)["mass"] == ["3.750", "3.8"]


def test_n_a_is_still_a_label_and_a_group(csv_file):
    path = csv_file("score;sex;region\nn/a;n/a;N/A\n")
    found = read(path, [*NEEDS, Need("region", "text", "")])
    assert found == {"score": [None], "sex": ["n/a"], "region": ["N/A"]}
