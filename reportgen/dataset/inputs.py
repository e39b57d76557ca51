"""Opens the main data and the models' own files, as one source to go over."""

from collections.abc import Sequence
from contextlib import ExitStack

from reportgen.config.origin import Key
from reportgen.dataset import passes as limits
from reportgen.dataset.chunks import Chunk
from reportgen.dataset.join import join_models
from reportgen.dataset.passes import Passes, Progress, Threads
from reportgen.dataset.plan import ColumnPlan
from reportgen.dataset.rows import NO_ROWS, RowCounts
from reportgen.dataset.scheduler import check_distributable, connect
from reportgen.sources import Need, Opened, open_source, open_table


def open_sources(
    plan: ColumnPlan, table: object | None, progress: Progress | None, stack: ExitStack
) -> tuple[Passes, RowCounts, list[Opened]]:
    """The passes over the rows, the count of those that a join left aside, and the sources."""
    passes, main = open_data(plan, plan.needs(), ("data",), table, progress, stack)
    if not plan.joined:
        return passes, NO_ROWS, [main]
    files, own = read_own_files(plan, progress, stack)
    chunk, left_out = join_models(Chunk.joined(passes.runner.held or ()), files, plan)
    return Passes(Threads.holding(chunk), plan.config), left_out, [main, *own]


def open_data(
    plan: ColumnPlan,
    needs: Sequence[Need],
    key: Key,
    table: object | None,
    progress: Progress | None,
    stack: ExitStack,
) -> tuple[Passes, Opened]:
    """The plan's source, which `key` names, or else the table. For a join or a fit, it is read whole."""
    config = plan.config
    if config.scheduler:
        check_distributable(config, table)
    if table is not None:
        main = stack.enter_context(open_table(table, needs))
    elif plan.source.path or plan.source.url:
        main = stack.enter_context(open_source(plan.source, needs, config.origin, key))
    else:
        raise config.origin.fault(key, "there is no data. Name the file, as in `data: predictions.csv`.")
    if plan.joined or plan.formulas:
        return Passes(Threads.holding(_read_whole(main, key, plan, progress)), config), main
    runner = stack.enter_context(connect(config, main.parts)) if config.scheduler else Threads(main.parts)
    return Passes(runner, config, progress), main


def read_own_files(
    plan: ColumnPlan, progress: Progress | None, stack: ExitStack
) -> tuple[dict[int, Chunk], list[Opened]]:
    """The rows of the models' own files, by each model's position, and those sources."""
    files, sources = {}, []
    for n, source in plan.joined.items():
        key = ("models", n, "data")
        sources.append(stack.enter_context(open_source(source, plan.own_needs(n), plan.config.origin, key)))
        files[n] = _read_whole(sources[-1], key, plan, progress)
    return files, sources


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
