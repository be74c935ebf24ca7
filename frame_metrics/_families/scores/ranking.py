"""Positives and negatives at each distinct score, and what is read off them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from frame_metrics._core.arrays import Array, Floats, Ints, Mask, sum_by
from frame_metrics._core.columns import GROUP
from frame_metrics._core.terms import ALWAYS, Term
from frame_metrics._engines.contract import Cells
from frame_metrics._engines.rows import Rows
from frame_metrics._evaluation.evaluation import Evaluation, SummaryOfRows
from frame_metrics._evaluation.inputs import Inputs
from frame_metrics._families.labels.confusion import COUNTS
from frame_metrics._families.scores.kernels.pieces import Pieces, deal
from frame_metrics._families.scores.kernels.ranking import ranking_steps, ranking_totals
from frame_metrics._families.scores.numpy_ranking import (
    all_steps,
    partial_area,
    totals_of_steps,
    unweighted_totals,
)
from frame_metrics._families.scores.ordering import Order, falling_order
from frame_metrics._kernels.choice import KernelJob

TOTALS = KernelJob("ranking totals", compile_seconds=4.5)
STEPS = KernelJob("ranking steps", compile_seconds=4.5)


@dataclass(frozen=True)
class Ranking:
    """Weighted totals for each group."""

    positives: Floats
    negatives: Floats
    # The pairs of a positive and a negative with a lower score. A tie counts half. With `max_fpr`,
    # only that share of the negatives count: those with the highest scores.
    concordant: Floats
    # The sum, over the positives, of the precision at each one's score.
    precision_sum: Floats
    # The greatest |tp × negatives − fp × positives| at any score.
    gap: Floats


@dataclass(frozen=True)
class RankingOf(SummaryOfRows):
    """The ranking of the used rows that meet the condition `among`."""

    inputs: Inputs
    positive: Term
    score: Term
    among: Term = ALWAYS
    max_fpr: float | None = None

    def compute(self, evaluation: Evaluation) -> Ranking:
        return self.scored(evaluation.rows("a ranking")).ranking(self.max_fpr)

    def scored(self, rows: Rows) -> ScoredRows:
        used = rows.mask(self.inputs.used)
        if self.among is not ALWAYS:
            used = rows.values(self.among) if used is None else rows.values(self.among) & used
        return ScoredRows(
            rows.groups,
            rows.n_groups,
            rows.values(self.positive),
            rows.floats(self.score),
            rows.floats(self.inputs.row_weight) if self.inputs.weight else None,
            used,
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
    """Rows to rank, as arrays. None stands for one group, for equal weights, or for all rows."""

    groups: Ints | None
    n_groups: int
    positive: Mask
    scores: Floats
    weights: Floats | None
    used: Mask | None

    def ranking(self, max_fpr: float | None = None) -> Ranking:
        if max_fpr is not None:
            area = partial_area(self.steps(), self.n_groups, max_fpr)
            return replace(self.ranking(), concordant=area)
        if self.repays(TOTALS, unweighted=2e-8, weighted=3e-7):
            return Ranking(*ranking_totals(self.pieces()))
        if self.weights is not None:
            return Ranking(*totals_of_steps(self.steps_in_numpy(), self.n_groups))
        kept = self.only_used()
        return Ranking(*unweighted_totals(kept.order(), kept.positive))

    def steps(self) -> pl.DataFrame:
        """The table that `StepsOf` describes. Within a group, the highest threshold comes first."""
        names = [GROUP, "threshold", *COUNTS]
        if not self.repays(STEPS, unweighted=8e-8, weighted=3e-7):
            steps = self.steps_in_numpy()
            steps[GROUP] = steps[GROUP].astype(np.uint32)
            return pl.DataFrame({name: steps[name] for name in names})
        parts = ranking_steps(self.pieces())
        frames = [pl.DataFrame(dict(zip(names, part, strict=True))) for part in parts]
        return pl.concat(frames, rechunk=False)

    def repays(self, job: KernelJob, *, unweighted: float, weighted: float) -> bool:
        """Whether to use a job's kernels, given the seconds that they save on a row."""
        if self.weights is None:
            return job.repays(unweighted * len(self.scores))
        # With weights, the same kernels are compiled again.
        return replace(job, name=f"weighted {job.name}").repays(weighted * len(self.scores))

    def pieces(self) -> Pieces:
        return deal(self.groups, self.n_groups, self.positive, self.scores, self.weights, self.used)

    def only_used(self) -> ScoredRows:
        if self.used is None:
            return self
        kept = np.flatnonzero(self.used)
        return ScoredRows(
            None if self.groups is None else self.groups.take(kept),
            self.n_groups,
            self.positive.take(kept),
            self.scores.take(kept),
            None if self.weights is None else self.weights.take(kept),
            used=None,
        )

    def order(self) -> Order:
        assert self.used is None
        return falling_order(self.groups, self.n_groups, self.scores)

    def steps_in_numpy(self) -> dict[str, Array]:
        kept = self.only_used()
        return all_steps(kept.order(), kept.positive, kept.scores, kept.weights)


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
        # The highest bin comes first. Rows without a score have no bin, and no weight either.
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
    """The rows of each group's highest and lowest score, and of evenly spaced ranks between."""
    first, size = group_spans(steps)
    kept = np.minimum(size, most)
    place = np.arange(kept.sum()) - np.repeat(np.cumsum(kept) - kept, kept)
    last, gaps = np.repeat(size - 1, kept), np.repeat(np.maximum(kept - 1, 1), kept)
    return np.repeat(first, kept) + (2 * place * last + gaps) // (2 * gaps)
