"""Parts of a LazyFrame follow the order of its rows, and each collect() reads them anew.

A join or a group_by may give its rows in another order each time, and an unseeded sample other
rows. A training set from one reading then overlaps the test set from another. The checksum
of `_engines/readings.py` allows for more rounding, and could miss a few rows that changed parts.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.errors import MetricsError, warn
from frame_metrics._core.rounding import rounding_of
from frame_metrics._engines.readings import Reading

# A Float64 that the query has summed from many rows differs between runs by up to this share.
_SUMMED_ROUNDING = 1e-12
_OTHER_ROWS = "other rows this time, as an unseeded sample or a changing file does"
_OTHER_ORDER = "its rows in another order this time, as a join or group_by may"
_WAY_OUT = "Sort the LazyFrame by a key and seed any sample in it, or collect it first."


@dataclass(frozen=True)
class _Deal:
    """Which rows a query gave, and which part each went to."""

    # The sums of the rows' hashes and of each float column: plain, and weighed by the part.
    rows: Reading
    parts: Reading

    @classmethod
    def of(cls, digest: pl.Series) -> _Deal:
        """From each row's part, a hash of what is exact in it, and each of its floats."""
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

    def change_from(self, earlier: _Deal) -> str | None:
        if not self.rows.repeats(earlier.rows.sums):
            return _OTHER_ROWS
        return None if self.parts.repeats(earlier.parts.sums) else _OTHER_ORDER


class SplitGuard:
    """Refuses a half of a split that does not fit the other half."""

    def __init__(self) -> None:
        # One entry, in a dict since setdefault is atomic: collect_all runs both halves at once.
        self._first: dict[None, _Deal] = {}
        self._collected: set[str] = set()

    def check(self, half: str, deal: _Deal) -> None:
        change = deal.change_from(self._first.setdefault(None, deal))
        if change == _OTHER_ROWS and half in self._collected:
            warn(
                f"the LazyFrame has other rows than when this {half} set was last collected. "
                "Collect the other half again too, or the two will overlap."
            )
            self._first[None], self._collected = deal, set()
        elif change:
            raise MetricsError(
                f"the LazyFrame gave {change}, so the training and test sets would overlap. "
                f"{_WAY_OUT}"
            )
        self._collected.add(half)


class FoldGuard:
    """Warns where the folds are not those of the last collect(), which may still be in use."""

    def __init__(self) -> None:
        self._last: _Deal | None = None

    def check(self, deal: _Deal) -> None:
        last, self._last = self._last, deal
        if last and (change := deal.change_from(last)):
            warn(
                f"the LazyFrame gave {change}, so these folds are not those that it gave before, "
                f"and would overlap them. {_WAY_OUT}"
            )


def watched(frame: pl.LazyFrame, part: str, check: Callable[[_Deal], None]) -> pl.LazyFrame:
    """The same frame, whose column `part` is checked each time that it is computed."""

    def checked(digest: pl.Series) -> pl.Series:
        check(_Deal.of(digest))
        return digest.struct[0]

    schema = frame.collect_schema()
    # A constant to start with, since a frame may have only floats.
    exact = [pl.col(part).is_null()]
    floats: list[pl.Expr] = []
    for place, (name, dtype) in enumerate(schema.items()):
        if name != part:
            for values, is_float in _leaves(pl.nth(place), dtype):
                (floats if is_float else exact).append(values)
    digest = _struct([pl.col(part), _struct(exact).hash(), *floats])
    return frame.with_columns(digest.map_batches(checked, schema[part]).alias(part))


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
