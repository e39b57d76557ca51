"""`reportgen run`: one config, or many that carry on past each other's failures."""

from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.cli.outcomes import Outcome, judged, not_judged
from reportgen.cli.planning import Job, Options, plan, plan_failure
from reportgen.cli.terminal import tell
from reportgen.progress import progress_bar
from reportgen.publish.failures import mark_unfinished
from reportgen.publish.index import has_index, is_listed, publish_index, update_index, way_back
from reportgen.render import index
from reportgen.render.formats import check_formats

if TYPE_CHECKING:
    from reportgen.render.document import Document

_MOST_WRITERS = 4  # each holds a whole report in memory


def run_all(files: Sequence[Path], options: Options) -> int:
    """Runs each config, and returns the gravest exit code."""
    try:
        jobs = plan(files, options)
    except BaseException as error:
        outcomes = give_up(files, options, error)
    else:
        outcomes = _Batch(jobs, options).run()
        _write_index(outcomes, options)
    return max(outcome.exit_code for outcome in outcomes)


def give_up(files: Sequence[Path], options: Options, error: BaseException) -> list[Outcome]:
    """Puts an error that came before any config was loaded in place of their earlier verdicts."""
    jobs = plan_failure(files, options, error)
    outcomes = [not_judged(job, error, debug=options.debug, named=len(jobs) > 1) for job in jobs]
    for outcome in outcomes:
        outcome.show()
    _write_index(outcomes, options)
    return outcomes


class _Batch:
    """Evaluates each job in this thread, where Ctrl-C arrives, while other threads write earlier jobs."""

    def __init__(self, jobs: Sequence[Job], options: Options) -> None:
        self._jobs = jobs
        self._options = options
        self._several = len(jobs) > 1
        self._pending: deque[Future[Outcome]] = deque()
        self._outcomes: list[Outcome] = []

    def run(self) -> list[Outcome]:
        """The outcomes, in the jobs' order, each shown as it comes."""
        with ThreadPoolExecutor(_MOST_WRITERS) as writers:
            try:
                self._mark_unfinished()
                for job in self._jobs:
                    self._collect(leaving=0 if self._follows_a_history(job) else _MOST_WRITERS)
                    self._pending.append(self._start(job, writers))
                self._collect()
            except BaseException as stop:
                self._collect()  # those that are being written are left to finish
                for job in self._jobs[len(self._outcomes) :]:
                    self._pending.append(_done(self._not_judged(job, stop)))
                self._collect()
        return self._outcomes

    def _mark_unfinished(self) -> None:
        for job in self._jobs:
            for note in mark_unfinished(job.destination, job.file.name):
                tell(note, error=True)

    def _follows_a_history(self, job: Job) -> bool:
        """Such a run may have to see the entries of those before it."""
        return not isinstance(job.config, BaseException) and job.config.history is not None

    def _start(self, job: Job, writers: ThreadPoolExecutor) -> Future[Outcome]:
        if isinstance(job.config, BaseException):
            return _done(self._not_judged(job, job.config))
        try:
            check_formats(job.destination.formats, "--formats")
            # Only now, so that a fault in the config is told without waiting for them.
            from reportgen import pipeline
            from reportgen.record.history import check_not_pinned
            from reportgen.render.document import Document

            check_not_pinned(job.config, job.destination.folder)
            with progress_bar() as progress:
                report = pipeline.analyze(
                    job.config,
                    progress=progress,
                    accept=self._options.accept,
                    formats=job.destination.formats,
                )
            document = Document(report, index=self._way_back(job))
        except Exception as error:
            return _done(self._not_judged(job, error))
        if self._several:
            return writers.submit(self._deliver, job, document)
        return _done(self._deliver(job, document))

    def _way_back(self, job: Job) -> index.WayBack | None:
        folder, home = job.destination.folder, _index_home(self._jobs, self._options)
        return way_back(folder, home) if self._several or is_listed(folder, home) else None

    def _deliver(self, job: Job, document: "Document") -> Outcome:
        from reportgen.delivery import deliver

        try:
            delivered = deliver(document, job.destination, reports=len(self._jobs))
            return judged(job, document, delivered, debug=self._options.debug)
        except Exception as error:
            return self._not_judged(job, error)

    def _not_judged(self, job: Job, error: BaseException) -> Outcome:
        return not_judged(job, error, debug=self._options.debug, named=self._several)

    def _collect(self, leaving: int = 0) -> None:
        """Shows the outcomes that are ready, and waits until at most `leaving` are not."""
        while self._pending and (len(self._pending) > leaving or self._pending[0].done()):
            outcome = self._pending[0].result()
            self._pending.popleft()
            self._outcomes.append(outcome)
            outcome.show()


def _done(outcome: Outcome) -> Future[Outcome]:
    future = Future[Outcome]()
    future.set_result(outcome)
    return future


def _index_home(jobs: Sequence[Job], options: Options) -> Path:
    """The folder of the index. A run of one config makes none, but may find one there."""
    if len(jobs) == 1:
        return jobs[0].destination.folder.parent
    # A mistyped path says nothing about where the index belongs.
    first = next((job for job in jobs if job.file.is_file()), jobs[0])
    return options.out_folder or first.destination.folder.parent


def _write_index(outcomes: Sequence[Outcome], options: Options) -> None:
    home = _index_home([outcome.job for outcome in outcomes], options)
    entries = [outcome.index_entry(home) for outcome in outcomes]
    say = next((outcome.say for outcome in outcomes if outcome.say), None)
    if len(entries) == 1:
        update_index(entries[0], home, say)
    elif any(outcome.written for outcome in outcomes) or has_index(home):
        published = publish_index(entries, home, say)
        tell(str(home / index.FILE))
        for note in published.notes():
            tell(note, error=True)
