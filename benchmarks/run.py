"""Times reportgen beside other tools and itself, and prints Markdown tables.

python benchmarks/run.py [script] [peers] [features] [increments] [billion]
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import inputs
from inputs import WORK, made
from processes import measure

HERE, PYTHON = Path(__file__).resolve().parent, sys.executable
REPORTGEN = Path(PYTHON).with_name("reportgen")
THOUSAND, MILLION = 1_000, 1_000_000
PEERS = {
    "evidently": ["evidently==0.7.23", "pandas<3"],
    "sklearn-evaluation": ["sklearn-evaluation==0.12.2", "six", "mistune<2"],
}

BINARY = {
    "task": "binary",
    "truth": "sex",
    "labels": {"positive": "female"},
    "models": [{"score": ".pred_female"}],
}
REGRESSION = {"task": "regression", "truth": "y", "models": [{"prediction": "p"}]}
MULTICLASS = {
    "task": "multiclass",
    "truth": "y",
    "models": [{"scores": {name: name for name in inputs.CLASSES}}],
}
USE_CASES = [{"name": "A", "at_least": {"recall": 0.95}}, {"name": "B", "costs": {"fp": 1, "fn": 5}}]
SIZES = (THOUSAND, MILLION, 10 * MILLION)
MOST_ROWS = {
    "csv": 10 * MILLION,
    "csv.gz": 10 * MILLION,
    "parquet": 10 * MILLION,
    "feather": 10 * MILLION,
    "jsonl": 10 * MILLION,
    "json": MILLION,
    "sqlite": MILLION,
    "xlsx": THOUSAND,
}
FEATURES = {
    "three slices of ten groups": {"slices": ["a", "b", "c"]},
    "five models": {"models": [{"score": name} for name in (".pred_female", "m1", "m2", "m3", "m4")]},
    "weights": {"weight": "weight"},
    "clusters": {"cluster": "customer"},
    "two searched thresholds": {"use_cases": USE_CASES},
    "26 weeks": {"time": {"column": "day", "every": "week"}},
    "history": {"history": "history"},
}


def config(settings: dict[str, object], data: Path, name: str) -> Path:
    source = (
        {"url": f"sqlite:///{data}", "query": "select * from predictions"}
        if data.suffix == ".sqlite"
        else str(data)
    )
    path = WORK / f"{name}.yaml"
    path.write_text(json.dumps({**settings, "data": source}))
    return path


def run(settings: dict[str, object], data: Path, name: str = "case") -> list[object]:
    return [REPORTGEN, "run", config(settings, data, name)]


def through_api(config_file: Path, *, as_dict: bool = False) -> list[object]:
    """A fresh process that evaluates and writes. The dict holds what the file does."""
    if as_dict:
        given, out = json.loads(config_file.read_text()), str(WORK / "output/from-dict")
    else:
        given, out = str(config_file), None
    return [PYTHON, "-c", f"import reportgen; reportgen.write(reportgen.evaluate({given!r}), {out!r})"]


def by_hand(data: Path, *options: str) -> list[object]:
    return [PYTHON, HERE / "handwritten.py", data, WORK / "script.html", "--pdf", *options]


def peer(name: str, data: Path, variant: str = "") -> list[object]:
    python = WORK / name / "bin/python"
    if not (WORK / name / "installed").exists():
        subprocess.run([PYTHON, "-m", "venv", WORK / name], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PEERS[name]], check=True)
        (WORK / name / "installed").touch()
    return [python, HERE / "peers.py", name.replace("-", "_") + variant, data, WORK / "peer.html"]


def heading(*columns: str) -> None:
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def script() -> None:
    """The HTML and PDF report beside the hand-written script's, by each way of asking for it."""
    cases = [(93, ["--bootstrap", "1000"]), (93, []), (MILLION, []), (10 * MILLION, [])]
    heading("Rows", "The script's options", "Its cost", "Command line", "API, a config file", "API, a dict")
    for rows, options in cases:
        data = made(inputs.binary, rows, "csv")
        file = config(BINARY, data, "case")
        theirs, *ours = measure(
            by_hand(data, *options),
            [REPORTGEN, "run", file],
            through_api(file),
            through_api(file, as_dict=True),
        )
        cells = [f"{cost}: **{theirs.seconds / cost.seconds:.1f}×**" for cost in ours]
        row(f"{rows:,}", f"`{' '.join(['--pdf', *options])}`", theirs, *cells)


def peers() -> None:
    """The HTML report beside those of other tools, each installed in an environment of its own."""
    medium, large = (made(inputs.binary, rows, "csv") for rows in (MILLION, 10 * MILLION))
    cases = [
        ("1 million", "Evidently, HTML", medium, peer("evidently", medium)),
        (
            "1 million",
            "Evidently on labels recoded to 0 and 1, HTML",
            medium,
            peer("evidently", medium, "_coded"),
        ),
        ("1 million", "sklearn-evaluation, HTML", medium, peer("sklearn-evaluation", medium)),
        ("10 million", "sklearn-evaluation, HTML", large, peer("sklearn-evaluation", large)),
    ]
    heading("Rows", "Beside", "Its cost", "reportgen", "Times as fast", "Share of its memory")
    for rows, name, data, command in cases:
        theirs, ours = measure(command, [*run(BINARY, data), "--formats", "html"])
        row(
            rows,
            name,
            theirs,
            ours,
            f"{theirs.seconds / ours.seconds:.1f}",
            f"{ours.mebibytes / theirs.mebibytes:.0%}",
        )


def features() -> None:
    """How the time grows with the rows, for each format, task and feature."""
    cases = [(f"binary, {suffix}", BINARY, inputs.binary, suffix) for suffix in MOST_ROWS]
    cases += [
        ("regression", REGRESSION, inputs.regression, "parquet"),
        ("ten classes", MULTICLASS, inputs.multiclass, "parquet"),
    ]
    cases += [(name, BINARY | settings, inputs.wide, "parquet") for name, settings in FEATURES.items()]
    heading("Case", "1,000 rows", "1 million", "10 million", "Tenfold rows cost", "Peak at the largest")
    for name, settings, maker, suffix in cases:
        shutil.rmtree(WORK / "history", ignore_errors=True)
        cells, command_costs = [], []
        for rows in SIZES:
            if rows > MOST_ROWS[suffix]:
                cells.append("–")
                continue
            file = config(settings, made(maker, rows, suffix), "case")
            command, api = measure([REPORTGEN, "run", file], through_api(file), runs=0)
            cells.append(f"{command.seconds:.1f} / {api.seconds:.1f} s")
            command_costs.append(command)
        growth = "–"
        if len(command_costs) == len(SIZES):
            growth = f"{command_costs[-1].seconds / command_costs[-2].seconds:.1f}×"
        row(name, *cells, growth, f"{command_costs[-1].mebibytes:,.0f} MiB")


def increments() -> None:
    """What each feature adds to the plain report."""
    small, medium, wide = (
        made(inputs.binary, THOUSAND, "csv"),
        made(inputs.binary, MILLION, "csv"),
        made(inputs.wide, MILLION, "csv"),
    )
    plain, many = run(BINARY, medium, "plain"), [config(BINARY, small, f"small{n}") for n in range(20)]
    cases = [
        (
            "Bootstrap intervals, 1 million rows",
            run(BINARY | {"intervals": {"replicates": 0}}, medium, "bare"),
            plain,
        ),
        (
            "Three slices of ten groups, 1 million rows",
            run(BINARY, wide, "wide"),
            run(BINARY | {"slices": ["a", "b", "c"]}, wide, "sliced"),
        ),
        (
            "Regression against binary, 1 million rows",
            plain,
            run(REGRESSION, made(inputs.regression, MILLION, "csv"), "numbers"),
        ),
        (
            "Ten classes against binary, 1 million rows",
            plain,
            run(MULTICLASS, made(inputs.multiclass, MILLION, "csv"), "classes"),
        ),
        ("A history of 1,000 runs", [REPORTGEN, "run", many[0]], _with_history(small)),
        (
            "Twenty small configs in one command, against one",
            [REPORTGEN, "run", many[0]],
            [REPORTGEN, "run", *many],
        ),
    ]
    heading("What", "Without", "With", "Added", "Ratio")
    for name, *commands in cases:
        without, with_it = (cost.seconds for cost in measure(*commands))
        row(
            name,
            f"{without:.2f} s",
            f"{with_it:.2f} s",
            f"{with_it - without:.2f} s",
            f"{with_it / without:.2f}",
        )
    print(f"\n`reportgen --help` takes {measure([REPORTGEN, '--help'])[0].seconds:.2f} s.")


def _with_history(data: Path) -> list[object]:
    shutil.rmtree(WORK / "long", ignore_errors=True)
    command = run(BINARY | {"history": "long"}, data, "nightly")
    measure(command, runs=0)
    entry = next((WORK / "long").glob("2*"))
    for number in range(999):
        shutil.copytree(entry, WORK / f"long/20200101T000000Z-{number:06}-00000000", copy_function=os.link)
    return command


def billion() -> None:
    """A streamed Parquet file, beside the script's rate and a bare scan of the file."""
    data, rows = made(inputs.binary, 1000 * MILLION, "parquet"), 1000 * MILLION
    file = f"pq.ParquetFile({str(data)!r}, pre_buffer=False)"
    batches = f"{file}.iter_batches(2**20, columns=['.pred_female', 'sex'])"
    scan = [PYTHON, "-c", f"import pyarrow.parquet as pq; sum(map(len, {batches}))"]
    theirs, bare, ours = measure(
        by_hand(made(inputs.binary, 10 * MILLION, "csv")), scan, run(BINARY, data), runs=0
    )
    heading("Program", "Rows", "Cost", "Million rows a second")
    for name, size, cost in (
        ("The script", rows // 100, theirs),
        ("A bare pyarrow scan", rows, bare),
        ("reportgen", rows, ours),
    ):
        row(name, f"{size:,}", cost, f"{size / cost.seconds / MILLION:.2f}")
    ratios = 100 * theirs.seconds / ours.seconds, ours.seconds / bare.seconds
    print("\nThat is {:.0f} times the script's rate, and {:.1f} times the scan's time.".format(*ratios))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (script, peers, features, increments, billion)}
    for chosen in sys.argv[1:] or ["script", "peers", "features", "increments"]:
        parts[chosen]()
