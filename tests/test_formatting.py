import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen import formatting


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (36 / 39, "percent", "92.3%"),
        (0.9996, "percent", "99.96%"),
        (1, "percent", "100.0%"),
        (0.00001, "percent", "0.001%"),
        (0.99962, "score", "0.9996"),
        (-0.0, "score", "0.000"),
        (-1e-17, "score", "0.000"),
        (-0.049, "score", "−0.049"),
        (30.2206, "amount", "30.2"),
        (999.7, "amount", "1,000"),
        (0.00012345, "amount", "0.000123"),
        (1234567, "count", "1,234,567"),
        (13.5, "count", "13.5"),
        (None, "score", "n/a"),
        (float("nan"), "percent", "n/a"),
    ],
)
def test_numbers(value, style, text):
    assert formatting.number(value, style) == text


@given(st.floats(1e-9, 1 - 1e-9))
def test_a_share_never_rounds_to_an_end_of_its_scale(share):
    assert 0 < float(formatting.percent(share).removesuffix("%")) < 100
    assert 0 < float(formatting.score(share)) < 1


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_an_exact_number_reads_back_as_itself(value):
    assert float(formatting.exact(value)) == value


def test_a_figure_gets_the_digits_that_tell_it_from_its_limit():
    assert formatting.number(0.89996, "score", formatting.digits_apart(0.89996, 0.9, "score")) == "0.89996"


@pytest.mark.parametrize(
    ("numbers", "style", "texts"),
    [
        ((-0.978, -36.3, 33.1), "amount", ["−1", "−36", "33"]),
        ((-0.04, -36.3, 33.1), "amount", ["0", "−36", "33"]),
        ((35.2, 0.31, 70.4), "amount", ["35", "0.3", "70"]),
        ((180_003, 161_559, 197_468), "amount", ["180,000", "162,000", "197,000"]),
        ((0.75, 0.531, 0.888), "percent", None),
        ((0.2, 0.005, 0.6), "percent", ["20.0%", "0.5%", "60.0%"]),
        ((0.684, 0.512, 0.856), "score", ["0.68", "0.51", "0.86"]),
        ((0.85, 0.826, 0.874), "score", None),
        ((0.75, 0.705, 0.79), "percent", None),
    ],
)
def test_digits_follow_the_width_of_the_interval(numbers, style, texts):
    assert formatting.to_precision(numbers, style, lower=numbers[1], upper=numbers[2]) == texts
