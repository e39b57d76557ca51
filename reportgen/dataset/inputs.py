"""Opens the main data and the models' own files, as one source to go over."""

from contextlib import ExitStack
from functools import partial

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
    config, left_out = plan.config, NO_ROWS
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
        return Passes(runner, config, progress), left_out, [main]

    own = {
        n: stack.enter_context(open_source(source, plan.own_needs(n), config.origin, ("models", n, "data")))
        for n, source in plan.joined.items()
    }
    whole = partial(_whole, plan, progress)
    chunk = whole(main, ("data",))
    if own:
        chunk, left_out = join_models(chunk, {n: whole(own[n], ("models", n, "data")) for n in own}, plan)
    return Passes(Threads.holding(chunk), config), left_out, [main, *own.values()]


def _whole(plan: ColumnPlan, progress: Progress | None, source: Opened, key: Key) -> Chunk:
    config, threads = plan.config, Threads(source.parts)

    def check_room(_chunk: Chunk) -> None:
        if threads.overflowed:
            need, fix = (
                ("a join on `id`", "Join the files beforehand") if plan.joined else ("`fit`", "Use a sample")
            )
            most = f"{limits.HELD_LINES:,} rows or {limits.HELD_BYTES / 1e9:g} GB"
            raise config.origin.fault(
                key, f"{need} needs the data in memory, which holds at most {most}. {fix}."
            )

    Passes(threads, config, progress).aggregate(check_room)
    if not threads.held:
        raise config.origin.fault(key, "no usable rows: there is nothing under the column names.")
    return Chunk.joined(threads.held)
