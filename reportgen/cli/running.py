"""`reportgen run`: one config, or many that carry on past each other's failures."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING
from urllib.parse import quote as url_quote

from reportgen.cli.terminal import explain, progress_bar, tell
from reportgen.render.pdf import Job, Printed, Printer, in_this_process

if TYPE_CHECKING:
    from reportgen.config import Config
    from reportgen.dataset.rows import RowCounts

_MOST_PRINTERS = 4


@dataclass(frozen=True)
class Options:
    data: str | None = None
    out: Path | None = None
    formats: str | None = None
    settings: Sequence[str] = ()
    debug: bool = False


@dataclass(frozen=True)
class Outcome:
    code: int
    verdict: str
    title: str
    said: Sequence[str] = ()
    complaints: Sequence[str] = ()
    written: Sequence[Path] = ()


class _Printers:
    """Started before anything else is imported, so that they are ready by the time there is a page."""

    def __init__(self, count: int, stack: ExitStack) -> None:
        self.count, self._idle = count, SimpleQueue[Printer]()
        self._waiters = stack.enter_context(ThreadPoolExecutor(count or 1))
        for _ in range(count):
            self._idle.put(stack.enter_context(closing(Printer())))

    def start(self, job: Job) -> Callable[[], Printed]:
        return self._waiters.submit(self._print, job).result

    def _print(self, job: Job) -> Printed:
        printer = self._idle.get()
        try:
            return printer(job)
        finally:
            self._idle.put(printer)


def run_all(paths: Sequence[Path], options: Options) -> int:
    with ExitStack() as stack:
        wanted = options.formats is None or "pdf" in options.formats.lower()
        printers = _Printers(min(len(paths), os.cpu_count() or 1, _MOST_PRINTERS) * wanted, stack)
        formats = _formats(options.formats)
        if len(paths) == 1:
            config = _load(paths[0], options)
            return _told(_run(config, _folders([config], options)[0], formats, printers, alone=True)).code
        return _run_many(paths, options, formats, printers)


def _run_many(paths: Sequence[Path], options: Options, formats: list[str] | None, printers: _Printers) -> int:
    from reportgen.publish import publish
    from reportgen.render.page import index_html

    def failed(path: Path, error: Exception) -> Outcome:
        code, message = explain(error, options.debug)
        return Outcome(code, "ERROR", path.name, [f"ERROR  {path}"], [message])

    loaded: dict[int, Config] = {}
    outcomes: dict[int, Outcome] = {}
    for index, path in enumerate(paths):
        try:
            loaded[index] = _load(path, options)
        except Exception as error:
            outcomes[index] = _told(failed(path, error))
    folders = dict(zip(loaded, _folders(list(loaded.values()), options, several=True), strict=True))

    def attempt(index: int) -> Outcome:
        try:
            return _run(loaded[index], folders[index], formats, printers, alone=False)
        except Exception as error:
            return failed(paths[index], error)

    # Runs that share a history must see each other, so those go one at a time.
    histories = [c.origin.path(("history",), c.history).resolve() for c in loaded.values() if c.history]
    pool = ThreadPoolExecutor(printers.count + 1 if len(set(histories)) == len(histories) else 1)
    try:
        outcomes |= zip(loaded, map(_told, pool.map(attempt, loaded)), strict=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if any(outcome.written for outcome in outcomes.values()):
        home = options.out or next(iter(folders.values())).parent
        rows = [_index_row(paths[index], outcomes[index], home) for index in sorted(outcomes)]
        tell(str(publish({"index.html": index_html(rows).encode()}, home, beside=True).written[0]))
    return max(outcome.code for outcome in outcomes.values())


def _index_row(path: Path, outcome: Outcome, home: Path) -> dict[str, str]:
    link = url_quote(Path(os.path.relpath(outcome.written[0], home)).as_posix()) if outcome.written else ""
    detail = outcome.complaints[-1].splitlines()[-1] if outcome.code > 1 else " ".join(outcome.said[1:2])
    return {
        "verdict": outcome.verdict,
        "title": outcome.title,
        "config": path.name,
        "link": link,
        "detail": detail,
    }


def _formats(typed: str | None) -> list[str] | None:
    from reportgen.delivery import check_formats

    names = None if typed is None else [name.strip().lower() for name in typed.split(",") if name.strip()]
    check_formats(names or (), "--formats")
    return names


def _load(path: Path, options: Options) -> "Config":
    from reportgen.config import load_config

    return load_config(path, data=options.data, overrides=options.settings)


def _folders(configs: Sequence["Config"], options: Options, several: bool = False) -> list[Path]:
    """Configs that would share a folder each get their own within it."""
    from reportgen.delivery import output_folder

    wanted = [options.out or output_folder(config) for config in configs]
    sharing, seen = Counter(folder.resolve() for folder in wanted), Counter[Path]()
    folders = []
    for config, folder in zip(configs, wanted, strict=True):
        if several and (options.out or sharing[folder.resolve()] > 1):
            name = config.origin.name
            seen[key := folder.resolve() / name.casefold()] += 1
            folder = folder / (name if seen[key] == 1 else f"{name} ({seen[key]})")
        folders.append(folder)
    return folders


def _run(
    config: "Config", folder: Path, formats: list[str] | None, printers: _Printers, alone: bool
) -> Outcome:
    from reportgen import delivery, pipeline
    from reportgen.report.page_one import page_one

    with progress_bar() as progress:
        report = pipeline.analyze(config, progress=progress if alone else None)
    chosen = config.output.formats if formats is None else formats
    delivered = delivery.deliver(
        report, folder, chosen, printers.start if printers.count else in_this_process
    )
    summary = page_one(report)
    said = [f"{summary.verdict}  {summary.title}: {summary.tally}" if summary.verdict else summary.title]
    said += [*summary.failures, *summary.lead]
    said += [f"{r.severity.title()}: {r.text}" for r in report.remarks if r.severity != "info"]
    complaints = [*exclusions(report.evaluation.facts.rows), *delivered.warnings]
    if delivered.no_pdf:
        complaints.append(f"{delivered.no_pdf} The HTML report was written.")
    code = 3 if delivered.no_pdf else int(not report.review.passed)
    return Outcome(
        code, summary.verdict or "DONE", summary.title, said, complaints, delivered.published.written
    )


def exclusions(rows: "RowCounts") -> Iterator[str]:
    if rows.excluded:
        reasons = "; ".join(f"{number:,}: {reason}" for reason, number in rows.reasons.items())
        yield f"Excluded {rows.excluded:,} of {rows.read:,} rows ({reasons})."


def _told(outcome: Outcome) -> Outcome:
    paths = dict.fromkeys(path.parent if path.suffix == ".svg" else path for path in outcome.written)
    for line in [*outcome.said, *(f"  {path}" for path in paths)]:
        tell(line)
    for line in outcome.complaints:
        tell(line, error=True)
    return outcome
