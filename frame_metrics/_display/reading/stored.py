"""A result with what its columns mean: its kind, its keys and its metrics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from frame_metrics._display.reading.columns import holds_numbers
from frame_metrics._display.reading.door import PlainFrame
from frame_metrics._tables.kind import METRICS, TableKind


@dataclass(frozen=True)
class Stored:
    frame: PlainFrame
    kind: TableKind
    # The call's keys. `is_total`, `level` and `model` are none.
    keys: Sequence[str]

    def __len__(self) -> int:
        return self.frame.data.height

    def __getitem__(self, column: str) -> pl.Series:
        return self.frame.data[column]

    @cached_property
    def columns(self) -> list[str]:
        """Those that are no keys."""
        return [name for name in self.frame.data.columns if name not in self.keys]

    @cached_property
    def declared(self) -> list[str]:
        """The columns that its kind declares. A key or a metric may be called "level" too."""
        names = [name for name in self.kind.columns if self.has(name)]
        return [name for name in names if name != "level" or self._has_levels()]

    @cached_property
    def undeclared(self) -> list[str]:
        """The columns named after metrics or labels, and those that the caller added."""
        return [name for name in self.columns if name not in self.declared]

    @cached_property
    def metrics(self) -> list[str]:
        """Where each metric has a column, their names. The ends of intervals are left out."""
        if METRICS not in self.kind.layout:
            return []
        names = [name for name in self.undeclared if holds_numbers(self[name])]
        ends = {end for name in names for end in self.interval_of(name)}
        return [name for name in names if name not in ends]

    @cached_property
    def keys_kept(self) -> pl.Series:
        """For each row, how many leading keys it has. A total or a subtotal pools the others."""
        if not self.has("is_total"):
            return pl.repeat(len(self.keys), len(self), dtype=pl.Int64, eager=True)
        levels = self["level"] if "level" in self.declared else [0] * len(self)
        rows = zip(self["is_total"], levels, strict=True)
        kept = [int(level) if is_total else len(self.keys) for is_total, level in rows]
        return pl.Series(kept, dtype=pl.Int64)

    def has(self, column: str) -> bool:
        """A key of that name does not count."""
        return column in self.columns

    def interval_of(self, column: str) -> Sequence[str]:
        """The columns of both its ends, or none."""
        ends = self.kind.interval_of(column)
        return ends if all(self.has(end) and holds_numbers(self[end]) for end in ends) else ()

    def rows(self, places: Sequence[int]) -> Stored:
        return replace(self, frame=self.frame.rows(places))

    def has_distinct_rows(self) -> bool:
        """Whether the keys, totals, labels and places tell every row from the others."""
        names = filter(self.has, {"is_total", "level", *self.kind.labels, *self.kind.places})
        texts = [self.frame.texts(name) for name in (*self.keys, *names)]
        marks = pl.DataFrame({str(place): column for place, column in enumerate(texts)})
        return not marks.is_duplicated().any() if texts else len(self) < 2

    def _has_levels(self) -> bool:
        levels = self["level"].rename("")
        are_counts = levels.dtype.is_numeric() and (levels % 1).eq_missing(0).all()
        return self.has("is_total") and (levels.is_empty() or are_counts)


def has_relative_differences(comparison: pl.DataFrame) -> bool:
    """`compare` does not record `relative=True`, but its numbers tell."""
    value, base, gap = comparison.select("value", "baseline_value", "difference").cast(pl.Float64)
    relative, absolute = (gap - (value - base) / base.abs()).abs(), (gap - (value - base)).abs()
    return (relative - absolute).filter(relative.is_finite() & (gap != 0)).sum() < 0
