"""An evaluation of groups that are made of another evaluation's finer ones."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Floats, Ints, edges_of
from frame_metrics._core.columns import GROUP
from frame_metrics._core.errors import MetricsError
from frame_metrics._core.settings import settings
from frame_metrics._core.terms import Term
from frame_metrics._engines.contract import Cells, Engine, Pass
from frame_metrics._engines.memory import MemoryEngine
from frame_metrics._engines.queried import QueryEngine
from frame_metrics._engines.readings import ROW_COUNT
from frame_metrics._engines.regrouping import Regrouping
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Check, Evaluation

# Overlapping groups are copied out in parts of this many rows, or of the frame's if it has more.
MOST_WRITTEN_ROWS = 1 << 21
# Up to this many windows may hold each row without counting against `max_cells`.
ORDINARY_OVERLAP = 10


class RegroupedEvaluation(Evaluation):
    """Every pass and check is the finer evaluation's, so that a call's groupings share them."""

    def __init__(
        self,
        finest: Evaluation,
        keys: tuple[str, ...],
        regroup: Callable[[], Regrouping],
        may_overlap: bool = False,
    ) -> None:
        """`regroup` needs the fine groups, so it is called once the first pass is scheduled."""
        super().__init__(finest.engine, finest._checking, finest._decoders)
        self._finest, self._keys, self._regroup = finest, keys, regroup
        self._may_overlap = may_overlap

    @property
    def finest(self) -> Evaluation:
        return self._finest

    @cached_property
    def regrouping(self) -> Regrouping:
        return self._regroup()

    @cached_property
    def engine(self) -> Engine:
        """An engine whose rows are really in these groups, for work that no merging can do."""
        if not self.keys:
            return self._source.pooled()
        if self.key_table.equals(self._finest.key_table) and self._is_one_to_one():
            return self._source
        return self._source.regrouped(self.regrouping)

    @property
    def _source(self) -> Engine:
        """Rows that a query has already handed over are not read again."""
        rows = self._finest._rows
        is_query = isinstance(self._engine, QueryEngine)
        return MemoryEngine(rows) if rows and is_query else self._engine

    @property
    def keys(self) -> tuple[str, ...]:
        return self._keys

    @property
    def key_table(self) -> pl.DataFrame:
        return self.regrouping.key_table

    @property
    def n_groups(self) -> int:
        return self.regrouping.n_groups if self.keys else 1

    def schedule(self, aggregates: Iterable[Term] = (), checks: Iterable[Check] = ()) -> None:
        self._finest.schedule(aggregates, checks)

    def run_pending(self) -> None:
        self._finest.run_pending()

    def group_values(self, aggregate: Term) -> Floats:
        if aggregate not in self._group_values:
            fine = self._finest.group_values(aggregate)
            self._group_values[aggregate] = self.regrouping.merged(aggregate, fine)
        return self._group_values[aggregate]

    def rows(self, purpose: str, way_out: str = "") -> Rows:
        # An engine that has no rows to give refuses before it does any work.
        self._finest.rows(purpose, way_out)
        return self.engine.rows(purpose, way_out)

    def in_parts(self) -> Iterator[tuple[Ints, Evaluation]] | None:
        if not self._may_overlap or self._engine.is_remote or not self.regrouping.overlaps:
            return None
        rows = self._finest.group_values(ROW_COUNT)
        most = max(rows.sum(), MOST_WRITTEN_ROWS)
        written = np.cumsum(self.group_values(ROW_COUNT)[self.regrouping.group])
        if written[-1] <= 2 * most:
            return None
        ends = np.unique(np.searchsorted(written, np.arange(most, written[-1], most), "right"))
        return self._parts(ends, written[-1] - ORDINARY_OVERLAP * rows.sum())

    def _parts(self, ends: Ints, extra_rows: float) -> Iterator[tuple[Ints, Evaluation]]:
        """A generator, so that a call of sums, which never asks for a part, is not refused."""
        if extra_rows > settings.max_cells:
            raise MetricsError(
                "this metric reads a row once for each window that holds it, which would take "
                f"{extra_rows:,.0f} more cells, above the limit of {settings.max_cells:,}. Take "
                "longer steps or shorter windows. To raise the limit, call "
                "fm.config(max_cells=...)."
            )
        for runs in map(slice, [0, *ends], [*ends, None]):
            regroup = partial(self.regrouping.part, runs)
            yield self.regrouping.group[runs], RegroupedEvaluation(self._finest, self.keys, regroup)

    def _is_one_to_one(self) -> bool:
        fine, group = self.regrouping.members()
        return len(fine) == self.n_groups and np.array_equal(fine, group)

    def _make_pass(self, request: Pass) -> None:
        """The finest evaluation makes it, and this one merges the cells."""
        fine = self._finest.cells(request.by, request.aggregates)
        values = {term: fine.values[term] for term in request.aggregates}
        merged = self.regrouping.merged_cells(fine.group, list(fine.keys), values)
        self._cells[request] = Cells(*merged)


def merged_groups(finest: Evaluation, codes: Ints, n_groups: int) -> Evaluation:
    """In so many numbered groups. `codes` has the one that each of the finest belongs to."""
    sizes = np.bincount(codes, minlength=n_groups)
    edges, filled = edges_of(sizes), np.flatnonzero(sizes)
    order, keys = np.argsort(codes, kind="stable"), pl.DataFrame({GROUP: np.arange(n_groups)})
    regrouping = Regrouping(keys, order, edges[filled], edges[filled + 1], filled)
    return RegroupedEvaluation(finest, (GROUP,), lambda: regrouping)


def some_groups(evaluation: Evaluation, groups: Ints) -> Evaluation:
    """Only these groups, numbered from 0. They must be in order, and none may be empty."""
    if isinstance(evaluation, RegroupedEvaluation):
        whole, may_overlap = evaluation.regrouping, evaluation._may_overlap
    else:
        each, may_overlap = np.arange(evaluation.n_groups), False
        whole = Regrouping(evaluation.key_table, each, each, each + 1, each)
    runs = np.flatnonzero(np.isin(whole.group, groups))
    part = replace(whole.part(runs), key_table=whole.key_table[groups])
    part = replace(part, group=np.searchsorted(groups, whole.group[runs]))
    return RegroupedEvaluation(evaluation.finest, evaluation.keys, lambda: part, may_overlap)
