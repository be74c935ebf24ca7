"""What drift reads of either frame: the totals and the values of each group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._analysis.drift.scales import Scale
from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.terms import ALWAYS, ONE, total
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs


@dataclass(frozen=True)
class Totals:
    """Of one column, for each group."""

    n: Floats
    # The weight of the rows that have a value, and of those that lack one.
    present: Floats
    missing: Floats
    # What a bin counts where it is empty.
    half_row: Floats

    @property
    def weight(self) -> Floats:
        return self.present + self.missing

    def of(self, groups: Ints) -> Totals:
        """For some groups. The one after the last has no rows."""
        fields = self.n, self.present, self.missing, self.half_row
        return Totals(*(np.append(values, 0.0)[groups] for values in fields))


@dataclass(frozen=True)
class Values:
    """The values that have weight, by group. Ordered ones rise within it, and may repeat."""

    group: Ints
    value: pl.Series
    # None for ones.
    weight: Floats | None


class Side:
    """The frame or the reference, in its groups."""

    def __init__(
        self,
        evaluation: Evaluation,
        columns: Sequence[Column],
        scales: Sequence[Scale],
        weight: Column | None,
    ) -> None:
        self.evaluation = evaluation
        self._columns, self._scales, self._weight = columns, scales, weight
        self._rows: Rows | None = None
        self._row_weight = weight.number if weight else ONE
        counted = weight.present if weight else ALWAYS
        self._used = used = counted & (weight.number > 0) if weight else ALWAYS
        self._sums = [
            (
                total(1, counted),
                total(1, used),
                total(self._row_weight, used & column.present),
                total(self._row_weight, used & ~column.present),
            )
            for column in columns
        ]

    def on(self, evaluation: Evaluation) -> Side:
        """The same columns in other groups."""
        return Side(evaluation, self._columns, self._scales, self._weight)

    def totals(self) -> list[Totals]:
        """For each column, from one pass that checks the weights too."""
        checks = Inputs((), self._weight).checks if self._weight else ()
        self.evaluation.schedule([term for sums in self._sums for term in sums], checks)
        found = []
        for sums in self._sums:
            n, n_used, present, missing = map(self.evaluation.group_values, sums)
            # Whole weights must equal repeated rows, but half of 1 would dwarf tiny weights.
            row = np.minimum((present + missing) / np.maximum(n_used, 1), 1.0)
            found.append(Totals(n, present, missing, row / 2))
        return found

    def hold_rows(self) -> None:
        """Sort the rows from now on, which beats counting each of many distinct numbers."""
        if any(scale.is_ordered for scale in self._scales):
            self._rows = self.evaluation.rows("the order of the values")

    def values(self, index: int) -> Values:
        column, scale = self._columns[index], self._scales[index]
        if scale.is_ordered and self._rows:
            return self._sorted(self._rows, scale(self._rows.columns[column.alias]).to_numpy())
        weight = total(self._row_weight, self._used & column.present)
        try:
            cells = self.evaluation.cells((column.alias,), (weight,))
        except MetricsError as error:
            if not scale.is_ordered:
                raise
            raise MetricsError(
                f"drift counts the rows at each distinct value of {column}. If there are too "
                f"many, round it in both frames. The count failed because {error}"
            ) from None
        kept = np.flatnonzero(cells.values[weight] > 0)
        values = scale(cells.keys[0].gather(kept))
        return Values(cells.group[kept], values, cells.values[weight][kept])

    def _sorted(self, rows: Rows, values: Floats) -> Values:
        group, is_kept = rows.group_codes, ~np.isnan(values)
        weight = rows.floats(self._row_weight) if self._weight else None
        if weight is not None:
            is_kept &= weight > 0
            weight = weight[is_kept]
        if not is_kept.all():
            group, values = group[is_kept], values[is_kept]
        if rows.n_groups > 1 and len(values):
            return _sorted_in_groups(group, values, weight)
        if weight is None:
            return Values(group, pl.Series(np.sort(values)), None)
        order = np.argsort(values)
        return Values(group, pl.Series(values[order]), weight[order])


def _sorted_in_groups(group: Ints, values: Floats, weight: Floats | None) -> Values:
    """Each group apart, which keeps the sorts in the processor's cache."""
    table, ordered = pl.DataFrame({"group": group, "value": values}), [pl.col("value").sort()]
    if weight is not None:
        table = table.with_columns(weight=weight)
        ordered.append(pl.col("weight").sort_by("value"))
    lists = table.group_by("group").agg(ordered).sort("group")
    group = np.repeat(lists["group"].to_numpy(), lists["value"].list.len().to_numpy().astype(int))
    weight = None if weight is None else lists["weight"].explode(empty_as_null=False).to_numpy()
    return Values(group, lists["value"].explode(empty_as_null=False), weight)
