"""From the fine groups that an engine sums to the groups that a call shows, and their totals."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.keys import places_in
from frame_metrics._core.settings import CELLS_A_GROUP, settings
from frame_metrics._engines.factorize import combine_keys, factorize
from frame_metrics._engines.regrouping import Regrouping, count_runs, covering_runs
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.regrouped import RegroupedEvaluation

if TYPE_CHECKING:
    from frame_metrics._evaluation.cutting import Cutting


@dataclass(frozen=True)
class Arrangement:
    """The keys of a call that are more than plain columns, by alias."""

    # In the engine this key holds steps of time, from which the windows are put together.
    window: tuple[str, Cutting] | None = None
    # The key that names the model, in long form.
    model: str | None = None

    def groups(self, finest: Evaluation, keys: tuple[str, ...]) -> Evaluation:
        """The rows by some of the engine's keys. Every window and every model gets its group."""
        if keys == finest.keys and not self._has_window(keys) and self.model not in keys:
            return finest
        return self._regrouped(finest, keys, is_complete=True)

    def units(self, groups: Evaluation, units: tuple[str, ...]) -> Evaluation:
        """The rows by some groups and by the units that have rows in each."""
        finest, keys = groups.finest.split_by(units), (*groups.keys, *units)
        if keys == finest.keys and not self._has_window(keys):
            return finest
        return self._regrouped(finest, keys, is_complete=False)

    def total(self, groups: Evaluation, keys: tuple[str, ...]) -> Evaluation:
        """The rows by fewer keys than some groups have. Each row counts once."""
        total = self.groups(groups.finest, keys)
        total.of_groups = groups
        return total

    def _has_window(self, keys: tuple[str, ...]) -> bool:
        return self.window is not None and self.window[0] in keys

    def _regrouped(
        self, finest: Evaluation, keys: tuple[str, ...], *, is_complete: bool
    ) -> Evaluation:
        regroup = partial(self._regrouping, finest, keys, is_complete=is_complete)
        return RegroupedEvaluation(finest, keys, regroup, may_overlap=self._has_window(keys))

    def _regrouping(
        self, finest: Evaluation, keys: tuple[str, ...], *, is_complete: bool
    ) -> Regrouping:
        size = finest.n_groups
        if not keys:
            ends = np.array([[0], [size], [0]] if size else [[], [], []], np.int64)
            return Regrouping(pl.DataFrame(), np.arange(size), *ends)
        fine, time = finest.key_table, ""
        labels, first, end = pl.Series(), np.zeros(size, np.int64), np.ones(size, np.int64)
        if self.window and self._has_window(keys):
            time, cutting = self.window
            labels, first, end = cutting.covering(fine[time])
        series = codes_of(fine, [key for key in keys if key != time])
        order = np.lexsort((end, first, series))
        spans = series[order], first[order], end[order]
        n_groups = (
            self._n_completed(fine, keys, time, labels) if is_complete else count_runs(*spans)
        )
        _require_room(n_groups, size)
        _, number, start, stop = covering_runs(*spans)
        filled = fine.select(keys)[order[start]]
        if time:
            filled = filled.with_columns(labels.gather(number).alias(time))
        table = self._completed(filled, fine, time, labels) if is_complete else filled
        table = table.sort(keys, nulls_last=True)
        return Regrouping(table, order, start, stop, places_in(table, filled))

    def _n_completed(
        self, fine: pl.DataFrame, keys: tuple[str, ...], time: str, labels: pl.Series
    ) -> int:
        """How many groups `_completed` will give, apart from those of rows without a time."""
        others = [key for key in keys if key not in (time, self.model)]
        n_others = fine.select(others).n_unique() if others else 1
        n_models = fine[str(self.model)].n_unique() if self.model in keys else 1
        return n_others * n_models * (max(labels.count(), 1) if time else 1)

    def _completed(
        self, filled: pl.DataFrame, fine: pl.DataFrame, time: str, labels: pl.Series
    ) -> pl.DataFrame:
        """With a row for each window and model that some keys lack."""
        keys = [key for key in filled.columns if key != self.model]
        parts = [filled.select(keys).unique()] if keys else []
        if time:
            windows, others = labels.drop_nulls().to_frame(time), [k for k in keys if k != time]
            every = _crossed([*([fine.select(others).unique()] if others else []), windows])
            parts = [pl.concat([every.select(keys), parts[0].filter(pl.col(time).is_null())])]
        if self.model in filled.columns:
            parts.append(fine.select(self.model).unique())
        return _crossed(parts).select(filled.columns)


def codes_of(table: pl.DataFrame, keys: list[str]) -> Ints:
    """Each row's place among the sorted, distinct combinations of some keys."""
    if not keys:
        return np.zeros(table.height, np.int64)
    return combine_keys([factorize(table[key]) for key in keys])[0]


def holders(coarse: Evaluation, fine: Evaluation) -> Ints:
    """For each group of one evaluation, the group of another with fewer keys that holds it."""
    if coarse is fine:
        return np.arange(fine.n_groups)
    if not coarse.keys:
        return np.zeros(fine.n_groups, np.int64)
    return places_in(coarse.key_table, fine.key_table)


def first_members(coarse: Evaluation, fine: Evaluation) -> pl.Series:
    """For each coarse group, the first fine one in it, which can lend it its keys. Null if none."""
    groups, first = np.unique(holders(coarse, fine), return_index=True)
    return pl.repeat(None, coarse.n_groups, dtype=pl.Int64, eager=True).scatter(groups, first)


def _require_room(n_groups: int, n_fine: int) -> None:
    """The groups that the engine has summed already fit in memory, so only extra ones count."""
    most = settings.max_cells // CELLS_A_GROUP
    if n_groups - n_fine > most:
        gigabytes = n_groups * CELLS_A_GROUP * 8 / 1e9
        raise MetricsError(
            f"every window and model in each group would make {n_groups:,} scores, though the rows "
            f"fall into {n_fine:,} groups. That could take {gigabytes:,.1f} GB. "
            "Ask for fewer keys or models, or for longer steps. To score only the groups that "
            "have rows, pass the columns of times and models as plain keys in by=. The limit is "
            f"{most:,} more scores than groups, one for every {CELLS_A_GROUP} cells of "
            "fm.config(max_cells=...)."
        )


def _crossed(tables: list[pl.DataFrame]) -> pl.DataFrame:
    return tables[0] if len(tables) == 1 else tables[0].join(tables[1], how="cross")
