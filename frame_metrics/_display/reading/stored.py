"""A result with what its columns mean: its kind, its keys and its metrics."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from frame_metrics._core.errors import MetricsError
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
        kept = self.levels + len(self.added_keys)
        return kept.set(~self._is_total, len(self.keys))

    @cached_property
    def levels(self) -> pl.Series:
        """For each row of a table with totals, how many of the call's keys it keeps."""
        if "level" in self.declared:
            return self["level"].cast(pl.Int64)
        return (~self._is_total).cast(pl.Int64) * len(self.keys)

    @cached_property
    def added_keys(self) -> list[str]:
        """The keys that even a total has, such as the name of a run that the caller added."""
        added = []
        for key in self.keys if self.has("is_total") else ():
            texts, is_known = self.frame.texts(key), self[key].rename("").is_not_null()
            of_totals = set(texts.filter(is_known & (self.levels == 0)))
            # A caller may also have filled the totals' null keys, with a word that no group has.
            of_groups = texts.filter(~self._is_total)
            is_named = of_totals.intersection(of_groups) if len(of_groups) else of_totals
            if len(of_totals) > 1 or is_named:
                added.append(key)
        return added

    @cached_property
    def _is_total(self) -> pl.Series:
        marks = self["is_total"]
        if marks.dtype == pl.String and marks.count():
            raise MetricsError('the column "is_total" holds text. Convert it to True and False.')
        return marks.cast(pl.Float64).fill_null(0) != 0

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
