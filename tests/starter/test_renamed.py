"""Whatever the columns are called, `init` is right or says that it cannot tell."""

import re

import numpy as np
import pytest

from reportgen.config import load_config
from reportgen.errors import ReportgenError
from tests.starter.shapes import inputs, said_by, shapes
from tests.starter.starting import offered, start

NAMES = list(shapes(np.random.default_rng(0)))


def with_inputs(shape, random):
    """The table among some unrelated columns, all in any order."""
    table = shape.table().assign(
        **{name: each for name, each in inputs(random).items() if random.random() < 0.4}
    )
    return table[list(random.permutation(table.columns))]


def assert_right(config, shape, original):
    """`original` gives each column's name in the shape."""
    said = {
        (key, re.sub(r"^\w+", lambda name: original[name[0]], column), of)
        for key, column, of in said_by(config)
    }
    if config.one_hot:  # its classes are whatever the columns are called
        class_of = {label: original[column].removeprefix("true_") for label, column in config.one_hot.items()}
        assert sorted(class_of.values()) == sorted(shape.truth)
        said = {(key, column, class_of[of]) for key, column, of in said}
    else:
        assert original[config.truth] == shape.truth
    assert said and shape.says <= said <= shape.says | shape.may_say
    assert not (config.cluster or config.samples or config.folds)


@pytest.mark.parametrize("name", NAMES)
def test_with_their_own_names_it_is_right(tmp_path, name):
    random = np.random.default_rng(NAMES.index(name))
    shape = shapes(random)[name]
    table = with_inputs(shape, random)
    assert_right(load_config(start(table, tmp_path)[0]), shape, {column: column for column in table})


def test_renamed_at_random_it_is_right_or_cannot_tell(tmp_path):
    right = 0
    for seed in range(3):
        random = np.random.default_rng(seed)
        for shape in shapes(random).values():
            table = with_inputs(shape, random) if seed else shape.table()
            original = {"".join(random.choice(list("bcdfghjklmqvwxz"), 5)): column for column in table}
            try:
                path, said = start(table.set_axis(list(original), axis=1), tmp_path)
            except ReportgenError as error:
                assert "cannot tell" in str(error)
                continue
            if offered(path)[1]:
                assert "Cannot tell" in said
            else:
                assert_right(load_config(path), shape, original)
                assert "from the data" in said
                right += 1
    assert right >= len(NAMES)  # always asking would not do
