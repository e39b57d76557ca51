"""Reading a clean file spares the import of pandas, which Arrow makes in many of its conversions."""

import subprocess
import sys

import pyarrow as pa
import pytest

from reportgen.sources.number_grammar import matches
from reportgen.sources.texts import as_labels, to_numpy


@pytest.mark.parametrize(("positive", "negative"), [("yes", "no"), ("1", "0")])
def test_a_clean_file_is_evaluated_without_pandas(tmp_path, positive, negative):
    (tmp_path / "rows.csv").write_text("y,p\n" + f"{positive},0.75\n{negative},0.5\n{positive},0.25\n" * 5)
    config = {
        "task": "binary",
        "data": "rows.csv",
        "truth": "y",
        "labels": {"positive": positive},
        "models": [{"score": "p"}],
    }
    script = f"import sys, reportgen; reportgen.evaluate({config!r}); print('pandas' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "False\n", done.stderr


def test_the_conversions_respect_slices_nulls_and_empty_columns():
    assert to_numpy(pa.array([None, 1.5, 2.5])[1:]).tolist() == [1.5, 2.5]
    assert str(to_numpy(pa.array([None, 1.5])).tolist()) == "[nan, 1.5]"
    assert to_numpy(pa.array([], pa.float64())).tolist() == []
    assert matches(pa.array(["1", None, "a", "2"])[1:], r"\d").tolist() == [False, False, True]
    assert matches(pa.array([], pa.string()), r"\d").tolist() == []
    assert as_labels(pa.array(["long", "b", " ", "a", "b"])[1:]).to_pylist() == ["b", None, "a", "b"]
