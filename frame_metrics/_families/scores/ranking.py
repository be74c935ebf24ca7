"""Positives and negatives at each distinct score, and what is read off them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.contract import Cells
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.scores.kernels.pieces import Pieces, deal
from frame_metrics._families.scores.kernels.ranking import ranking_steps, ranking_totals
from frame_metrics._kernels.jit import repays_kernel


@dataclass(frozen=True)
class Ranking:
    """Weighted totals for each group."""

    positives: Floats
    negatives: Floats
    # Pairs of a positive and a lower negative. A tie counts half.
    concordant: Floats
    # For each positive, the precision at its own score.
    precision_sum: Floats
    # The greatest |tp × negatives − fp × positives| at any score.
    gap: Floats


@dataclass(frozen=True)
class RankingOf:
    """The ranking of the used rows that meet the condition `among`."""

    inputs: Inputs
    positive: Term
    score: Term
    among: Term = ALWAYS

    def compute(self, evaluation: Evaluation) -> Ranking:
        return self.scored(evaluation.rows("a ranking")).ranking()

    def scored(self, rows: Rows) -> ScoredRows:
        used = rows.values(self.inputs.used & self.among)
        return ScoredRows(
            rows.groups,
            rows.n_groups,
            rows.values(self.positive),
            rows.floats(self.score),
            rows.floats(self.inputs.row_weight) if self.inputs.weight else None,
            None if used.all() else used,
        )


@dataclass(frozen=True)
class StepsOf:
    """GROUP, threshold, tp, fp, fn and tn at every distinct score, or at `most` of them."""

    ranking: RankingOf
    most: int | None = None

    def compute(self, evaluation: Evaluation) -> pl.DataFrame:
        way_out = "Pass thresholds=100 for so many of the scores, or a list of thresholds."
        steps = self.ranking.scored(
            evaluation.rows("a row for every distinct score", way_out)
        ).steps()
        return steps if self.most is None else steps[_evenly_spaced(steps, self.most)]


@dataclass(frozen=True)
class ScoredRows:
    """Rows to rank, as arrays. None means one group, equal weights, and every row used."""

    groups: Ints | None
    n_groups: int
    positive: Mask
    scores: Floats
    weights: Floats | None
    used: Mask | None

    def ranking(self) -> Ranking:
        if self.repays_kernel:
            return Ranking(*ranking_totals(self.pieces()))
        steps = self.steps_in_numpy()
        group, hits, misses, tp, fp, fn, tn = (steps[n] for n in (GROUP, "hits", "misses", *COUNTS))
        gap = np.zeros(self.n_groups)
        np.maximum.at(gap, group, np.abs(tp * tn - fp * fn))
        terms = hits, misses, hits * (tn + misses / 2), hits * tp / (tp + fp)
        positives, negatives, concordant, precision_sum = (
            sum_by(group, term, self.n_groups) for term in terms
        )
        return Ranking(positives, negatives, concordant, precision_sum, gap)

    def steps(self) -> pl.DataFrame:
        """Thresholds fall within each group."""
        names = [GROUP, "threshold", *COUNTS]
        if not self.repays_kernel:
            steps, dtype = self.steps_in_numpy(), np.int64 if self.weights is None else np.float64
            counts = {name: steps[name].astype(dtype) for name in COUNTS}
            group = steps[GROUP].astype(np.uint32)
            return pl.DataFrame({GROUP: group, "threshold": steps["threshold"], **counts})
        parts = ranking_steps(self.pieces())
        frames = [pl.DataFrame(dict(zip(names, part, strict=True))) for part in parts]
        return pl.concat(frames, rechunk=False)

    @property
    def repays_kernel(self) -> bool:
        return len(self.scores) > 0 and repays_kernel(len(self.scores))

    def pieces(self) -> Pieces:
        return deal(self.groups, self.n_groups, self.positive, self.scores, self.weights, self.used)

    def steps_in_numpy(self) -> dict[str, Array]:
        kept = np.arange(len(self.scores)) if self.used is None else np.flatnonzero(self.used)
        order = kept[np.argsort(-self.scores[kept])]
        if self.groups is None:
            group = np.zeros(len(order), np.int64)
        else:
            order = order[np.argsort(self.groups[order], kind="stable")]
            group = self.groups[order]
        scores = self.scores[order]
        is_first = np.ones(len(order), np.bool_)
        is_first[1:] = (scores[1:] != scores[:-1]) | (group[1:] != group[:-1])
        first = np.flatnonzero(is_first)
        weights = np.ones(len(order)) if self.weights is None else self.weights[order]
        positive, group = self.positive[order], group[first]
        hits, misses = (np.add.reduceat(weights * side, first) for side in (positive, ~positive))
        within = None if self.groups is None else group
        (tp, fn), (fp, tn) = _above_and_below(hits, within), _above_and_below(misses, within)
        own = {GROUP: group, "threshold": scores[first] + 0.0, "hits": hits, "misses": misses}
        return {**own, "tp": tp, "fp": fp, "fn": fn, "tn": tn}


def _above_and_below(weights: Floats, group: Ints | None) -> tuple[Floats, Floats]:
    """The running sums down to each step, and from the next one on.

    Each is summed on its own, since a difference of sums would lose small weights.
    """
    if group is None:
        return weights.cumsum(), np.append(weights[:0:-1].cumsum()[::-1], 0)[: len(weights)]
    weight = pl.col("weight")
    sums = pl.DataFrame({GROUP: group, "weight": weights}).select(
        above=weight.cum_sum().over(GROUP),
        below=weight.cum_sum(reverse=True).shift(-1, fill_value=0).over(GROUP),
    )
    return sums["above"].to_numpy(), sums["below"].to_numpy()


@dataclass(frozen=True)
class ListedStepsOf:
    """The steps at given thresholds, for every group. Rows are binned, and the bins cumulated."""

    ranking: RankingOf
    rising_thresholds: tuple[float, ...]
    # The thresholds in the precision of the score column.
    edges: tuple[float, ...]

    @property
    def _sides(self) -> tuple[Term, Term]:
        inputs, positive = self.ranking.inputs, self.ranking.positive
        return inputs.sum(1, positive), inputs.sum(1, ~positive)

    def cells(self, evaluation: Evaluation) -> Cells:
        return evaluation.cells((self.ranking.score.bin(self.edges),), self._sides)

    def cumulate(self, cells: Cells, n_groups: int) -> pl.DataFrame:
        shape = n_groups, len(self.edges) + 1
        # Falling, as the table is. Rows without a score have no bin, and no weight either.
        place = cells.group * shape[1] + len(self.edges) - cells.keys[0].fill_null(0).to_numpy()
        dtype = np.float64 if self.ranking.inputs.weight else np.int64
        hits, misses = (
            sum_by(place, cells.values[side], shape[0] * shape[1]).astype(dtype).reshape(shape)
            for side in self._sides
        )
        above = [bins[:, :-1].cumsum(axis=1).ravel() for bins in (hits, misses)]
        below = [bins[:, :0:-1].cumsum(axis=1)[:, ::-1].ravel() for bins in (hits, misses)]
        return pl.DataFrame(
            {
                GROUP: np.repeat(np.arange(shape[0], dtype=np.uint32), len(self.edges)),
                "threshold": np.tile(self.rising_thresholds[::-1], shape[0]),
                **dict(zip(COUNTS, above + below, strict=True)),
            }
        )


def group_spans(table: pl.DataFrame) -> tuple[Ints, Ints]:
    """The first row and the number of rows of each group in a table sorted by group."""
    sizes = table[GROUP].rle().struct.field("len").to_numpy().astype(np.int64)
    return np.cumsum(sizes) - sizes, sizes


def _evenly_spaced(steps: pl.DataFrame, most: int) -> Ints:
    """Rows for each group's highest and lowest score, and evenly by rank between them."""
    first, size = group_spans(steps)
    kept = np.minimum(size, most)
    place = np.arange(kept.sum()) - np.repeat(np.cumsum(kept) - kept, kept)
    last, gaps = np.repeat(size - 1, kept), np.repeat(np.maximum(kept - 1, 1), kept)
    return np.repeat(first, kept) + (2 * place * last + gaps) // (2 * gaps)
