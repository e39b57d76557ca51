"""A use case's costs and value: each row's amounts, and the tables of their sums."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from reportgen.arrays import Floats
from reportgen.config import Config, RowCost, UseCase
from reportgen.evaluation.resampled import Resampled
from reportgen.metrics.search import has_row_costs
from reportgen.summaries.scores import ScoreTable
from reportgen.summaries.stakes import StakeTables
from reportgen.summaries.weights import Weights, weighted
from reportgen.tasks.binary.data import BinaryRows

# What is summed over the rows. The squares give the effective number of rows behind a share.
Ledger: TypeAlias = Literal["mass", "squares", "costs", "values", "value squares"]
Ledgers: TypeAlias = dict[Ledger, Floats]
ByUseCase: TypeAlias = Mapping[str, Resampled[StakeTables]]  # one model's, in one scope


def amounts(rows: BinaryRows, case: UseCase, config: Config) -> Ledgers:
    """What each row's mass is multiplied by, for each sum of money that takes a column."""

    def column(name: str) -> Floats:
        return rows.amounts[config.amount_columns.index(name)]

    def price(cost: RowCost | float) -> Floats | float:
        return cost.times * column(cost.column) if isinstance(cost, RowCost) else cost

    found: Ledgers = {}
    if case.costs and has_row_costs(case):
        found["costs"] = np.where(rows.truth, price(case.costs.fn), price(case.costs.fp))
    if case.value:
        found["values"] = column(case.value) * rows.truth
        found["value squares"] = weighted(found["values"] ** 2, rows.weight)
    return found


def cost_table(rows: BinaryRows, scores: Floats, case: UseCase, config: Config) -> ScoreTable:
    """At each score, what false alarms on its negatives and misses of its positives would cost."""
    costs = weighted(amounts(rows, case, config)["costs"], Weights.of(rows).mass)
    return ScoreTable.of(scores, rows.truth.astype(bool), Weights(mass=costs, squares=None))


def stake_tables(counts: ScoreTable, case: UseCase, sums: Mapping[Ledger, Floats | None]) -> StakeTables:
    """The tables of a use case, from its sums in the cells of `counts`. Fixed costs need none."""
    costs, values = sums.get("costs"), sums.get("values")
    if case.costs and not has_row_costs(case):
        costs = counts.mass * np.array([[case.costs.fp], [case.costs.fn]])
    return StakeTables(
        counts=counts,
        costs=None if costs is None else replace(counts, mass=costs),
        values=None if values is None else replace(counts, mass=values),
    )


def resampled_stakes(
    table: Resampled[ScoreTable], case: UseCase, buckets: Ledgers, draw: Callable[[Ledger], Floats | None]
) -> Resampled[StakeTables]:
    """A use case's coarse tables. `buckets` has its sums by bucket, and `draw` gives their replicates."""
    if not buckets:
        return replace(table, exact=table.coarse).map(lambda form: stake_tables(form, case, {}))
    totals = {ledger: sums.sum(0) for ledger, sums in buckets.items()}
    exact = stake_tables(table.coarse, case, totals)
    drawn = None
    mass = draw("mass") if table.paired is None else table.paired.mass
    if mass is not None:
        money: dict[Ledger, Floats | None] = {
            ledger: draw(ledger) for ledger in buckets if ledger in ("costs", "values")
        }
        drawn = stake_tables(replace(table.coarse, mass=mass), case, money)
    squares: Ledgers = {"values": totals["value squares"]} if case.value else {}
    return Resampled(
        exact=exact,
        coarse=exact,
        replicates=drawn,
        paired=drawn,
        squares=None if table.squares is None else stake_tables(table.squares, case, squares),
        by_bucket=None if table.by_bucket is None else stake_tables(table.by_bucket, case, buckets),
    )
