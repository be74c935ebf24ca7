"""What drift reads of either frame: the totals and the values of each group.

Sums come as two rows: those of the weights, and those of their squares. Without weights the two
are the same, and one row serves as the first and the last.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._analysis.drift.scales import CommonScale
from frame_metrics._core.arrays import Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import Column
from frame_metrics._core.errors import MetricsError, quote
from frame_metrics._core.terms import ALWAYS, ONE, Term, greatest, total
from frame_metrics._core.times.reading import is_text
from frame_metrics._core.weights import effective_size
from frame_metrics._engines.ranked.ordering import falling_order, sort_in_threads
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs

# The square of a weight beyond this factor of 1 could overflow or vanish.
EXTREME_WEIGHT = 1e50
# A table of counts has at most so many rows, and they stand for at least this many each.
MOST_ROWS, LEAST_MEAN_COUNT = 10_000, 10


def effective_rows(sums: Floats) -> Floats:
    return sums.reshape(-1) if len(sums) == 1 else effective_size(*sums)


def sums_by(codes: Ints, sums: Floats, size: int) -> Floats:
    return np.array([sum_by(codes, row, size) for row in sums])


@dataclass(frozen=True)
class ColumnTotals:
    """Of one column, for each group."""

    n: Floats
    # The sums of the rows that have a value, and of those that lack one.
    present: Floats
    missing: Floats
    # How many of either have weight.
    n_present: Floats
    n_missing: Floats

    @property
    def whole(self) -> Floats:
        return self.present + self.missing

    @property
    def has_uneven_weights(self) -> bool:
        return not np.allclose(effective_rows(self.whole), self.n_present + self.n_missing)

    def of(self, groups: Ints) -> ColumnTotals:
        """For some groups. The one after the last has no rows."""
        fields, end = vars(self).values(), len(self.n)
        return ColumnTotals(*(np.insert(field, end, 0.0, -1).take(groups, -1) for field in fields))


@dataclass(frozen=True)
class GroupedValues:
    """The values that have weight, by group. Ordered ones rise within it, and may repeat."""

    group: Ints
    value: pl.Series
    # None for single rows without weights.
    sums: Floats | None

    def in_groups(self, is_kept: Mask) -> GroupedValues:
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept[self.group])
        sums = None if self.sums is None else self.sums.take(kept, 1)
        return GroupedValues(self.group[kept], self.value.gather(kept), sums)


class FrameSide:
    """The frame or the reference, in its groups."""

    def __init__(
        self, evaluation: Evaluation, columns: Sequence[Column], weight: Column | None
    ) -> None:
        self.evaluation, self._columns, self.weight = evaluation, columns, weight
        self._rows: Rows | None = None
        self._row_weight = weight.number if weight else ONE
        self._counted = weight.present if weight else ALWAYS
        self._used = self._counted & (weight.number > 0) if weight else ALWAYS

    def on(self, evaluation: Evaluation) -> FrameSide:
        """The same columns in other groups."""
        side = FrameSide(evaluation, self._columns, self.weight)
        side._row_weight = self._row_weight
        return side

    def totals(self) -> list[ColumnTotals]:
        """For each column, from one pass that checks the weights too."""
        if self.weight:
            heaviest = greatest(self.weight.number, self._used)
            self._schedule_totals()
            self.evaluation.schedule([heaviest], Inputs((), self.weight).checks)
            unit = float(np.fmax.reduce(self.evaluation.group_values(heaviest), initial=0.0))
            if unit > 0 and not 1 / EXTREME_WEIGHT < unit < EXTREME_WEIGHT:
                self._row_weight = self.weight.number / unit
        self._schedule_totals()
        return [*map(self._totals, self._columns)]

    def may_hold_counts(self) -> bool:
        """Whether its rows are few, and their weights large whole numbers."""
        assert self.weight is not None
        rows = self.evaluation.group_values(total(1, self._used)).sum()
        if rows > MOST_ROWS:
            return False
        weight = self.weight.number
        terms = total(weight, self._used), total(1, self._used & (weight > weight.floor()))
        whole, n_fractions = (values.sum() for values in self.evaluation.in_one_pass(terms))
        # Above 2⁵³, every float is whole.
        return bool(LEAST_MEAN_COUNT * rows <= whole < 2**53 and not n_fractions)

    def combinations(self, scales: Sequence[CommonScale | None]) -> pl.DataFrame:
        """The rows and the weight at each combination of all columns' values, in each group."""
        pairs = zip(self._columns, scales, strict=True)
        compared = {column.alias: scale for column, scale in pairs if scale}
        terms = total(1, self._used), total(self._row_weight, self._used)
        cells = self.evaluation.finest.cells(tuple(compared), terms)
        keys = [scale(key) for scale, key in zip(compared.values(), cells.keys, strict=True)]
        values = pl.DataFrame({str(place): key for place, key in enumerate(keys)}).to_struct()
        rows, weight = (cells.values[term] for term in terms)
        return pl.DataFrame({"values": values, "rows": rows, "weight": weight}).filter(rows > 0)

    def texts(self, index: int) -> pl.Series:
        """A column's distinct texts, from the count that `values` needs anyway."""
        column = self._columns[index]
        terms = self._sums(column.present)
        cells = self.evaluation.finest.cells((column.alias,), terms)
        texts = cells.keys[0].filter(cells.values[terms[0]] > 0)
        return texts.cast(pl.String).unique(maintain_order=True)

    def _schedule_totals(self) -> None:
        self.evaluation.schedule([total(1, self._counted)])
        for column in self._columns:
            for among in (column.present, ~column.present):
                self.evaluation.schedule([*self._sums(among), total(1, self._used & among)])

    def _totals(self, column: Column) -> ColumnTotals:
        values, parts = self.evaluation.group_values, (column.present, ~column.present)
        return ColumnTotals(
            values(total(1, self._counted)),
            *(np.array([*map(values, self._sums(among))]) for among in parts),
            *(values(total(1, self._used & among)) for among in parts),
        )

    def _sums(self, among: Term) -> tuple[Term, ...]:
        weight = self._row_weight
        powers = (weight, weight * weight) if self.weight else (ONE,)
        return tuple(total(power, self._used & among) for power in powers)

    def hold_rows(self) -> None:
        """Sort the rows from now on, which beats counting each of many distinct numbers."""
        self._rows = self.evaluation.rows("the order of the values")

    def values(self, index: int, scale: CommonScale) -> GroupedValues:
        column = self._columns[index]
        if scale.is_ordered and self._rows:
            return self._sorted(self._rows, scale(self._rows.columns[column.alias]).to_numpy())
        terms = self._sums(column.present)
        try:
            cells = self.evaluation.cells((column.alias,), terms)
        except MetricsError as error:
            if not scale.is_ordered:
                raise
            raise MetricsError(
                f"drift counts the rows at each distinct value of {column}. If there are too "
                f"many, round it in both frames. The count failed because {error}"
            ) from None
        kept = np.flatnonzero(cells.values[terms[0]] > 0)
        values = scale(cells.keys[0].gather(kept))
        if scale.is_ordered and is_text(column.dtype):
            # The order of the alphabet need not be that of time.
            order = np.lexsort((values.to_numpy(), cells.group[kept]))
            kept, values = kept[order], values.gather(order)
        sums = np.array([cells.values[term][kept] for term in terms])
        return GroupedValues(cells.group[kept], values, sums)

    def _sorted(self, rows: Rows, values: Floats) -> GroupedValues:
        group, is_kept = rows.group_codes, ~np.isnan(values)
        weight = rows.floats(self._row_weight) if self.weight else None
        if weight is not None:
            is_kept &= weight > 0
            weight = weight[is_kept]
        if not is_kept.all():
            group, values = group[is_kept], values[is_kept]
        if weight is None and rows.n_groups == 1:
            sort_in_threads(values := values.copy())
            return GroupedValues(group, pl.Series(values), None)
        order = falling_order(group if rows.n_groups > 1 else None, rows.n_groups, -values)
        group = np.repeat(np.arange(rows.n_groups), np.diff(order.group_edges))
        sums = None if weight is None else _with_squares(order.in_order(weight))
        return GroupedValues(group, pl.Series(order.in_order(values)), sums)


def require_no_counts(
    sides: Sequence[FrameSide], totals: Sequence[ColumnTotals], scales: Sequence[CommonScale | None]
) -> None:
    """Refuse a table of counts. As weights, they would stand for few rows and show no change."""
    uneven = [side for side, sums in zip(sides, totals, strict=True) if sums.has_uneven_weights]
    if not (uneven and any(scales) and all(side.may_hold_counts() for side in uneven)):
        return
    try:
        listed = {side: side.combinations(scales) for side in sides}
    except MetricsError:
        # Too many to count, and so far more than a table lists.
        return
    if any((listed[side]["rows"] > 1).any() for side in uneven):
        return
    now, then = (table.group_by("values").agg(pl.sum("weight")) for table in listed.values())
    both = now.join(then, "values", nulls_equal=True)
    # Two tables share most of their values. With equal weights, they are just the same rows.
    is_most = 2 * both.height > max(now.height, then.height)
    if is_most and (both["weight"] != both["weight_right"]).any():
        weight = uneven[0].weight
        assert weight is not None
        raise MetricsError(
            f"{weight} looks like the counts of a table, but drift takes each row for "
            "one observation. Write out the rows of both frames, as with df.select(pl.all()"
            f".repeat_by({quote(weight.name)}).explode(empty_as_null=False)), and drop weight=. "
            "If these are weights, divide them by their sum, since their scale changes nothing."
        )


def _with_squares(weight: Floats) -> Floats:
    return np.array([weight, weight**2])
