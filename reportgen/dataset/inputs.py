"""Opens the main data and the models' own files, as one source to go over."""

from contextlib import ExitStack

from reportgen.config.origin import Key
from reportgen.dataset import passes as limits
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.join import join_models
from reportgen.dataset.passes import Passes, Progress, Threads
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import NO_ROWS, RowCounts
from reportgen.dataset.scheduler import check_distributable, connect
from reportgen.sources import Opened, open_source, open_table


def open_sources(
    plan: ColumnPlan, table: object | None, progress: Progress | None, stack: ExitStack
) -> tuple[Passes, RowCounts, list[Opened]]:
    """The passes over the rows, the count of those that a join left aside, and the sources."""
    config = plan.config
    if config.scheduler:
        check_distributable(config, table)
    if table is not None:
        main = stack.enter_context(open_table(table, plan.needs()))
    elif plan.source.path or plan.source.url:
        main = stack.enter_context(open_source(plan.source, plan.needs(), config.origin, ("data",)))
    else:
        raise config.origin.fault(
            ("data",), "there is no data. Name the file, as in `data: predictions.csv`."
        )
    if not (plan.joined or plan.formulas):
        runner = stack.enter_context(connect(config, main.parts)) if config.scheduler else Threads(main.parts)
        return Passes(runner, config, progress), NO_ROWS, [main]

    own = {
        n: stack.enter_context(open_source(source, plan.own_needs(n), config.origin, ("models", n, "data")))
        for n, source in plan.joined.items()
    }
    chunk, left_out = _read_whole(main, ("data",), plan, progress), NO_ROWS
    if own:
        files = {n: _read_whole(source, ("models", n, "data"), plan, progress) for n, source in own.items()}
        chunk, left_out = join_models(chunk, files, plan)
    return Passes(Threads.holding(chunk), config), left_out, [main, *own.values()]


def _read_whole(source: Opened, key: Key, plan: ColumnPlan, progress: Progress | None) -> Chunk:
    """All of a source as one chunk, as a join or a fit needs it."""
    config, threads = plan.config, Threads(source.parts)

    def check_room(_chunk: Chunk) -> None:
        if threads.overflowed:
            need = "a join on `id`" if plan.joined else "`fit`"
            fix = "Join the files beforehand" if plan.joined else "Use a sample"
            most = f"{limits.HELD_LINES:,} rows or {limits.HELD_BYTES / 1e9:g} GB"
            raise config.origin.fault(
                key, f"{need} needs the data in memory, which holds at most {most}. {fix}."
            )

    Passes(threads, config, progress).aggregate(check_room)
    if not threads.held:
        raise config.origin.fault(key, "no usable rows: there is nothing under the column names.")
    return Chunk.joined(threads.held)
