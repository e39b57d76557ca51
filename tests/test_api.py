import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

import reportgen
from tests.support import binary, scored, write_case


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table])
def test_any_table_gives_a_frame_of_metrics_and_is_left_as_it_was(kind):
    columns = scored()
    table = kind(scored())
    result = reportgen.evaluate(binary(), data=table)
    auc = result.metrics.query("metric == 'roc_auc'")["value"].item()
    assert auc == pytest.approx(roc_auc_score(columns["y"], columns["p"]), rel=1e-12)
    assert table.equals(kind(columns))
    assert result.passed
    assert "beats_baseline" in set(result.findings["code"])


def test_writing_twice_keeps_one_history_entry_and_only_the_formats_asked_for(tmp_path):
    result = reportgen.evaluate(write_case(tmp_path, binary(history="history"), scored()))
    assert not (tmp_path / "history").exists()
    reportgen.write(result, formats=["html"])
    paths = reportgen.write(result, formats=["md"])
    assert [path.name for path in paths] == ["summary.md", "results.json", "metrics.csv", "curves.csv"]
    assert sorted(paths) == sorted((tmp_path / "output/model").glob("[!.]*"))
    assert len(list((tmp_path / "history").glob("2*"))) == 1


def test_bad_input_raises_one_kind_of_error(tmp_path):
    with pytest.raises(reportgen.ReportgenError, match='no column "p"'):
        reportgen.evaluate(binary(), data=pa.table({"y": [1], "q": [0.5]}))
    with pytest.raises(reportgen.ReportgenError, match="data"):
        reportgen.evaluate(binary())
    with pytest.raises(reportgen.ReportgenError, match='Did you mean "html"'):
        reportgen.write(reportgen.evaluate(binary(), data=pa.table(scored())), tmp_path, ["htm"])


def test_using_the_package_changes_no_global_state(tmp_path):
    script = f"""
import gc, logging, os, random, signal, sys
import numpy as np
def state():
    return (random.getstate(), np.random.get_state()[1].tobytes(), np.geterr(), logging.root.level,
            logging.root.handlers[:], dict(os.environ), gc.isenabled(), gc.get_threshold(), os.getcwd(),
            signal.getsignal(signal.SIGINT), sys.stdout)
before = state()
import reportgen
reportgen.write(reportgen.evaluate({str(write_case(tmp_path, binary(), scored()))!r}))
assert state() == before
assert "sklearn" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
