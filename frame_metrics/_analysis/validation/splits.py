"""Training and test sets, and folds, of the caller's frame."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from frame_metrics._analysis.time_order import with_times_read
from frame_metrics._analysis.validation.dealing import Dealer, by_first_appearance
from frame_metrics._analysis.validation.rereading import FoldGuard, SplitGuard, watched
from frame_metrics._core.arrays import Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import (
    MetricsError,
    quote,
    require_count,
    require_flag,
    require_number,
    warn_of_no_effect,
)
from frame_metrics._core.settings import require_room
from frame_metrics._engines.rows import Rows
from frame_metrics._hosts.select import select
from frame_metrics._hosts.selection import Selection
from frame_metrics._tables.copies import FOLD, REPEAT

IS_TEST = "<is test>"


@dataclass(frozen=True)
class Design:
    """What a split must respect."""

    frame: Any
    selection: Selection
    strata: Sequence[Column]
    groups: Sequence[Column]
    times: Sequence[Column]
    # None where nothing is shuffled.
    seed: int | None

    @classmethod
    def of(
        cls,
        frame: object,
        shuffle: bool,
        stratify: object,
        group: object,
        order_by: object,
        seed: int,
    ) -> Design:
        require_flag("shuffle", shuffle)
        require_count("seed", seed, 0)
        if not isinstance(frame, pd.DataFrame | pl.DataFrame | pl.LazyFrame):
            raise MetricsError(
                "split and folds follow the order of the rows, which only pandas and polars frames "
                "have. In Spark or DuckDB, make a column of folds from a hash of a key."
            )
        selection = select(frame)
        # Without any column, the rows would have no length.
        selection.column(pl.int_range(pl.len()))
        strata = [*map(selection.key, selection.expand_optional("stratify", stratify))]
        groups = [*map(selection.key, selection.expand_optional("group", group))]
        times = [*map(selection.time_key, selection.expand_optional("order_by", order_by))]
        if times and (strata or groups):
            raise MetricsError(
                "order_by makes blocks in time, which cannot also be stratified or grouped. "
                "To keep whole days or weeks together, order by the day or the week."
            )
        is_shuffled = shuffle and not times
        if seed and not is_shuffled:
            warn_of_no_effect("seed", "with order_by= or shuffle=False, nothing is shuffled")
        return cls(frame, selection, strata, groups, times, seed if is_shuffled else None)

    def deal(self, rows: Rows, pattern: Ints, n_parts: int, repeat: int = 0) -> Ints:
        strata = _codes(rows, self.strata)
        groups = _codes(with_times_read(rows, self.times), self.groups or self.times)
        self._check(rows, groups, n_parts)
        dealer = Dealer(pattern, None if self.seed is None else (self.seed, repeat))
        if groups is None:
            return dealer.rows(strata)
        is_in_row_order = self.groups and self.seed is None
        return dealer.groups(by_first_appearance(groups) if is_in_row_order else groups, strata)

    def _check(self, rows: Rows, groups: Ints | None, n_parts: int) -> None:
        for time in self.times:
            if not rows.values(time.present).all():
                raise MetricsError(
                    f"{time} has missing values, which have no place in time. Filter them out."
                )
        count = rows.length if groups is None else len(np.bincount(groups))
        if count < n_parts:
            keys = " and ".join(map(str, self.groups or self.times))
            units = f"distinct values in {keys}" if keys else "rows"
            raise MetricsError(
                f"{n_parts} parts need at least {n_parts} {units}, but there are {count}."
            )
        for column in self.strata:
            values = rows.coded(column.alias)[1].drop_nulls()
            is_measure = column.dtype.is_float() and (values != values.floor()).any()
            if is_measure and len(values) > rows.length / 2:
                raise MetricsError(
                    f"{column} has {len(values):,} distinct values in {rows.length:,} rows, too "
                    f"many for strata. Bin it: stratify=pl.col({quote(column.name)}).qcut(5)."
                )


def split(design: Design, test_size: float) -> tuple[Any, Any]:
    if isinstance(test_size, Integral):
        require_count("test_size", test_size)
    else:
        require_number("test_size", test_size, 0, 1, exclusive=True)

    def mark(rows: Rows) -> pl.DataFrame:
        # Rounding first, since 0.07 × 100 is a hair above 7.
        size = test_size if test_size >= 1 else max(math.ceil(round(test_size * rows.length, 6)), 1)
        if size >= rows.length:
            raise MetricsError(
                f"test_size={test_size} leaves none of the {rows.length:,} rows to train on."
            )
        tests_so_far = (np.arange(rows.length + 1) * int(size) + rows.length // 2) // rows.length
        return pl.DataFrame({IS_TEST: design.deal(rows, np.diff(tests_so_far), 2) == 1})

    marked = design.selection.annotated(mark, pl.Schema({IS_TEST: pl.Boolean}))
    if isinstance(marked, pd.DataFrame):
        is_test = marked[IS_TEST].to_numpy()
        return design.frame[~is_test].copy(), design.frame[is_test].copy()
    for_train = for_test = marked
    if design.selection.is_lazy:
        guard = SplitGuard()
        for_train = watched(marked, IS_TEST, partial(guard.check, "training"))
        for_test = watched(marked, IS_TEST, partial(guard.check, "test"))
    return for_train.filter(~pl.col(IS_TEST)).drop(IS_TEST), for_test.filter(IS_TEST).drop(IS_TEST)


def folds(design: Design, k: int, repeats: int) -> Any:
    require_count("k", k, 2)
    require_count("repeats", repeats)
    if repeats > 1 and design.seed is None:
        raise MetricsError("without shuffling, and with order_by, all repeats would be the same.")
    if repeats > 1 and REPEAT in columns_of(design.frame):
        raise MetricsError(f"the frame has a column {quote(REPEAT)} already. Rename or drop it.")
    is_pandas = isinstance(design.frame, pd.DataFrame)
    if repeats > 1 and is_pandas and not design.frame.flags.allows_duplicate_labels:
        raise MetricsError(
            "each repeat is a copy of the frame with its index, but the frame forbids duplicate "
            "labels. Allow them with df.set_flags(allows_duplicate_labels=True)."
        )
    width = len(columns_of(design.frame)) + 2
    schema = pl.Schema(dict.fromkeys([FOLD, REPEAT] if repeats > 1 else [FOLD], pl.Int64))

    def number(rows: Rows, repeat: int) -> pl.DataFrame:
        if repeats > 1:
            require_room(rows.length * repeats, width, "each repeat is a copy of the frame.")
        fold = design.deal(rows, np.arange(rows.length) % k, k, repeat)
        table = pl.DataFrame({FOLD: fold, REPEAT: np.full(rows.length, repeat)})
        return table.select(schema.names())

    copies = [design.selection.annotated(partial(number, repeat=r), schema) for r in range(repeats)]
    if design.selection.is_lazy:
        copies = [watched(copy, FOLD, FoldGuard().check) for copy in copies]
    return pd.concat(copies) if is_pandas else pl.concat(copies)


def columns_of(frame: Any) -> list[Any]:
    return list(frame.collect_schema() if isinstance(frame, pl.LazyFrame) else frame.columns)


def _codes(rows: Rows, keys: Sequence[Column]) -> Ints | None:
    return Rows(rows.columns, [key.alias for key in keys]).groups
