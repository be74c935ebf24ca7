"""Which rows of a stored table of `check` belong together. It does not name its requirements."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Mask
from frame_metrics._display.metric_facts import MetricFacts, facts_of
from frame_metrics._display.reading.differences import relative_shortfalls
from frame_metrics._display.reading.table import Table


def with_requirements(table: Table, facts: Callable[[str], MetricFacts] = facts_of) -> Table:
    """Adds `is_relative`, and `requirement`, which numbers those in the order of their rows.

    The caller may have sorted or filtered the rows, so their order is only the last resort.
    """
    data, cell = table.data, [*table.series, "metric"]
    data = data.with_columns(group=pl.struct(table.series[:-1]) if table.key_names else pl.lit(0))
    # A fixed bar is the same in every group, which a baseline's score hardly ever is.
    n_groups = pl.col("group").n_unique()
    is_fixed = (n_groups.over("metric", "reference") > 1) | (n_groups == 1)
    data = data.with_columns(is_fixed=is_fixed, n_asked=pl.len().over(cell))
    has_several = pl.col("n_asked").max().over("metric") > 1
    data = data.with_columns(bar=pl.when("is_fixed", has_several).then("reference"))
    # A baseline that happens to score just what a bar asks comes before that bar.
    is_twin = pl.int_range(pl.len()).over(*cell, "bar") < pl.len().over(*cell, "bar") - 1
    data = data.with_columns(bar=pl.when(~is_twin).then("bar"))
    data = data.with_columns(turn=pl.int_range(pl.len()).over(*cell, "bar"))
    data = data.with_columns(is_relative=_relative(data, facts))
    first_row = pl.col("row").min().over("metric", "bar", "turn", "is_relative")
    found = data.with_row_index("row").select(
        "is_relative", requirement=first_row.rank("dense").cast(pl.Int64) - 1
    )
    return table.with_columns(*found)


def _relative(data: pl.DataFrame, facts: Callable[[str], MetricFacts]) -> Mask:
    is_relative = np.zeros(data.height, np.bool_)
    for rows in data.with_row_index("row").partition_by("metric", "bar", "turn"):
        is_relative[rows["row"].to_numpy()] = relative_shortfalls(rows, facts(rows["metric"][0]))
    return is_relative
