"""What the charts of single rows share: a table made from the rows, and a seeded sample."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import GROUP, Column
from frame_metrics._display.reading.columns import as_text
from frame_metrics._display.reading.table import MOST_MARKS, Table
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.checks import finite, require_numbers
from frame_metrics._evaluation.evaluation import Check, Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._tables.models import Models


def sample_note(table: Table) -> str:
    """What to tell the reader of a table of sampled rows."""
    sizes = table.data.group_by(table.series).agg(pl.col("n").first(), shown=pl.len())
    shown, total = sizes.group_by("model").agg(pl.col("shown", "n").sum()).max().row(0)[1:]
    return f"A random sample: {shown:,} of {total:,} rows" if shown != total else ""


def ranked_labels(labels: pl.Series, codes: Ints, name: str) -> list[pl.Series]:
    """Labels as text, and their order by value, in which 10 comes after 9."""
    if labels.dtype.is_float() and (labels.fill_nan(0) % 1 == 0).all():
        # pandas holds whole numbers as floats if one is missing.
        labels = labels.cast(pl.Int64, strict=False)
    ranks = pl.Series(f"{name}_rank", codes, pl.Int64)
    return [as_text(labels.gather(ranks)).alias(name), ranks]


def table_of(models: Models, compute: Callable[[Evaluation, Inputs], pl.DataFrame]) -> Table:
    """Columns are named `<x>` on the way, so that they cannot clash with a key such as `by="x"`."""

    def marked(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        return compute(evaluation, inputs).rename(
            lambda name: name if name == GROUP else f"<{name}>"
        )

    table = Table.of(models.table(marked), len(models.selection.keys))
    return replace(table, data=table.data.rename(lambda name: name.strip("<>")))


def reduced(
    models: Models,
    reduce: Callable[[Rows, Inputs, Ints], pl.DataFrame],
    checks: Callable[[Inputs], Sequence[Check]],
) -> Table:
    def compute(evaluation: Evaluation, inputs: Inputs) -> pl.DataFrame:
        evaluation.schedule(checks=[*inputs.checks, *checks(inputs)])
        rows = evaluation.rows("a chart of single rows")
        return reduce(rows, inputs, np.flatnonzero(rows.values(inputs.used)))

    return table_of(models, compute)


def finite_checks(inputs: Inputs, columns: Sequence[Column]) -> list[Check]:
    for column in columns:
        require_numbers(column, "this chart")
    return [finite(column, inputs.complete, "a point of a chart") for column in columns]


def budget(rows: Rows, marks_per_row: int) -> int:
    return max(MOST_MARKS // (max(rows.n_groups, 1) * marks_per_row), 1)


def drawn(rows: Rows, used: Ints, models: Models, most: int) -> pl.DataFrame:
    """A random sample of at most `most` used rows of each group, with the group's size `n`.

    Models get the same rows, as far as they have them.
    """
    groups = rows.group_codes[used]
    sizes = np.bincount(groups)[groups]
    lots = _lots(rows, models)[used]
    # The lowest lots win. Rows whose lot is far too high to win need no sorting.
    likely = np.flatnonzero(lots * sizes < 2 * most + 50)
    frame = pl.DataFrame({GROUP: groups[likely], "row": used[likely], "n": sizes[likely]})
    is_drawn = pl.col("lot").rank("ordinal").over(GROUP) <= most
    return frame.with_columns(lot=lots[likely]).filter(is_drawn).drop("lot").sort(GROUP, "row")


def _lots(rows: Rows, models: Models) -> Floats:
    """A random number for each row. In long form, the nth rows of all models share one."""
    lots = np.random.default_rng(0).random(rows.length)
    if models.selection.model is None:
        return lots
    codes = pl.DataFrame({"model": model_codes(rows, models)})
    return lots[codes.select(pl.int_range(pl.len()).over("model")).to_series().to_numpy()]


def model_codes(rows: Rows, models: Models) -> Ints:
    model = models.selection.model
    return np.zeros(rows.length, np.int64) if model is None else rows.coded(model.alias)[0]


def numbers(rows: Rows, column: Column, places: Ints) -> pl.Series:
    return rows.columns[column.alias].gather(places).cast(pl.Float64)
