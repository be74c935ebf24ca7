"""What an engine must be able to do. It remembers no result, and knows no metric or summary."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, TypeAlias

import polars as pl

from frame_metrics._core.arrays import Floats, Ints
from frame_metrics._core.terms import Term
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.rows import Rows

# A further key within the groups: a column's alias, or a term such as a bin.
CellKey: TypeAlias = str | Term


@dataclass(frozen=True)
class Pass:
    """One reading of the rows, for aggregates in each combination of group and further keys."""

    by: tuple[CellKey, ...]
    aggregates: tuple[Term, ...]
    # Rows whose keys are about to be refused, such as scores given as labels. An engine may put
    # them all in one cell, and so avoid a cell for each distinct score.
    refused: Term | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Cells:
    """The result of a pass: an entry for each combination that occurs, in sorted order."""

    group: Ints
    keys: Sequence[pl.Series]
    values: Mapping[Term, Floats]


class Engine(ABC):
    """The columns that a call uses, under their aliases, in groups numbered in key order."""

    # The module in which a family keeps the forms of its summaries for this engine, if it may.
    family_module: ClassVar[str | None] = None
    # Whether the rows stay in Spark or DuckDB.
    is_remote: ClassVar[bool] = False
    # Whether `rows` costs nothing, so that a summary may prefer them to aggregates.
    holds_rows: ClassVar[bool] = False

    schema: Mapping[str, pl.DataType]
    keys: tuple[str, ...]

    @abstractmethod
    def aggregate(self, request: Pass) -> Cells:
        """Every group is in the result, even if none of its rows meets a condition."""

    @property
    @abstractmethod
    def key_table(self) -> pl.DataFrame:
        """A row of keys for each group."""

    @abstractmethod
    def pooled(self) -> Engine:
        """The same rows as one group."""

    @abstractmethod
    def with_group_values(self, values: Mapping[str, Floats]) -> Engine:
        """The same rows with more columns, each of which holds one value a group."""

    @abstractmethod
    def rows(self, purpose: str, way_out: str = "") -> Rows:
        """The rows themselves. An engine that cannot give them puts both texts in its error."""

    def regrouped(self, regrouping: Regrouping) -> Engine:
        """The rows in groups that are made of these. A row comes once for each that it is in."""
        raise NotImplementedError

    def split_by(self, keys: Sequence[str]) -> Engine:
        """The same rows with further keys, for an engine that was not given them from the start."""
        raise NotImplementedError

    @property
    def n_groups(self) -> int:
        return self.key_table.height if self.keys else 1

    @property
    def knows_groups(self) -> bool:
        """Whether `key_table` can be had without a pass."""
        return True

    def expect_rereading(self) -> None:  # noqa: B027
        """Called before the first pass if another will follow, so that the two can be compared."""
