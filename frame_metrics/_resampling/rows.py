"""Many resamples of some groups at once. Group g of resample b is the group b × groups + g."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Self, TypeVar, cast

import numpy as np
import polars as pl

from frame_metrics._arrays import Array, Floats, Ints
from frame_metrics._engines.memory import MemoryRows
from frame_metrics._engines.rows import CellKey, Cells, Rows, Summary
from frame_metrics._kernels import resampling as kernels
from frame_metrics._kernels.jit import read_only
from frame_metrics._resampling.draws import Draws, Runs
from frame_metrics._summaries.class_scores import ClassRankings, ClassRankingsOf
from frame_metrics._summaries.ranking import QuantileOf, Ranking, RankingOf, ScoredRows
from frame_metrics._terms import ALWAYS, Term

S = TypeVar("S")

OFFSET = "<offset>"
_KINDS = {"sum": kernels.SUM, "min": kernels.LEAST, "max": kernels.GREATEST}


def repeated_rows(original: MemoryRows, draws: Draws, resamples: range) -> MemoryRows:
    """The definition: each row written out as often as it is drawn."""
    times = draws.times(original.columns[OFFSET].to_numpy(), resamples)
    resample, row = np.divmod(np.repeat(np.arange(times.size), times.ravel()), original.length)
    rows = MemoryRows.grouped(
        {alias: values.gather(row) for alias, values in original.columns.items()},
        resample * original.n_groups + original.group_codes[row],
        len(resamples) * original.n_groups,
    )
    rows.is_whole = False
    return rows


class ResampledRows(Rows):
    """The same summaries from kernels, over original rows that are sorted and summed only once."""

    is_whole = False

    def __init__(self, original: MemoryRows, draws: Draws) -> None:
        super().__init__(original.schema, ["resample"])
        self._original, self._draws, self._resamples = original, draws, range(0)
        self._sorted: dict[object, tuple[Any, ...]] = {}
        # The most cells that one resample has had.
        self.width = original.n_groups

    def of(self, draws: Draws, resamples: range) -> Self:
        rows = self.fresh()
        rows._draws, rows._resamples = draws, resamples
        return rows

    @property
    def key_table(self) -> pl.DataFrame:
        return pl.DataFrame({"resample": np.arange(self.n_groups)})

    @property
    def n_groups(self) -> int:
        return len(self._resamples) * self._original.n_groups

    def with_group_values(self, values: Mapping[str, Floats]) -> Self:
        raise AssertionError("a group's values are fixed before it is resampled")

    def in_memory(self, purpose: str) -> MemoryRows:
        raise AssertionError(f"{purpose} is resampled by repeating rows")

    def summary(self, request: Summary[S]) -> S:
        if request not in self._summaries:
            if isinstance(request, RankingOf):
                self._summaries[request] = self._ranking(request)
            elif isinstance(request, QuantileOf):
                self._summaries[request] = self._quantile(request)
            elif isinstance(request, ClassRankingsOf) and request.average == "micro":
                weights = [np.ones(self.n_groups)]
                self._summaries[request] = ClassRankings([self._ranking(request)], weights)
        return super().summary(request)

    def _aggregate(self, by: tuple[CellKey, ...], aggregates: tuple[Term, ...]) -> Cells:
        # Rows of one cell and one offset are always drawn together, so they are added up first.
        parts = self._original.cells((*by, OFFSET), aggregates)
        *keys, offsets = parts.keys
        labels = pl.DataFrame({str(i): key for i, key in enumerate([parts.group, *keys])})
        sizes = labels.to_struct().rle().struct.field("len").to_numpy()
        runs = Runs(offsets.to_numpy(), np.append(0, np.cumsum(sizes, dtype=np.int64)))
        self.width = max(self.width, len(sizes))
        values = {
            term: self._run(kernels.aggregate, runs, 1, parts.values[term], _KINDS[term.op])[0]
            for term in aggregates
        }
        first, count = runs.ends[:-1], len(self._resamples)
        group = np.arange(count)[:, None] * self._original.n_groups + parts.group[first]
        return Cells(group.ravel(), [key.gather(np.tile(first, count)) for key in keys], values)

    def _ranking(self, request: RankingOf | ClassRankingsOf) -> Ranking:
        if request not in self._sorted:
            is_stacked = isinstance(request, ClassRankingsOf)
            scored = (request.stacked if is_stacked else request.scored)(self._original)  # type: ignore[union-attr]
            self._sorted[request] = self._in_order(scored, -scored.scores)
        return cast(Ranking, _Ranking(self, self._sorted[request]))

    def _quantile(self, request: QuantileOf) -> Floats:
        if request not in self._sorted:
            scored = RankingOf(request.sample, ALWAYS, request.value).scored(self._original)
            self._sorted[request] = self._in_order(scored, scored.scores)
        runs, values, weights, _ = self._sorted[request]
        lower, upper = (
            self._run(kernels.split, runs, 3, values, weights, share)[0] for share in request.shares
        )
        return lower / 2 + upper / 2

    def _in_order(self, scored: ScoredRows, key: Floats) -> tuple[Runs, Floats, Floats, Array]:
        """Runs, keys, weights and sides of the used rows: by group, by key, positives first."""
        assert scored.groups is not None
        table = pl.DataFrame({"group": scored.groups, "key": key + 0.0, "side": ~scored.positive})
        table = table.with_row_index().filter(True if scored.used is None else scored.used)
        order: Ints = table.sort("group", "key", "side")["index"].to_numpy().astype(np.int64)
        ends = np.searchsorted(scored.groups[order], np.arange(scored.n_groups + 1))
        # Class scores are stacked copies of the rows.
        offsets = self._original.columns[OFFSET].to_numpy()[order % self._original.length]
        weights = np.ones(len(order)) if scored.weights is None else scored.weights[order]
        return Runs(offsets, ends), key[order], weights, scored.positive[order]

    def _run(self, kernel: Any, runs: Runs, results: int, *arguments: Any) -> Floats:
        if not self._resamples:
            return np.empty((results, 0))
        fixed = (read_only(a) if isinstance(a, np.ndarray) else a for a in arguments)
        return self._draws.run(kernel, self._resamples, runs, results, *fixed)


class _Ranking:
    """A `Ranking` whose totals each cost a walk, and so are computed only when they are read."""

    def __init__(self, rows: ResampledRows, in_order: tuple[Any, ...]) -> None:
        self._rows, self._in_order = rows, in_order
        self._sides: Floats | None = None

    def _walk(self, kind: int) -> Floats:
        runs, *columns = self._in_order
        found = self._rows._run(kernels.rank, runs, 5, *columns, kind)
        self._sides = found[1:3]
        return found[0]

    def _side(self, side: int) -> Floats:
        if self._sides is None:
            _ = self.concordant
        return self._sides[side]  # type: ignore[index]

    positives = property(lambda self: self._side(0))
    negatives = property(lambda self: self._side(1))
    concordant = cached_property(lambda self: self._walk(kernels.CONCORDANT))
    precision_sum = cached_property(lambda self: self._walk(kernels.PRECISION_SUM))
    gap = cached_property(lambda self: self._walk(kernels.GAP))
