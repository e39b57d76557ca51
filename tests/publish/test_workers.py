"""The worker processes serve any kind of caller, and never outlive it."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from matplotlib.figure import Figure

import reportgen
from reportgen.errors import UnavailableError
from reportgen.render import processes, workers
from tests.support import binary, evaluate, scored, write_case

posix = pytest.mark.skipif(os.name == "nt", reason="needs fork and signals")
SMALL = {"intervals": {"replicates": 0}, "output": {"sections": ["ranking"]}}


@pytest.fixture
def pool():
    pool = processes.ProcessPool(warm_up="os:getpid")
    yield pool
    pool.shutdown()


def run_script(folder, text):
    (folder / "script.py").write_text(text)
    return subprocess.run(
        [sys.executable, "script.py"], cwd=folder, capture_output=True, text=True, timeout=100
    )


def test_a_call_gives_its_value_or_its_error_and_a_dead_worker_is_replaced(pool):
    assert pool.submit(print, "noise").result() is None
    first = pool.submit(os.getpid).result()
    with pytest.raises(RuntimeError, match="ValueError"):
        pool.submit(int, "x").result()
    assert pool.submit(os.getpid).result() == first != os.getpid()
    with pytest.raises(UnavailableError, match="stopped"):
        pool.submit(os._exit, 1).result()
    assert pool.submit(os.getpid).result() != first


def test_a_late_argument_reaches_its_own_call_and_no_other(pool):
    assert pool.submit_early(list, later=[7, b"", 8]).result() == [7, b"", 8]
    assert pool.submit_early(next, later=[7, "never asked for"]).result() == 7
    assert pool.submit(abs, -2).result(timeout=60) == 2


def test_a_late_argument_that_fails_is_the_error_of_the_call_and_frees_the_worker(pool):
    with pytest.raises(ZeroDivisionError):
        pool.submit_early(list, later=(1 / n for n in (1, 0))).result()
    assert pool.submit(abs, -2).result(timeout=60) == 2


@posix
def test_an_idle_worker_ends_and_a_later_call_starts_another(pool, monkeypatch):
    monkeypatch.setattr(processes, "IDLE_SECONDS", 0.01)
    first = pool.submit(os.getpid).result()
    with pytest.raises(ProcessLookupError):
        for _ in range(3000):
            os.kill(first, 0)
            time.sleep(0.01)
    assert pool.submit(abs, -2).result() == 2


@posix
def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    work = "import time; held = open('pipe', 'w'); time.sleep(60); print('alive', file=held, flush=True)"
    script = f"""
from reportgen.render.processes import ProcessPool
ProcessPool(warm_up="os:getpid").submit(exec, {work!r}, {{}}).result()
"""
    line = [sys.executable, "-c", script]
    with subprocess.Popen(line, cwd=tmp_path) as parent, (tmp_path / "pipe").open() as pipe:
        parent.kill()
        assert pipe.read() == ""


@posix
def test_it_works_without_a_main_guard_in_a_daemonic_fork_and_in_a_late_thread(tmp_path):
    write_case(tmp_path, binary(**SMALL), scored(60))
    script = """
import multiprocessing, sys, threading
import reportgen
print("started", flush=True)
result = reportgen.evaluate("model.yaml")
daemon = multiprocessing.get_context("fork").Process(target=reportgen.write, args=(result, "a"), daemon=True)
daemon.start()
daemon.join()
def late():
    threading.main_thread().join()
    reportgen.write(result, "b")
    print(sorted({"matplotlib", "weasyprint"} & set(sys.modules)))
threading.Thread(target=late).start()
"""
    done = run_script(tmp_path, script)
    assert (done.returncode, done.stdout) == (0, "started\n[]\n"), done.stderr
    assert (tmp_path / "a/report.pdf").read_bytes() == (tmp_path / "b/report.pdf").read_bytes()


def test_only_the_workers_that_the_formats_need_are_started(tmp_path, monkeypatch):
    started = set()
    start = processes.ProcessPool.start

    def noting(pool, *arguments):
        started.add(pool)
        start(pool, *arguments)

    result = evaluate(binary(intervals={"replicates": 0}), scored(60))
    monkeypatch.setattr(processes.ProcessPool, "start", noting)
    reportgen.write(result, tmp_path, ["md", "junit"])
    assert "roc" in result.charts
    assert started == set()
    reportgen.write(result, tmp_path, ["html"])
    assert started == {workers.DRAWERS}


@pytest.mark.parametrize(
    "call",
    [
        "import reportgen; reportgen.evaluate({})",
        "from reportgen import cli; sys.argv[1:] = ['run', 'model.yaml']; cli.main()",
    ],
)
def test_matplotlib_starts_to_load_before_the_heavy_imports(tmp_path, call):
    script = f"""
import sys
from reportgen.render import workers
workers.load_ahead = lambda: sys.exit(str(sorted({{"numpy", "pyarrow", "pydantic"}} & set(sys.modules))))
{call}
"""
    assert run_script(tmp_path, script).stderr == "[]\n"


def test_estimates_need_no_worker(monkeypatch):
    def refuse(pool, processes):
        raise PermissionError("no subprocesses here")

    monkeypatch.setattr(processes.ProcessPool, "start", refuse)
    assert evaluate(binary(**SMALL), scored(60)).passed


def test_a_chart_is_a_new_figure_each_time_and_a_wrong_name_is_told(tmp_path):
    result = evaluate(binary(**SMALL), scored(60))
    figure = result.chart("roc")
    assert isinstance(figure, Figure)
    assert figure is not result.chart("roc")
    figure.savefig(tmp_path / "roc.png")
    with pytest.raises(reportgen.ReportgenError, match=r'no chart "rocc"\. Did you mean "roc"'):
        result.chart("rocc")
    written = reportgen.write(result, tmp_path, ["figures"])
    assert [path.stem for path in written if path.suffix == ".svg"] == result.charts


def test_the_callers_matplotlib_settings_and_ours_never_mix(tmp_path):
    result = evaluate(binary(**SMALL), scored(60))

    def roc_file(folder):
        reportgen.write(result, tmp_path / folder, ["figures"])
        return (tmp_path / folder / "figures/roc.svg").read_bytes()

    plain = roc_file("plain")
    with matplotlib.rc_context({"font.size": 31, "svg.fonttype": "path"}), ThreadPoolExecutor(3) as threads:
        theirs = matplotlib.rcParams.find_all("^(?!backend)")
        files = [threads.submit(roc_file, folder) for folder in "abc"]
        while not all(file.done() for file in files):
            assert matplotlib.rcParams["font.size"] == 31
            time.sleep(0.001)
        assert [file.result() for file in files] == [plain] * 3
        assert result.chart("roc").axes[0].xaxis.label.get_fontsize() < 12
        assert matplotlib.rcParams.find_all("^(?!backend)") == theirs
