"""The argument `total=`: a table's groups, and after them their subtotals and their total."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from frame_metrics._core.columns import GROUP, KEPT_KEYS
from frame_metrics._evaluation.arrangement import codes_of, first_members
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._hosts.selection import Selection

Total: TypeAlias = bool | Literal["rollup"]


def with_totals(
    selection: Selection,
    total: Total,
    tabulate: Callable[[Evaluation, bool], pl.DataFrame],
    groups: Evaluation,
) -> pl.DataFrame:
    """`tabulate` gets some groups, and whether they are the last that the table will have."""
    n_keys, shown = len(selection.keys), selection.shown_keys
    levels = range(n_keys, -1, -1) if total == "rollup" else dict.fromkeys([n_keys, 0])
    tables = []
    for level in levels:
        if level == n_keys:
            table = tabulate(groups, level == 0)
        else:
            pooled = selection.arrangement.total(groups, (*shown[:level], *shown[n_keys:]))
            table = tabulate(pooled, level == 0)
            table.replace_column(0, first_members(pooled, groups)[table[GROUP]].alias(GROUP))
        # As a Series: given an expression, polars would take a metric called "*" for a pattern.
        tables.append(table.insert_column(1, pl.Series(KEPT_KEYS, np.full(table.height, level))))
    table = pl.concat(tables, how="vertical_relaxed")
    if len(tables) > 2:
        table = table[_subtotals_after_their_groups(table, groups, n_keys)]
    kept = table[KEPT_KEYS]
    if total == "rollup":
        table.insert_column(1, kept.alias("level"))
    return table.insert_column(1, (kept < max(n_keys, 1)).alias("is_total"))


def _subtotals_after_their_groups(
    table: pl.DataFrame, groups: Evaluation, n_keys: int
) -> np.ndarray:
    kept, group = table[KEPT_KEYS].to_numpy(), table[GROUP].fill_null(-1).to_numpy()
    places = []
    for place, key in enumerate(groups.keys[:n_keys]):
        codes = np.append(codes_of(groups.key_table, [key]), 0)
        places.append(np.where(kept > place, codes[group], groups.n_groups))
    return np.lexsort(places[::-1])
