import pytest

from reportgen.config import load_config
from reportgen.errors import ReportgenError

SMALLEST = """\
task: binary
data: predictions.csv
truth: sex
labels: {positive: female}
models:
  - score: .pred_female
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads c.yaml: the smallest config, with the given lines in place of those for the same keys."""
    monkeypatch.chdir(tmp_path)

    def load(lines="", *overrides, data=None):
        keys = tuple(line.partition(":")[0] + ":" for line in lines.splitlines() if line[:1].isalpha())
        keys += ("  - score",) * ("models:" in keys)
        kept = [line for line in SMALLEST.splitlines() if not line.startswith(keys)]
        (tmp_path / "c.yaml").write_text("\n".join([lines, *kept]) + "\n", encoding="utf-8")
        return load_config("c.yaml", data=data, overrides=overrides)

    return load


@pytest.fixture
def refusal(load):
    def refusal(*args, **kwargs):
        with pytest.raises(ReportgenError) as caught:
            load(*args, **kwargs)
        assert caught.value.exit_code == 2
        assert caught.value.__context__ is None
        return str(caught.value)

    return refusal
