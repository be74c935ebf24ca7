"""Predicted probability against observed frequency, by bin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints, expanded, reduce_runs
from frame_metrics._core.settings import require_room
from frame_metrics._core.terms import Term, number, where
from frame_metrics._engines.contract import CellKey
from frame_metrics._engines.numpy_terms import Evaluator
from frame_metrics._engines.ranked.ordering import falling_order
from frame_metrics._engines.ranked.steps import Side, Steps
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import PREDICTION, Inputs
from frame_metrics._families.labels.predictions import in_precision_of

STEPS_A_PROBE = 128
_WEIGHTS = [*map(number, ("below", "tied", "whole", "one_row"))]


@dataclass(frozen=True)
class Calibration:
    """One entry for each bin that has weight. `predicted` and `observed` are weighted sums."""

    n_groups: int
    group: Ints
    bin: Ints
    n: Floats
    weight: Floats
    predicted: Floats
    observed: Floats
    further: Sequence[Floats]


@dataclass(frozen=True)
class CalibrationOf:
    """As in scikit-learn, a probability on the edge between two bins is in the lower one."""

    inputs: Inputs
    positive: Term
    score: Term
    bins: int
    strategy: str = "uniform"
    # More aggregates to compute for each bin.
    further: tuple[Term, ...] = ()

    @property
    def aggregates(self) -> tuple[Term, ...]:
        inputs = self.inputs
        sums = inputs.n, inputs.total_weight, inputs.sum(self.score), inputs.sum(1, self.positive)
        return (*sums, *self.further)

    @property
    def uniform_bin(self) -> Term:
        require_room(self.bins, 4, f"there are {self.bins:,} bins. Ask for fewer.")
        column = self.inputs.columns_in(PREDICTION)[0]
        edges = in_precision_of(column, np.arange(1, self.bins) / self.bins)
        return self.score.bin(np.nextafter(edges, np.inf).tolist())

    def compute(self, evaluation: Evaluation) -> Calibration:
        inputs = self.inputs
        key: CellKey = self.uniform_bin
        if self.strategy == "quantile":
            binned = self._with_quantile_bin(evaluation.rows("quantile bins"))
            evaluation, key = Evaluation.of_rows(binned), "bin"
        cells = evaluation.cells((key,), self.aggregates)
        kept = np.flatnonzero(cells.values[inputs.total_weight] > 0)
        bins = cells.keys[0].gather(kept).to_numpy().astype(np.int64)
        n, weight, predicted, observed, *further = (
            cells.values[term][kept] for term in self.aggregates
        )
        return Calibration(
            evaluation.n_groups, cells.group[kept], bins, n, weight, predicted, observed, further
        )

    def _with_quantile_bin(self, rows: Rows) -> Rows:
        inputs, scores = self.inputs, rows.floats(self.score)
        # A row of zero weight moves no edge, but is counted in the bin of its score.
        if (counted := rows.mask(inputs.counted)) is not None:
            scores = np.where(counted, scores, 0.0)
        order, one_row = falling_order(rows.groups, rows.n_groups, scores), np.ones(rows.n_groups)
        weights = rows.values(inputs.used)
        if inputs.weight:
            weights = np.where(weights, rows.floats(inputs.row_weight), 0.0)
            np.minimum.at(one_row, rows.group_codes, np.where(weights > 0, weights, 1))
        # A step is a run of tied rows, which share their bin.
        starts = np.flatnonzero(order.starts_step)
        tied = weights.take(order.rows)
        if len(starts) <= rows.length:
            tied = reduce_runs(np.add, tied, starts)
        edges = np.searchsorted(starts, order.group_edges)
        cuts, _, bins = self._cuts(Side.of_whole_groups(tied, edges), one_row)
        in_row_order = order.in_row_order(np.repeat(bins, np.diff(starts[cuts])))
        columns = {**rows.columns, "bin": pl.Series(in_row_order)}
        return Rows.grouped(columns, rows.group_codes, rows.n_groups)

    def bins_of(self, steps: Steps, one_row: Floats) -> list[Array]:
        """Each quantile bin's group, number and weight, with its predicted and observed sums."""
        if not steps.stretches:
            return [np.empty(0, np.int64)] * 5
        [stretch] = steps.stretches
        hits = stretch.hits.amounts
        tied = hits + stretch.misses.amounts
        cuts, group, bins = self._cuts(Side.of_whole_groups(tied, stretch.edges), one_row)
        parts = tied, tied * steps.scores.take(stretch.rows, mode="clip"), hits
        return [group, bins, *(np.add.reduceat(part, cuts[:-1], dtype=float) for part in parts)]

    def _cuts(self, tied: Side, one_row: Floats) -> tuple[Ints, Ints, Ints]:
        """The quantile bins' edges among the steps, and each bin's group and number."""
        if not len(tied.amounts):
            return np.zeros(1, np.int64), np.empty(0, np.int64), np.empty(0, np.int64)
        below, edges = tied.below(), tied.edges
        whole = reduce_runs(np.add, tied.amounts, edges)

        def cell_of(steps: Ints) -> Ints:
            group = np.searchsorted(edges, steps, "right") - 1
            values = below[steps], tied.amounts[steps], whole[group], one_row[group]
            value_of = Evaluator(dict(zip(_WEIGHTS, values, strict=True)).__getitem__)
            return group * self.bins + value_of(self._bin_of_weights).astype(np.int64)

        # A bin is a run of steps, so none starts between two probes that are in the same one.
        probes = np.append(np.arange(0, len(below), STEPS_A_PROBE), len(below) - 1)
        changes = np.flatnonzero(np.diff(cell_of(probes)))
        steps = np.append(0, expanded(probes[changes] + 1, probes[changes + 1] + 1)[1])
        cells = cell_of(steps)
        firsts = np.flatnonzero(np.diff(cells, prepend=-1))
        return np.append(steps[firsts], len(below)), *np.divmod(cells[firsts], self.bins)

    @cached_property
    def _bin_of_weights(self) -> Term:
        return self.quantile_bin(*_WEIGHTS)

    def quantile_bin(self, below: Term, tied: Term, whole: Term, one_row: Term) -> Term:
        """A score's bin, from four weights: of lower scores, of its ties, of its group, of one row.

        Edges are interpolated quantiles, and tied rows all go in the bin of the first of them.
        But ties that fill a whole bin get that bin, so that they are not mixed with lower scores.
        """
        # Where the first and the last of the tied rows lie, counted in bins.
        first = below * self.bins / (whole - one_row)
        last = (below + tied - one_row) * self.bins / (whole - one_row)
        # The slack keeps weights like 0.1 on the same side of an edge as whole ones.
        next_edge = -(-first * (1 - 1e-12)).floor()
        fills_a_bin = last * (1 + 1e-12) >= next_edge + 1
        place = where(fills_a_bin, next_edge, next_edge - 1).clip(0, self.bins - 1)
        return where(below > 0, place, 0)
