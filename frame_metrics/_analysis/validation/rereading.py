"""Parts of a LazyFrame follow the order of its rows, and each collect() reads them anew.

A join or a group_by may give its rows in another order each time, and an unseeded sample other
rows. A training set from one reading then overlaps the test set from another.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, warn
from frame_metrics._core.rounding import rounding_of
from frame_metrics._engines.readings import Reading

# A Float64 that the query has summed from many rows differs between runs by up to this share.
_SUMMED_ROUNDING = 1e-12
_WAY_OUT = "Sort the LazyFrame by a key and seed any sample in it, or collect it first."


@dataclass(frozen=True)
class _Deal:
    """Which rows a query gave, and which part each went to."""

    # The sums of the rows' hashes and of each float column: plain, and weighed by the part.
    rows: Reading
    parts: Reading

    @classmethod
    def of(cls, digest: pl.Series) -> _Deal:
        part, hashes, *floats = digest.struct.unnest()
        weights = part.to_numpy().astype(np.uint64) + np.uint64(1)
        shares = weights / weights.max(initial=1)
        rows: list[float] = [int(hashes.to_numpy().sum())]
        parts: list[float] = [int((hashes.to_numpy() * weights).sum())]
        slacks: list[float] = [0]
        for column in floats:
            values = column.to_numpy().astype(np.float64)
            # Divided by their number, so that even the largest floats have a finite sum.
            values = np.where(np.isfinite(values), values, 0) / len(values)
            rounding = max(2 * rounding_of(column.dtype), _SUMMED_ROUNDING)
            rows.append(values.sum())
            parts.append((values * shares).sum())
            slacks.append(rounding * np.abs(values).sum())
        return cls(Reading(rows, slacks), Reading(parts, slacks))

    def has_rows_of(self, earlier: _Deal) -> bool:
        return self.rows.repeats(earlier.rows.sums)

    def has_parts_of(self, earlier: _Deal) -> bool:
        return self.parts.repeats(earlier.parts.sums) and self.has_rows_of(earlier)


class SplitGuard:
    """Refuses a half of a split that does not fit the other half."""

    def __init__(self) -> None:
        # One entry, in a dict since setdefault is atomic: collect_all runs both halves at once.
        self._first: dict[None, _Deal] = {}
        self._collected: set[str] = set()

    def watch(self, marked: pl.LazyFrame, mark: str, half: str) -> pl.LazyFrame:
        check = partial(self._check, half)
        return marked.with_columns(_digest(marked, mark).map_batches(check, pl.Boolean).alias(mark))

    def _check(self, half: str, digest: pl.Series) -> pl.Series:
        deal = _Deal.of(digest)
        first = self._first.setdefault(None, deal)
        if not deal.has_rows_of(first) and half in self._collected:
            warn(
                f"the LazyFrame has other rows than when this {half} set was last collected. "
                "Collect the other half again too, or the two will overlap."
            )
            self._first[None], self._collected = deal, set()
        elif not deal.has_parts_of(first):
            raise MetricsError(
                f"the LazyFrame gave {_change(deal, first)}, so the training and test sets "
                f"would overlap. {_WAY_OUT}"
            )
        self._collected.add(half)
        return digest.struct[0]


class FoldGuard:
    """Warns where the folds are not those of the last collect(), which may still be in use."""

    def __init__(self) -> None:
        self._last: _Deal | None = None

    def watch(self, folded: pl.LazyFrame, fold: str) -> pl.LazyFrame:
        checked = _digest(folded, fold).map_batches(self._check, pl.Int64)
        return folded.with_columns(checked.alias(fold))

    def _check(self, digest: pl.Series) -> pl.Series:
        last, self._last = self._last, _Deal.of(digest)
        if last is not None and not self._last.has_parts_of(last):
            warn(
                f"the LazyFrame gave {_change(self._last, last)}, so these folds are not those "
                f"that it gave before, and would overlap them. {_WAY_OUT}"
            )
        return digest.struct[0]


def _change(deal: _Deal, earlier: _Deal) -> str:
    if deal.has_rows_of(earlier):
        return "its rows in another order this time, as a join or group_by may"
    return "other rows this time, as an unseeded sample or a changing file does"


def _digest(frame: pl.LazyFrame, part: str) -> pl.Expr:
    """For each row: its part, a hash of what is exact in it, and each of its floats."""
    # A constant to start with, since a frame may have only floats.
    exact = [pl.col(part).is_null()]
    floats: list[pl.Expr] = []
    for place, (name, dtype) in enumerate(frame.collect_schema().items()):
        if name != part:
            for values, is_float in _leaves(pl.nth(place), dtype):
                (floats if is_float else exact).append(values)
    return _struct([pl.col(part), _struct(exact).hash(), *floats])


def _leaves(values: pl.Expr, dtype: pl.DataType) -> Iterator[tuple[pl.Expr, bool]]:
    """The plain columns within a column, and whether each holds floats."""
    if isinstance(dtype, pl.Struct):
        for place, field in enumerate(dtype.fields):
            yield from _leaves(values.struct[place], field.dtype)  # type: ignore[arg-type]
    elif isinstance(dtype, pl.List) and dtype.inner.is_float():
        yield values.list.sum(), True
    elif isinstance(dtype, pl.Array) and dtype.inner.is_float():
        yield values.arr.sum(), True
    elif not isinstance(dtype, pl.Object):
        yield values, dtype.is_float()


def _struct(fields: list[pl.Expr]) -> pl.Expr:
    return pl.struct(field.alias(str(place)) for place, field in enumerate(fields))
