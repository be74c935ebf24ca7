"""The conditions on one feature that slices are made of."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Ints, Mask, edges_of, expanded
from frame_metrics._core.columns import Column, kind_of
from frame_metrics._engines.factorize import factorize
from frame_metrics._engines.rows import Rows

QUANTILE_BINS = 10
# A feature with no more values than this, such as an hour, is cut at each of them.
FEW_VALUES = 32
# Up to this many bins, every run of them is a condition. Beyond, single bins and both tails are.
FEW_BINS = 12
COMPARISONS = {"==": operator.eq, ">=": operator.ge, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True, eq=False)
class Conditions:
    """Each row is in one bin. A condition is the bins from its `start` to before its `stop`."""

    column: Column
    bins: Ints
    n_bins: int
    start: Ints
    stop: Ints
    # The lowest value of each bin that is not for missing or rare values.
    levels: pl.Series
    # Whether each of those bins holds one value only.
    is_exact: bool

    @classmethod
    def of(
        cls, column: Column, values: pl.Series, min_rows: int, as_codes: bool = False
    ) -> Conditions:
        values = values.fill_nan(None) if values.dtype.is_float() else values
        is_ordered = (values.dtype.is_numeric() or values.dtype.is_temporal()) and not as_codes
        bins, levels, is_exact = _ranges(values) if is_ordered else _categories(values, min_rows)
        count = len(levels)
        start = np.arange(count)
        stop = start + 1
        if is_ordered:
            start, stop = np.triu_indices(count + 1, 1)
            is_plain = (start == 0) | (stop == count) | (stop - start == 1) | (count <= FEW_BINS)
            # All bins together would only say that the value is not missing.
            is_plain &= (stop - start < count) | (count == 1)
            start, stop = start[is_plain], stop[is_plain]
        start, stop = np.append(start, count), np.append(stop, count + 1)
        # After the levels come a bin for missing values and one for rare ones.
        running = edges_of(np.bincount(bins, minlength=count + 2))
        sizes = running[stop] - running[start]
        kept = (sizes >= min_rows) & (sizes <= len(bins) - min_rows)
        return cls(column, bins, count + 2, start[kept], stop[kept], levels, is_exact)

    @property
    def name(self) -> str:
        return str(self.column.name)

    def __len__(self) -> int:
        return len(self.start)

    @cached_property
    def membership(self) -> Any:
        """A sparse matrix of conditions by bins."""
        from scipy.sparse import csr_array

        bins, ends = expanded(self.start, self.stop)[1], edges_of(self.stop - self.start)
        return csr_array((np.ones(len(bins)), bins, ends), shape=(len(self), self.n_bins))

    @cached_property
    def overlaps(self) -> Mask | None:
        """Which conditions share rows, or None where no two do."""
        if (self.stop - self.start == 1).all():
            return None
        return (self.start[:, None] < self.stop) & (self.start < self.stop[:, None])

    @cached_property
    def n_bounds(self) -> Ints:
        """How many comparisons each condition's text has."""
        is_one_value = self.is_exact & (self.stop - self.start == 1)
        return 1 + ((self.start > 0) & (self.stop < len(self.levels)) & ~is_one_value)

    def rows(self, condition: int, with_border: bool = False) -> Mask:
        """The border of a range is the bin on each side, in which its true end may lie."""
        start, stop = self.start[condition], self.stop[condition]
        if with_border and not self.is_exact and start < len(self.levels):
            start, stop = start - 1, min(stop + 1, len(self.levels))
        return (self.bins >= start) & (self.bins < stop)

    def bounds(self, condition: int) -> dict[str, int]:
        """Its COMPARISONS, each with the place of its level. It is empty for missing values."""
        start, stop = int(self.start[condition]), int(self.stop[condition])
        if start == len(self.levels):
            return {}
        if self.is_exact and stop - start == 1:
            return {"==": start}
        if stop == len(self.levels):
            return {">=": start}
        lower = {">=": start} if start > 0 else {}
        return lower | ({"<=": stop - 1} if self.is_exact else {"<": stop})

    def holds(self, condition: int, values: pl.Series) -> Mask:
        """Which of some other values meet a condition, just as its text reads."""
        values = values.fill_nan(None) if values.dtype.is_float() else values
        if not (bounds := self.bounds(condition)):
            return values.is_null().to_numpy()
        levels, values = _in_one_dtype(self.levels, values)
        met = (COMPARISONS[sign](values, levels.slice(place, 1)) for sign, place in bounds.items())
        return np.logical_and.reduce([meets.fill_null(False).to_numpy() for meets in met])

    def text(self, condition: int) -> str:
        match [(sign, self._level(place)) for sign, place in self.bounds(condition).items()]:
            case [(sign, level)]:
                return f"{self.name} {sign.replace('==', '=')} {level}"
            case [(_, lowest), (sign, level)]:
                return f"{lowest} <= {self.name} {sign} {level}"
        return f"{self.name} is missing"

    def _level(self, index: int) -> str:
        if self.levels.dtype.is_float():
            # NumPy shows a Float32 with no more digits than it has.
            return str(self.levels.to_numpy()[index] + 0).removesuffix(".0")
        text = str(self.levels[index])
        if isinstance(self.levels.dtype, pl.Datetime):
            # pandas holds dates as midnights.
            return text.removesuffix(" 00:00:00")
        return text if text and text == text.strip() else f'"{text}"'


def conditions_of(features: Sequence[Column], rows: Rows, min_rows: int) -> list[Conditions]:
    """Of each feature that can part these rows."""
    found = (Conditions.of(c, rows.columns[c.alias], min_rows) for c in dict.fromkeys(features))
    return [conditions for conditions in found if len(conditions)]


def codes_among(features: Sequence[Conditions], rows: Rows, min_rows: int) -> list[Conditions]:
    """Whole numbers that are cut into ranges may be ids, so these have a condition for each one."""
    ranged = (f.column for f in features if f.column.dtype.is_integer() and not f.is_exact)
    found = (Conditions.of(c, rows.columns[c.alias], min_rows, as_codes=True) for c in ranged)
    return [conditions for conditions in found if len(conditions)]


def _in_one_dtype(levels: pl.Series, values: pl.Series) -> tuple[pl.Series, pl.Series]:
    dtypes = levels.dtype, values.dtype
    if pl.Float32 in dtypes and all(dtype.is_float() for dtype in dtypes):
        # Widened, a Float32 of 0.7 would lie below 0.7.
        return levels.cast(pl.Float32), values.cast(pl.Float32)
    if kind_of(levels.dtype) == "text":
        return levels.cast(pl.String), values.cast(pl.String)
    if getattr(values.dtype, "time_zone", None):
        levels, values = (times.dt.convert_time_zone("UTC") for times in (levels, values))
    empty = [series.clear().to_frame("value") for series in (levels, values)]
    (common,) = pl.concat(empty, how="vertical_relaxed").dtypes
    return levels.cast(common), values.cast(common)


def _categories(values: pl.Series, min_rows: int) -> tuple[Ints, pl.Series, bool]:
    codes, levels = factorize(values)
    is_missing = levels.is_null().to_numpy()
    is_common = (np.bincount(codes) >= min_rows) & ~is_missing
    bins = np.where(is_common, is_common.cumsum() - 1, is_common.sum() + ~is_missing)
    return bins[codes], levels.filter(is_common), True


def _ranges(values: pl.Series) -> tuple[Ints, pl.Series, bool]:
    rising = values.drop_nulls().sort()
    levels = rising.unique(maintain_order=True)
    is_exact = len(levels) <= FEW_VALUES
    if not is_exact:
        levels = _quantile_cuts(rising, levels)
    bins = levels.search_sorted(values, side="right").to_numpy().astype(np.int64) - 1
    return np.where(values.is_null().to_numpy(), len(levels), bins), levels, is_exact


def _quantile_cuts(rising: pl.Series, distinct: pl.Series) -> pl.Series:
    cuts = rising.gather(np.arange(QUANTILE_BINS) * len(rising) // QUANTILE_BINS)
    # A value that fills a whole bin, such as a frequent zero, is cut off from those above it too.
    above = distinct.search_sorted(cuts.filter(cuts.is_duplicated()), side="right")
    cuts = pl.concat([cuts, distinct.gather(above.filter(above < len(distinct)))]).unique().sort()
    if not cuts.dtype.is_float():
        return cuts
    exact = cuts.to_list()
    plain = [exact[0], *map(_plain_cut, exact, exact[1:], [*exact[2:], distinct[-1]])]
    return pl.Series(plain).cast(cuts.dtype).unique().sort()


def _plain_cut(previous: float, cut: float, following: float) -> float:
    """A number near the cut that has few digits."""
    room = min(cut - previous, following - cut) / 10
    return round(cut, -math.floor(math.log10(2 * room))) if 0 < room < math.inf else cut
